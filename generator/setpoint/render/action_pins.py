"""Keep the pins that Dependabot or Renovate moved in a generated workflow.

A workflow records a fingerprint of each pin that it was designed with. Any other pin in it was moved.
That tells a bot's change from one in `loop.yml` or in Setpoint's own pins.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from setpoint.model.actions import PINS

_USES = re.compile(
    r"""(?m)^(?P<key>[ -]*uses: +)(?P<quote>["']?)(?P<action>[\w.-]+/[\w./-]+)@(?P<ref>[\w./+-]+)(?P=quote)"""
    r"(?: +# *(?P<comment>[\w./=@+-]+))?[ \r]*$"
)
_RECORD = re.compile(r"(?m)^# Designed pins:([ \d]*)")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_VERSION = re.compile(r"(?:tag=)?v?(\d+(?:\.\d+)*)(?:[-+][\w.-]+)?")


class Pin(NamedTuple):
    action: str
    ref: str
    comment: str

    @property
    def fingerprint(self) -> str:
        """Not the pin's own text, which a bot would replace in the record too."""
        return f"{zlib.crc32(f'{self.action}@{self.ref}'.encode()) % 10**6:06}"

    @property
    def version(self) -> tuple[int, ...]:
        """Empty for a branch, and for a commit whose comment names no release."""
        found = _VERSION.fullmatch(self.comment if _COMMIT.fullmatch(self.ref) else self.ref)
        return tuple(map(int, found[1].split("."))) if found else ()

    @property
    def is_branch(self) -> bool:
        return not self.version and not _COMMIT.fullmatch(self.ref)

    def is_older_than(self, other: "Pin") -> bool:
        """`v7` follows every 7.x, so it is not older than `v7.0.1`."""
        return self.version[: len(other.version)] < other.version[: len(self.version)]


_OWN = {action: Pin(action, *pin) for action, pin in PINS.items()}


def with_moved_pins(designed: str, before: str, others: Iterable[str]) -> str:
    """The workflow under its record, with the newer pins of the text that it replaces.

    Setpoint's own pins also follow those in `others`, the repository's other generated workflows.
    """
    fingerprints = list(dict.fromkeys(pin.fingerprint for pin in _pins(designed)))
    known = [*fingerprints, *(pin.fingerprint for pin in _OWN.values())]
    here = list(_moved(before, known))
    elsewhere = [pin for text in others for pin in _moved(text, known)]

    def newest(pin: Pin) -> Pin:
        was_moved = pin.fingerprint in (_record(before) or known) and pin not in _pins(before)
        choices = [here] if was_moved else []
        if pin == _OWN.get(pin.action):
            choices += [[other for other in moved if other.version] for moved in (here, elsewhere)]
        for moved in choices:
            if newer := [new for new in moved if new.action == pin.action and not new.is_older_than(pin)]:
                return max(newer, key=lambda new: new.version)
        return pin

    record = f"# Designed pins: {' '.join(fingerprints)}. A bot's newer ones are kept.\n"
    return record + _USES.sub(lambda line: _line(line, newest(_pin(line))), designed)


def are_current(text: str, wanted: str) -> bool:
    """Of two workflows that differ at most in their pins: whether each is the wanted or the designed one."""
    pairs = zip(_pins(text), _pins(wanted), strict=False)
    return all(pin.ref == new.ref or pin.fingerprint in _record(wanted) for pin, new in pairs)


def was_unpinned(text: str) -> bool:
    """Whether an action was moved to a branch, which no bot does."""
    return any(pin.is_branch and pin.fingerprint not in _record(text) for pin in _pins(text))


def without_pins(text: str) -> str:
    return _USES.sub(r"\g<key>\g<action>", text)


def with_own_pins(text: str) -> str:
    """The workflow as it was before a bot moved any of Setpoint's own pins."""

    def before(pin: Pin) -> Pin:
        own = _OWN.get(pin.action, pin)
        return pin if pin.is_branch or pin.is_older_than(own) else own

    return _USES.sub(lambda line: _line(line, before(_pin(line))), text)


def _moved(text: str, known: list[str]) -> Iterator[Pin]:
    """`known` stands in for the record, which the first release did not write."""
    record = _record(text) or known
    return (pin for pin in _pins(text) if pin.fingerprint not in record and not pin.is_branch)


def _record(text: str) -> list[str]:
    found = _RECORD.search(text)
    return found[1].split() if found else []


def _pins(text: str) -> Iterator[Pin]:
    return map(_pin, _USES.finditer(text))


def _pin(line: re.Match[str]) -> Pin:
    return Pin(line["action"], line["ref"], line["comment"] or "")


def _line(line: re.Match[str], pin: Pin) -> str:
    if pin == _pin(line):
        return line[0]
    return f"{line['key']}{pin.action}@{pin.ref}" + (f" # {pin.comment}" if pin.comment else "")
