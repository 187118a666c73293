"""Prompts. Each is erased once answered and leaves one line, so the screen reads as a list of decisions."""

import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import questionary
from prompt_toolkit.output import create_output

from setpoint.design import output
from setpoint.text.markdown import one_line

_STYLE = {
    "qmark": "fg:ansicyan bold",
    "pointer": "fg:ansicyan bold",
    "answer": "fg:ansicyan nobold",
    "instruction": "fg:ansibrightblack",
    "selected": "noreverse",
}


class Entry(NamedTuple):
    title: str
    hint: str = ""


def type_in(prompt: str, default: str, hint: str, problem: Callable[[str], str | None]) -> str:
    """One line of text, asked for until `problem` finds none. A refused answer stays, to be corrected."""
    text, wrong = default, None
    while True:
        # Questionary's own validation has room for one line, at the foot of the window.
        keys = "Enter keeps this, typing replaces it, and an arrow key edits it." if default else ""
        below = _below(wrong or f"{hint}\n{keys}".strip()) + "\n ›"
        field = questionary.text if wrong else _replaceable_text
        text = str(_ask(field, prompt, default=text, instruction=below, alarm=bool(wrong))).strip()
        if not (wrong := problem(text)):
            return text


def choose(prompt: str, entries: Sequence[Entry], default: int = 0, hint: str = "") -> int:
    """The index of one entry."""
    choices = _choices(entries, indent=3)
    index: int = _ask(
        questionary.select,
        prompt,
        choices,
        default=choices[default],
        instruction=_below(hint) or " ",
        pointer="›",
    )
    return index


def tick(prompt: str, entries: Sequence[Entry], ticked: int, lines: int = 2) -> list[int]:
    """The indexes of any number of entries. The first `ticked` start out chosen, and a hint has `lines`."""
    choices = _choices(entries, indent=5, ticked=ticked, lines=lines)
    keys = _below("Space ticks one or clears it; Enter goes on.")
    indexes: list[int] = _ask(questionary.checkbox, prompt, choices, instruction=keys, pointer="›")
    return indexes


def confirm(prompt: str, default: bool) -> bool:
    # Enter is always needed: one typed after a bare `y` would answer the next question.
    answer: bool = _ask(questionary.confirm, prompt, default=default, auto_enter=False)
    return answer


def _replaceable_text(prompt: str, default: str, **options: Any) -> questionary.Question:
    """As a selected field in a form: if the first key types or pastes, that takes the default's place."""
    question = questionary.text(prompt, default=default, **options)
    application = question.application

    def after_first_key(_: object) -> None:
        application.key_processor.after_key_press -= after_first_key
        field = application.current_buffer
        if field.text != default and field.text.startswith(default):
            field.text = field.text.removeprefix(default)
            field.cursor_position = len(field.text)

    application.key_processor.after_key_press += after_first_key
    return question


def _choices(
    entries: Sequence[Entry], indent: int, ticked: int = 0, lines: int = 2
) -> list[questionary.Choice]:
    room = output.width() - indent - 1
    hints = max(len(entry.hint) for entry in entries)
    left = min(max(len(entry.title) for entry in entries), max(room - hints - 2, room // 2))
    choices = []
    for index, entry in enumerate(entries):
        title = one_line(output.safe(entry.title), left if entry.hint else room).ljust(left)
        rows = textwrap.wrap(output.safe(entry.hint), room - left - 2, max_lines=lines, placeholder="…")
        hint = ("\n" + " " * (indent + left + 2)).join(rows)
        parts = [("class:text", title), ("class:instruction", f"  {hint}")]
        choices.append(questionary.Choice(parts, index, checked=index < ticked))
    return choices


def _below(hint: str) -> str:
    return "\n" + output.wrapped(hint, 2) if hint else ""


def _ask(kind: Callable[..., questionary.Question], *args: Any, alarm: bool = False, **options: Any) -> Any:
    style = questionary.Style.from_dict(_STYLE | ({"instruction": "fg:ansired"} if alarm else {}))
    # On standard error, which leaves standard output to `--json`.
    stream = create_output(sys.stderr)
    try:
        return kind(*args, style=style, output=stream, erase_when_done=True, **options).unsafe_ask()
    except EOFError:
        raise KeyboardInterrupt from None
