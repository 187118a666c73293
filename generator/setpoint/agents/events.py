"""An agent's output as JSON Lines. A field that is absent, or of another type, reads as empty."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

_OBJECT = re.compile(rb'(?m)^[ \t]*\{[ \t]*".*')


@dataclass(frozen=True)
class Event:
    """A JSON value whose parts are reached by dotted paths, such as `part.tokens.input`."""

    value: object = None

    def get(self, path: str) -> object:
        value = self.value
        for key in filter(None, path.split(".")):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, path: str = "") -> str:
        return value if isinstance(value := self.get(path), str) else ""

    def integer(self, path: str) -> int | None:
        return value if isinstance(value := self.get(path), int) else None

    def amount(self, path: str) -> float | None:
        return value if isinstance(value := self.get(path), int | float) else None

    def each(self, path: str) -> list["Event"]:
        """The items of a list, or the values of an object."""
        value = self.get(path)
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
        return [Event(item) for item in items]

    def line(self) -> str:
        return json.dumps(self.value, ensure_ascii=False) + "\n"


class Events:
    def __init__(self) -> None:
        self.output = bytearray()
        self.stderr = ""
        """Empty until the agent has ended."""
        self.all: list[Event] = []
        self._parsed = 0

    def add(self, piece: bytes) -> None:
        """Take the next piece of output. A line is parsed once it is whole."""
        self.output += piece
        if b"\n" not in piece:
            return
        end = self.output.rfind(b"\n") + 1
        for line in _OBJECT.findall(self.output[self._parsed : end]):
            with suppress(ValueError, RecursionError):
                self.all.append(Event(json.loads(line.decode(errors="replace"))))
        self._parsed = end

    def finish(self, output: bytes, stderr: str) -> None:
        """Take what is new in the whole output."""
        self.add(output[len(self.output) :] + b"\n")
        self.stderr = stderr

    def of(self, *types: str) -> list[Event]:
        return [event for event in self.all if event.text("type") in types]

    def last(self, *types: str) -> Event:
        """An empty event if there is none."""
        return next(reversed(self.of(*types)), Event())


def total(events: Iterable[Event], *paths: str) -> int | None:
    """The sum of these counts, or None if no event has any."""
    counts = [count for event in events for path in paths if (count := event.integer(path)) is not None]
    return sum(counts) if counts else None
