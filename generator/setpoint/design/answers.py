"""The shape of a question, and how its answer changes a design."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import msgspec

from setpoint.config.load import parse_design
from setpoint.errors import UsageError
from setpoint.model.design import Command, Design
from setpoint.model.loop import Loop

_FILE = "answer"
_BETWEEN_ITEMS = re.compile(r",(?![^{\[]*[}\]])")  # not the one in `x{1,3}`


@dataclass(frozen=True)
class Option:
    title: str
    hint: str
    changes: Mapping[str, object]
    """A value for each dotted key of `loop.yml`."""
    when: Callable[[Loop], bool] = lambda loop: True


def same(key: str, *rows: tuple[str, str]) -> tuple[Option, ...]:
    """Options whose titles are the values themselves."""
    return tuple(Option(value, hint, {key: value}) for value, hint in rows)


def on_or_off(key: str, on: str = "", off: str = "") -> tuple[Option, ...]:
    return Option("yes", on, {key: True}), Option("no", off, {key: False})


@dataclass(frozen=True)
class Question:
    """With `options` it is a choice. Without, it takes a line of text as the value for `key`."""

    label: str
    key: str
    prompt: str
    hint: str = ""
    options: tuple[Option, ...] = ()
    several: bool = False
    """Whether the text is a list, with commas between its items."""
    shown: Callable[[Loop], object] | None = None
    """The answer that the design holds now, if that is not simply the value at `key`."""
    when: Callable[[Loop], bool] = lambda loop: True
    check: Callable[[Loop], str | None] = lambda loop: None
    """What is wrong with an answer that `loop.yml` as such would accept."""
    then: tuple["Question", ...] = ()

    def current(self, loop: Loop) -> str:
        """As text to edit, or as an option's title."""
        if self.shown:
            return _text(self.shown(loop))
        holding = (each for each in self.options if all(_at(loop, k) == v for k, v in each.changes.items()))
        return next((each.title for each in holding), _text(_at(loop, self.key)))

    def answered(self, design: Design, text: str) -> Design:
        """Read by the reader of `loop.yml`, so an answer is held to the same rules. Raises UsageError."""
        items = [item.strip() for item in _BETWEEN_ITEMS.split(text) if item.strip()]
        data = _with(design, {self.key: items if self.several else text or None})
        if not text and self.key.startswith("sensor.with."):
            del data["sensor"]["with"][self.key.rpartition(".")[2]]
        try:
            return parse_design(json.dumps(data, ensure_ascii=False).encode(errors="replace"), _FILE)
        except UsageError as error:
            raise UsageError(error.message.removeprefix(f"{_FILE}:1: "), error.help) from None


def changed(design: Design, changes: Mapping[str, object]) -> Design:
    """Not checked against the rules, since a further question may be needed to complete it."""
    return msgspec.convert(_with(design, changes), Design)


def _with(design: Design, changes: Mapping[str, object]) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(design)
    for key, value in changes.items():
        *sections, last = key.split(".")
        reduce(dict.__getitem__, sections, data)[last] = msgspec.to_builtins(value)
    return data


def _at(loop: Loop, key: str) -> object:
    value: object = loop
    for name in key.replace("sensor.with", "sensor.options").split("."):
        value = value.get(name) if isinstance(value, dict) else getattr(value, name)
    return value


def _text(value: object) -> str:
    if isinstance(value, Command):
        line = " ".join([*(f"{name}={word!r}" for name, word in value.env.items()), value.run])
        return line if value.cwd == "." else f"(cd {value.cwd} && {line})"
    if isinstance(value, tuple | list):
        return (" && " if value and isinstance(value[0], Command) else ", ").join(map(_text, value))
    return "" if value is None else str(value)
