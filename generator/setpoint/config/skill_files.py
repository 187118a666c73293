"""A skill's text in memory, from the work tree or from a commit, so that a repair is a pure function."""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from setpoint.config.typed_yaml import decode_text
from setpoint.system.git import Repo

MAIN = "SKILL.md"


@dataclass(frozen=True)
class SkillFiles:
    repo: Repo
    revision: str
    """The commit whose history explains paths that are gone."""
    folder: str
    files: Mapping[str, bytes]
    """The Markdown files, by their path in the folder. Links are left out: a repair must not follow one."""
    listed: frozenset[str] | None = None
    """Every file and folder of the commit; None if the skill is the work tree's."""

    @classmethod
    def in_work_tree(cls, repo: Repo, folder: str) -> "SkillFiles":
        return cls(repo, "HEAD", folder, markdown_in(repo.path / folder))

    @classmethod
    def at(cls, repo: Repo, folder: str, revision: str) -> "SkillFiles":
        entries = [entry.split("\t", 1) for entry in repo.names("ls-tree", "-r", "-t", "-z", revision)]
        files = {
            path.removeprefix(f"{folder}/"): repo.read(revision, path) or b""
            for details, path in entries
            if details.startswith("100") and path.startswith(f"{folder}/") and path.endswith(".md")
        }
        return cls(repo, revision, folder, files, frozenset(path for _, path in entries))

    @property
    def name(self) -> str:
        return (self.repo.path / self.folder).name

    def text(self, file: str = MAIN) -> str:
        return decode_text(self.files.get(file, b""))

    def path(self, file: str) -> str:
        """From the repository's root."""
        return str(PurePosixPath(self.folder, file))

    def exists(self, path: str) -> bool:
        if path.startswith(f"{self.folder}/") and path.removeprefix(f"{self.folder}/") in self.files:
            return True
        return os.path.lexists(self.repo.path / path) if self.listed is None else path in self.listed

    def edited(self, texts: Mapping[str, str]) -> "SkillFiles":
        changed = {file: text.encode() for file, text in texts.items() if text != self.text(file)}
        return replace(self, files={**self.files, **changed})

    def changes(self, old: "SkillFiles") -> dict[str, bytes]:
        """The new content of each file that differs, by its path from the repository's root."""
        return {self.path(file): self.files[file] for file in self._differing(old)}

    def diff(self, old: "SkillFiles") -> str:
        lines: list[str] = []
        for file in self._differing(old):
            sides, path = (old.text(file).splitlines(), self.text(file).splitlines()), self.path(file)
            lines += difflib.unified_diff(*sides, f"a/{path}", f"b/{path}", lineterm="", n=1)
        return "\n".join(lines)

    def _differing(self, old: "SkillFiles") -> Iterable[str]:
        return sorted(file for file, content in self.files.items() if content != old.files.get(file))


def markdown_in(folder: Path) -> dict[str, bytes]:
    real = folder.resolve()
    plain = (path for path in sorted(real.rglob("*.md")) if path.is_file() and path.resolve() == path)
    return {path.relative_to(real).as_posix(): path.read_bytes() for path in plain}
