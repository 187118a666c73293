"""What the fleet's commands share: their argument, and printing."""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import click

from setpoint.cli.console import show
from setpoint.text.markdown import one_line

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


def show_wrapped(text: str, indent: int, *, dim: bool = False) -> None:
    """Words are never broken, so that a name or an address can be copied."""
    width, margin = max(min(shutil.get_terminal_size().columns, 120) - 1, 40), " " * indent
    wrapper = textwrap.TextWrapper(width, margin, margin, break_long_words=False, break_on_hyphens=False)
    show(wrapper.fill(one_line(text, 10_000)), dim=dim)


def show_grouped(results: Iterable[tuple[str, str, str]], last: str) -> None:
    """Each result is a heading, a repository and a reason. Repositories with one reason share it."""
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for heading, repository, reason in results:
        groups[heading][reason].append(repository)
    for heading in sorted(groups, key=lambda heading: heading == last):
        size = sum(map(len, groups[heading].values()))
        show(f"\n{heading}: {size:,}", bold=True, fg="red" if heading == last else None)
        for reason, repositories in groups[heading].items():
            if len(repositories) == 1 or not reason:
                show_wrapped(", ".join(repositories) + f": {reason}" * bool(reason), 2)
            else:
                show_wrapped(", ".join(repositories) + ":", 2)
                show_wrapped(reason, 4)
