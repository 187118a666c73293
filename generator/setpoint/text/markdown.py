"""Put other people's text into Markdown so that it pings nobody, closes nothing and forges nothing."""

import re

_BREAK = "\u200b"  # a zero-width space: the eye skips it, GitHub's parsers do not
_MENTION = re.compile(r"(?i)(?<![a-z0-9])(@|&#0*64;|&#x0*40;|&commat;)(?=[\w&])")
_CLOSING = re.compile(r"(?i)(?<![a-z])(c)(lose[sd]?)|(?<![a-z])(f)(ix(?:e[sd])?)|(?<![a-z])(r)(esolve[sd]?)")
_REFERENCE = re.compile(
    r"(?i)[\s:*_\[(<]*(?:(?:[\w.-]+/[\w.-]+)?\\?#\d|gh-\d|https?://\S+/(?:issues|pull)/\d)"
)
# Lines on which GitHub or a release tool acts, wherever they stand in a commit's message.
_TRAILER = re.compile(
    r"(?im)^([^\S\n]*(?:skip-checks|[a-z-]+-by|on-behalf-of|release-as|breaking[ -]change))([^\S\n]*:)"
)
_CUT = "\n\n*(cut to fit)*"
PROOF = re.compile(r"<!-- setpoint:proof -->.*<!-- setpoint:loop=[^>]*-->", re.DOTALL)


def defuse(text: str) -> str:
    """Keeps the formatting. Safe for commit messages too, from which GitHub also closes issues."""
    text = text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")
    text = _MENTION.sub(rf"\1{_BREAK}", text).replace("<!--", f"<{_BREAK}!--")
    text = text.replace("setpoint:loop=", f"setpoint{_BREAK}:loop=").replace("##[", f"##{_BREAK}[")
    text = re.sub(r"(?m)^([^\S\n]*):(?=:)", rf"\1:{_BREAK}", text)
    text = re.sub(r"(?i)\[(?=(skip|no) (ci|actions)\]|(ci|actions) skip\])", f"[{_BREAK}", text)

    text = _TRAILER.sub(rf"\1{_BREAK}\2", text)

    def split(word: re.Match[str]) -> str:
        return f"{word[0][0]}{_BREAK}{word[0][1:]}" if _REFERENCE.match(word.string, word.end()) else word[0]

    return _CLOSING.sub(split, text)


def prose(text: str, limit: int = 50_000) -> str:
    """Defused Markdown of bounded length that cannot swallow or hide what follows it."""
    text = re.sub(
        r"(?i)<(?=/?(details|pre|script|style|textarea|div|table)\b|[?!])", f"<{_BREAK}", defuse(text)
    )
    cut = len(text) > limit
    text = text[:limit].strip("\n").rstrip()
    return text + _closing_fence(text) + (_CUT if cut else "")


def inline(text: str, limit: int = 300) -> str:
    """Plain text on one line, fit for a table cell or a list item."""
    return re.sub(r"([\\`*_\[\]<>|~$])", r"\\\1", defuse(one_line(text, limit)))


def code(text: str, limit: int = 300) -> str:
    """A code span on one line. In a table cell, escape its `|` as well."""
    text = defuse(one_line(text, limit))
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"{ticks}{text}{ticks}"


def fenced(text: str, language: str = "") -> str:
    """A code block that the text cannot end. The text itself is unchanged, so defuse it first for GitHub."""
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def unquoted(text: str) -> str:
    """A comment's own words, without the lines that it quotes."""
    return re.sub(r"(?m)^ {0,3}>.*$", "", text)


def one_line(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)


def _closing_fence(text: str) -> str:
    from markdown_it import MarkdownIt

    # A fence is open exactly when a paragraph after the text would land inside it.
    last = MarkdownIt().parse(text + "\n\nend")[-1]
    return "\n" + last.markup if last.type == "fence" else ""


def without_proof(body: str) -> str:
    """A pull request's text, less the part that Setpoint measured."""
    return PROOF.sub("", body).strip()
