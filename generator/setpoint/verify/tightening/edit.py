"""One config file on both sides of a change."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from setpoint.model.design import Texts
from setpoint.sensors.adapter import folders_of
from setpoint.system.git import Repo


@dataclass(frozen=True)
class Edit:
    repo: Repo
    base: str
    head: str
    path: str

    @cached_property
    def old(self) -> str | None:
        return self.text(self.base, self.path)

    @cached_property
    def new(self) -> str | None:
        return self.text(self.head, self.path)

    def text(self, revision: str, path: str) -> str | None:
        """Raises ValueError unless it is UTF-8."""
        data = self.repo.read(revision, path)
        return None if data is None else data.decode("utf-8-sig")

    def beside_and_above(self, names: Texts) -> Iterator[tuple[str, str]]:
        """The other files of these names that a tool might read in its place, and their new text."""
        for folder in sorted(folders_of([self.path]), reverse=True):
            for path in (posixpath.join(folder, name) for name in names):
                if path != self.path and (text := self.text(self.head, path)) is not None:
                    yield path, text
