"""What `init` says on standard error, laid out for 80 columns."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.text import Text

from setpoint.model.survey import Quote
from setpoint.system import log
from setpoint.text.markdown import one_line
from setpoint.text.redact import redact

_LABEL = 14


def width() -> int:
    return max(min(shutil.get_terminal_size().columns, 80), 40)


def safe(text: str) -> str:
    return log.inert(redact(text))


def wrapped(text: str, indent: int = 0) -> str:
    """Each line on its own is filled. Words are never broken, so a path or a command can be copied."""
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        width() - 1, margin, margin, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, safe(text).splitlines()))


def heading(title: str, step: str = "") -> None:
    lead = f"{step}  " if step else ""
    rule = " " + "─" * (width() - len(lead) - len(title) - 2)
    _print(Text.assemble("\n", (lead, "cyan"), (title, "bold"), (rule, "dim")))


def plain(text: str = "") -> None:
    _print(Text(safe(text)))


def note(text: str) -> None:
    _print(Text(wrapped(text, 2), "dim"))


def warn(text: str) -> None:
    _print(Text(wrapped(f"warning: {text}", 2), "yellow"))


def policy(quote: Quote | None) -> None:
    if quote:
        warn(
            f"this repository has a policy on AI contributions, in {quote.path}:{quote.line}:\n"
            f'"{quote.sentence}"\nRead it before you turn a loop on.'
        )
        plain()


def row(label: str, text: str, style: str = "") -> None:
    """A label with its text beside it."""
    body = wrapped(text, _LABEL + 2)[_LABEL + 2 :]
    _print(Text.assemble(f"  {label:<{_LABEL}}", (body, style)))


def verbatim(label: str, code: str) -> None:
    """Code beside a label. A long line is folded, and never cut."""
    room = width() - _LABEL - 3
    lines = safe(code).expandtabs(4).rstrip().split("\n")
    folded = (line[start : start + room] for line in lines for start in range(0, len(line) or 1, room))
    _print(Text(f"  {label:<{_LABEL}}" + ("\n" + " " * (_LABEL + 2)).join(folded)))


def decided(label: str, answer: str) -> None:
    row(label, answer or "none", "cyan")


def places(rows: Sequence[tuple[str, str]], more: int) -> None:
    """Places in files, each with what is there."""
    room = min(max((len(place) for place, _ in rows), default=0), width() // 2)
    for place, text in rows:
        place = one_line(safe(place), 1000)
        place = place.ljust(room) if len(place) <= room else "…" + place[1 - room :]
        _print(Text.assemble(f"    {place}  ", (one_line(safe(text), width() - room - 7), "dim")))
    if more:
        _print(Text(f"    and {more:,} more", "dim"))


def document(markdown: str) -> None:
    """Without its diagram, which only GitHub can draw."""
    from rich.markdown import Markdown

    text = re.sub(r"(?ms)^```mermaid\n.*?^```\n", "", safe(markdown))
    text = re.sub(r"\[(`[^`]+`)\]\([^)]+\)", r"\1", text)  # a link to a file that is not there yet
    _console().print(Markdown(text, hyperlinks=False, code_theme="ansi_dark"))


@contextmanager
def busy(doing: str) -> Iterator[None]:
    console = _console()
    text = Text(one_line(safe(doing), width() - 4), "dim")
    with console.status(text, spinner_style="cyan") if console.is_terminal else nullcontext():
        yield


def _print(text: Text) -> None:
    _console().print(text, soft_wrap=True)


def _console() -> Console:
    return Console(stderr=True, width=width(), highlight=False)
