"""What HEAD adds to the gap since it left the base, by the base's rules."""

import posixpath
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from setpoint import sensors, user_scripts
from setpoint.config.at_commit import loop_at
from setpoint.config.load import load_loop
from setpoint.dampener.partial_tree import INSTALLED, write_excerpt
from setpoint.errors import UsageError
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.sensor_noise import is_noise
from setpoint.model.value import Value
from setpoint.system import project_setup
from setpoint.system.git import Repo
from setpoint.system.scratch import check_out, scratch_folder, scratch_tree
from setpoint.text.words import count, some
from setpoint.verify.comparison import compare_across
from setpoint.verify.diff import FileDiff, Version, read_diff
from setpoint.verify.judgement import require_measured
from setpoint.verify.sensor_config import SensorConfig
from setpoint.verify.syntax.languages import language_of

_PROGRAMS = (".venv/bin", "node_modules/.bin")


class DampenerReport(Value, frozen=True):
    mode: Literal["advisory", "blocking"] = "advisory"
    goal: str = ""
    introduced: Sequence[Finding] = ()
    fixed: int = 0
    setback: tuple[Number, Number] | None = None
    """A figure such as coverage, before and after, if it moved away from the set point."""
    notes: Sequence[str] = ()

    @property
    def widens_gap(self) -> bool:
        return bool(self.introduced or self.setback)


def dampen(repo: Repo, name: str, base: str) -> DampenerReport:
    """Raises if the sensor is broken on either side."""
    with ThreadPoolExecutor(1) as meanwhile, ExitStack() as stack:
        changes = meanwhile.submit(_since_fork, repo, base)
        if not (loop := stack.enter_context(loop_at(repo, base, name))):
            load_loop(repo.path, name)  # a misspelt name must not pass for ever
            return DampenerReport(
                notes=[f"The base has no loop named {name} yet, so there is nothing to hold to."]
            )
        result = DampenerReport(
            "blocking" if loop.dampener == "blocking" else "advisory", loop.set_point.goal
        )
        if loop.sensor.lagging:
            return replace(result, notes=["The sensor moves only after a merge, so it cannot judge this."])
        sensor_config = SensorConfig.at(loop, repo, base)
        fork, files = changes.result()
        if sensors.traits(loop).per_file and not any(map(_changes_a_package, files)):
            changed = loop.counted([path for file in files for path in file.paths])
            if not changed:
                result = replace(result, notes=["No file that the loop measures has changed."])
            if not any(map(language_of, changed)):
                files += (witnesses := _sample_files(loop, repo, changed))
                changed += [file.path for file in witnesses]
            loop = replace(loop, only=tuple(changed) or None)
        if loop.only and (
            not loop.setup or kind_of(loop.sensor).runs == "nothing" or _is_installed(loop, repo)
        ):
            before, after = _measure_excerpts(loop, sensor_config, fork, files)
        else:
            before, after = _measure_checkouts(loop, sensor_config, fork)
        return _compared(result, loop, files, before, after)


def _since_fork(repo: Repo, base: str) -> tuple[str, list[FileDiff]]:
    """The commit at which HEAD left the base, and what it has changed since."""
    if fork := repo.merge_base(base, "HEAD"):
        return fork, read_diff(repo, fork, "HEAD")
    help = "fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` in a workflow"
    raise UsageError(f"HEAD and {base[:12]} have no commit in common here", help)


def _changes_a_package(file: FileDiff) -> bool:
    """Adding or removing an `__init__.py` changes what linters say about the files beside it."""
    is_edit = file.old.exists and file.new.exists and file.old.path == file.new.path
    return not is_edit and "__init__.py" in map(posixpath.basename, file.paths)


def _sample_files(loop: Loop, repo: Repo, changed: list[str]) -> list[FileDiff]:
    """An unchanged file of each language in scope: a sensor that reads nothing cannot show that it works."""
    entries = [entry.split("\t", 1) for entry in repo.names("ls-tree", "-r", "-z", "HEAD")]
    plain = [path for details, path in entries if details.startswith("100") and path not in changed]
    chosen = {language_of(path): path for path in loop.counted(plain)}.values()
    versions = [Version(path, "100644", repo.read("HEAD", path) or b"") for path in chosen]
    return [FileDiff(version, version, ()) for version in versions]


def _is_installed(loop: Loop, repo: Repo) -> bool:
    homes = (".", loop.sensor.run.cwd if loop.sensor.run else ".")
    programs = (f"{home}/{folder}/{loop.sensor.kind}" for home in homes for folder in _PROGRAMS)
    return any((repo.path / program).exists() for program in programs)


def _borrowing(loop: Loop, repo: Repo) -> Loop:
    """`uv run` would point the checkout's own environment at our temporary tree."""
    homes = (".", loop.sensor.run.cwd if loop.sensor.run else ".")
    if not any((repo.path / home / ".venv").exists() for home in homes):
        return loop
    return replace(loop, github=replace(loop.github, env=loop.github.env | {"UV_NO_SYNC": "1"}))


