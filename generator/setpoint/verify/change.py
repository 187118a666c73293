"""What the guards look at: a change, and what the sensor made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.modes import HasMode, Mode
from setpoint.system.git import Repo
from setpoint.verify.comparison import Comparison
from setpoint.verify.diff import FileDiff, read_diff


@dataclass(frozen=True)
class Change(HasMode):
    """The step from `base` to `head`, each a commit or a tree in `repo`."""

    loop: Loop
    repo: Repo
    base: str
    head: str
    targets: Sequence[Finding] = ()
    mode: Mode = "cycle"
    excluded: tuple[str, ...] = ()
    """The memory file's excluded paths."""
    within: tuple[str, ...] = ()
    """A narrower scope that a person asked for."""
    secrets: Sequence[str] = field(default=(), repr=False)
    origin: str | None = None
    """For an iteration, the merge base of its pull request."""

    @cached_property
    def files(self) -> list[FileDiff]:
        return read_diff(self.repo, self.base, self.head)

    @cached_property
    def edits(self) -> list[FileDiff]:
        """The files, less those that an iteration puts back as they are at `origin`."""
        if not self.origin:
            return self.files
        differing = set(self.repo.changed(self.origin, self.head))
        return [file for file in self.files if differing.intersection(file.paths)]


class BeforeAfter(NamedTuple):
    """Both measurements, neither broken, and how their findings compare."""

    before: Measurement
    after: Measurement
    comparison: Comparison

    @property
    def eased(self) -> list[Finding]:
        """The findings that are gone or smaller, as they were. One of a kind speaks for its line."""
        shrunk = (old for old, new in self.comparison.kept if new.weight < old.weight)
        found = {
            (each.path, each.line, each.rule, each.message): each
            for each in (*self.comparison.fixed, *shrunk)
        }
        return list(found.values())


class Objection(NamedTuple):
    """A guard's reason to reject, in words that tell the actuator what to do instead."""

    path: str | None
    line: int | None
    message: str


class Doubt(Objection):
    """What a guard is not sure of. It rejects nothing, and its words are for a reviewer."""


class Excusable(Objection):
    """A narrow suppression or a forbidden form that gives its reason: `verify.exceptions` may allow it."""
