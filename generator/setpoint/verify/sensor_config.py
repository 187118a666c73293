"""The files that decide what the sensor reports, so that two trees can be measured by the same rules."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from setpoint import sensors
from setpoint.model.design import Texts
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered, matches
from setpoint.sensors.adapter import references
from setpoint.system.git import Repo
from setpoint.verify import tightening
from setpoint.verify.config_sections import SHARED, changed_sections, has_only_shrunk

# A runner such as `uv run` rewrites a lock file that does not fit its manifest.
_LOCKS = {"pyproject.toml": "uv.lock", "Cargo.toml": "Cargo.lock", "go.mod": "go.sum"}


@dataclass(frozen=True)
class SensorConfig:
    """The sensor's config, rule, ignore and baseline files as one commit has them."""

    loop: Loop
    repo: Repo
    commit: str
    patterns: Texts
    """What such files are called, including any that another commit may add."""
    files: frozenset[str]

    @classmethod
    def at(cls, loop: Loop, repo: Repo, commit: str) -> "SensorConfig":
        listed = repo.names("ls-tree", "-r", "-z", "--name-only", commit)
        traits = sensors.traits(loop)
        patterns = (*traits.instrument, *traits.baselines)
        if loop.sensor.kind == "ast-grep":
            from setpoint.sensors.tools.ast_grep import rule_folders

            for path in covered(["sgconfig.y*ml"], listed):
                patterns += rule_folders(path, repo.read(commit, path) or b"")
        found, known = sorted(covered(patterns, listed)), set(listed)
        for path in found:  # it grows: a config may extend one that extends another
            if posixpath.basename(path) != "package.json":
                named = references(path, repo.read(commit, path) or b"")
                found += [each for each in dict.fromkeys(named) if each in known and each not in found]
        return cls(loop, repo, commit, patterns, frozenset(found))

    def differences(self, revision: str) -> list[str]:
        """The files through which another commit or tree would measure differently, unless more strictly."""
        changed = self.repo.changed(self.commit, revision)
        suspects = {*covered(self.patterns, changed), *self.files.intersection(changed)}
        paths = [path for path in sorted(suspects) if self._matters(path, revision)]
        locks = {
            posixpath.join(folder, _LOCKS.get(name, name)) for folder, name in map(posixpath.split, paths)
        }
        return sorted({*paths, *locks.intersection(changed)})

    def ruling(self, path: str, revision: str) -> tightening.Ruling | None:
        """Whether an edit tightens the tool's config. None unless the loop allows that for this file."""
        is_config = path in self.files or matches(self.patterns, path)
        if not is_config or not tightening.may_hold_list(self.loop, path):
            return None
        return tightening.judge(self.loop, self.repo, self.commit, revision, path)

    def changed_sections(self, path: str, revision: str) -> list[str]:
        """Those of a shared file that steer a check, less the tool's own if it is only tightened."""
        old, new = (self.repo.read(each, path) or b"" for each in (self.commit, revision))
        sections = changed_sections(path, old, new, self.loop.sensor)
        if (ruling := self.ruling(path, revision)) and not ruling.loosening:
            return [each for each in sections if not tightening.is_own_section(self.loop, each)]
        return sections

    def restore(self, paths: Sequence[str], tree: Path) -> None:
        """Make these files of a scratch tree what they are in the commit, where they may be absent."""
        for path in paths:
            target, content = tree / path, self.repo.read(self.commit, path)
            if not target.parent.resolve().is_relative_to(tree) or (
                target.is_dir() and not target.is_symlink()
            ):
                continue  # the other side made something else of this name
            target.unlink(missing_ok=True)
            if content is not None:
                self.repo.export(self.commit, [path], tree)

    def _matters(self, path: str, revision: str) -> bool:
        if matches(sensors.traits(self.loop).baselines, path):
            return not has_only_shrunk(
                *(self.repo.read(each, path) or b"" for each in (self.commit, revision))
            )
        if posixpath.basename(path) in SHARED:
            return bool(self.changed_sections(path, revision))
        ruling = self.ruling(path, revision)
        return not ruling or bool(ruling.loosening) or not ruling.is_all
