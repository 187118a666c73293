"""The shape of a question, and how its answer changes a design."""

import json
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


@dataclass(frozen=True)
class Option:
    title: str
    hint: str
    changes: Mapping[str, object]
    """A value for each dotted key of `loop.yml`."""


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
        names = self.key.replace("sensor.with", "sensor.options").split(".")
        value: object = loop
        for name in names:
            value = value.get(name) if isinstance(value, dict) else getattr(value, name)
        return next((each.title for each in self.options if each.changes[self.key] == value), _text(value))

    def answered(self, design: Design, text: str) -> Design:
        """Read by the reader of `loop.yml`, so an answer is held to the same rules. Raises UsageError."""
        items = [item.strip() for item in text.split(",") if item.strip()]
        data = _with(design, {self.key: items if self.several else text or None})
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


def _text(value: object) -> str:
    if isinstance(value, Command):
        line = " ".join([*(f"{name}={word!r}" for name, word in value.env.items()), value.run])
        return line if value.cwd == "." else f"(cd {value.cwd} && {line})"
    if isinstance(value, tuple):
        return (" && " if value and isinstance(value[0], Command) else ", ").join(map(_text, value))
    return "" if value is None else str(value)