def _measure_excerpts(
    loop: Loop, sensor_config: SensorConfig, fork: str, files: list[FileDiff]
) -> list[Measurement]:
    repo = sensor_config.repo
    touched = [path for file in files for path in file.paths]
    cwd = posixpath.normpath(loop.sensor.run.cwd) if loop.sensor.run else "."
    real = [f"{cwd}/."] * (cwd != ".")
    settings = sensor_config.files.difference(touched)

    def write(revision: str, versions: list[Version], tree: Path) -> None:
        differing = sensor_config.differences(revision)
        write_excerpt(repo, versions, [*touched, *settings, *differing, *real], tree)
        repo.export(sensor_config.commit, settings, tree)
        sensor_config.restore(differing, tree)

    loop = _borrowing(loop, repo)
    with scratch_folder() as old, scratch_folder() as new, ThreadPoolExecutor(1) as meanwhile:
        write(fork, [file.old for file in files], old)
        head = meanwhile.submit(write, "HEAD", [file.new for file in files], new)
        before = require_measured(user_scripts.measure(loop, old), loop, "the base")
        head.result()
        meanwhile.submit(shutil.rmtree, old, ignore_errors=True)
        return [before, require_measured(user_scripts.measure(loop, new), loop, "HEAD")]


def _measure_checkouts(loop: Loop, sensor_config: SensorConfig, fork: str) -> list[Measurement]:
    repo, head = sensor_config.repo, sensor_config.repo.commit_of("HEAD")
    with scratch_tree(repo, fork, loop.github.checkout) as tree:
        if not loop.setup:
            loop = _borrowing(loop, repo)
            _link_installed(repo, tree)

        def measure(commit: str, *, install: bool) -> Measurement:
            tree.run("update-ref", "HEAD", commit)
            check_out(tree, commit)
            if install:
                project_setup.run_setup(loop, tree)
                project_setup.ignore_leftovers(tree)
            sensor_config.restore(sensor_config.differences(commit), tree.path)
            return require_measured(
                user_scripts.measure(loop, tree.path), loop, "HEAD" if commit == head else "the base"
            )

        before = measure(fork, install=kind_of(loop.sensor).runs != "nothing")
        # A type checker or a test run needs the dependencies that HEAD adds; a linter does not.
        after = measure(head, install=not sensors.traits(loop).per_file)
        return [before if before.tool == after.tool else measure(fork, install=False), after]


def _link_installed(repo: Repo, tree: Repo) -> None:
    for name in repo.names("ls-files", "-z", "--others", "--directory"):
        link = tree.path / name
        if link.name in INSTALLED and link.parent.is_dir() and not link.exists():
            link.symlink_to(repo.path / name)
    project_setup.ignore_leftovers(tree)


def _compared(
    result: DampenerReport, loop: Loop, files: list[FileDiff], before: Measurement, after: Measurement
) -> DampenerReport:
    was, now = before.value or 0, after.value or 0
    if not after.is_count or not loop.set_point.wants_less:
        is_worse = now > was if loop.set_point.wants_less else now < was
        if is_worse and not loop.set_point.is_reached(now) and not is_noise(loop.sensor, was, now):
            result = replace(result, setback=(was, now))
        if after.is_count:
            return result  # more of these findings is the goal
    comparison = compare_across(files, before.findings, after.findings)
    edited = {file.path: file for file in files}
    repeatable = sensors.traits(loop).repeatable

    def is_blamed(finding: Finding) -> bool:
        file = edited.get(finding.path or "")
        if file and file.old.path in before.unmeasured:  # nobody knows what it held before
            return bool(file.new_hunk(finding.line or 0))
        return bool(file) or (repeatable and (after.is_count or finding.path is not None))

    blind = {
        file.old.path: file.path
        for file in files
        if file.old is not file.new and file.path in after.unmeasured
    }
    patchy = [path for path in after.partly_measured if path in edited and edited[path].hunks]
    ignored = [
        finding
        for finding in after.ignored_findings
        if finding.path in edited and edited[finding.path].new_hunk(finding.line or 0)
    ] * (not loop.sensor.count_ignored)
    omissions = {
        f"The sensor could not read {some(list(blind.values()))}.": blind,
        f"The sensor could parse only a part of {some(patchy)}.": patchy,
        f"The tool's config ignores {count(len(ignored), 'finding')} on the changed lines.": ignored,
    }
    return replace(
        result,
        introduced=list(filter(is_blamed, comparison.introduced)),
        fixed=sum(finding.path not in blind for finding in comparison.fixed),
        notes=[note for note, applies in omissions.items() if applies] or list(result.notes),
    )
