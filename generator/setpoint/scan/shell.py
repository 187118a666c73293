"""Split shell text into simple commands, well enough to tell which programs it starts."""

import re
from collections.abc import Iterator

_HEREDOC = re.compile(r"<<-? *['\"]?(\w+)['\"]?(.*)\n(?:.*\n)*?\s*\1$", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<skip>\#.*|\d?(?:>>?|<)&?[ ]*[^\s;&|()]*|&>[ ]*\S*|\w+[ ]*\(\))
      |(?P<end>[\n;&|()`]|\$\()
      |(?P<word>(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\$\{\{.*?\}\}|\$(?!\()|[^\s;&|()`<>"'$\\])+)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'""")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "do", "done", "while", "until", "esac", "{", "}", "!"}
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def simple_commands(script: str) -> Iterator[list[str]]:
    """The words of each command, without quotes, redirections, keywords and leading assignments."""
    words: list[str] = []
    for token in _TOKEN.finditer(_HEREDOC.sub(r"\2", script).replace("\\\n", " ") + "\n"):
        if word := token["word"]:
            if words or not (word in _KEYWORDS or ASSIGNMENT.match(word)):
                words.append(_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word))
        elif token["end"] and words:
            yield words
            words = []


def after_options(words: list[str], valued: str = "") -> list[str]:
    """The words from the first that is no option. `valued` lists the options that take a value."""
    takes_value, start = valued.split(), 0
    while start < len(words) and words[start].startswith(("-", "+")):
        start += 2 if words[start] in takes_value else 1
    return words[start:]


def operands(words: list[str], valued: str = "") -> list[str]:
    """Every word before `--` that is neither an option nor an assignment."""
    rest, found = words[: words.index("--")] if "--" in words else words, []
    while rest := after_options(rest, valued):
        found.append(rest.pop(0))
    return [word for word in found if not ASSIGNMENT.match(word)]


def option(words: list[str], *names: str) -> str | None:
    """The value of an option, given as `--name value` or `--name=value`."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return None
