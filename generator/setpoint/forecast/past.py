"""Measure past commits with today's sensor, in one scratch tree, and remember the values."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from setpoint import __version__, sensors, user_scripts
from setpoint.errors import OutsideError, UsageError
from setpoint.forecast.values import Past, Sample, Skipped
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement
from setpoint.model.path_patterns import matches
from setpoint.model.sensor_kinds import kind_of
from setpoint.presets.tool_commands import needs_setup
from setpoint.system import log, project_setup
from setpoint.system.files import write_whole
from setpoint.system.git import Repo
from setpoint.system.scratch import check_out, scratch_folder, scratch_tree
from setpoint.text.markdown import one_line

WEEKS = 26
STEPS = 13
# A launcher such as `uv run` would otherwise go back to the tool's version of the day.
_LOCKS = (
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
)


class Commit(NamedTuple):
    id: str
    tree: str
    seconds: int

    @property
    def at(self) -> datetime:
        return datetime.fromtimestamp(self.seconds, UTC)


def why_no_forecast(loop: Loop) -> str | None:
    """Why this loop's past cannot be measured, if it cannot."""
    if loop.sensor.lagging:
        return "a lagging sensor reads the world and not the commit, so every past commit would measure alike"
    if not sensors.traits(loop).repeatable:
        return "an agent gives a different count each time, and each past commit would cost money"
    return None


def replay(
    loop: Loop, repo: Repo, weeks: int = WEEKS, steps: int = STEPS, installed: Repo | None = None
) -> Past:
    """Sample the weeks before HEAD. `installed` lends a scratch tree that is already set up."""
    if why := why_no_forecast(loop):
        raise UsageError(
            f"{loop.name} cannot be forecast: {why}", f"see its real trend with `setpoint status {loop.name}`"
        )
    line = first_parents(repo)
    *earlier, head = commits = spread(line, timedelta(weeks=weeks), steps)
    with ExitStack() as stack:
        tree = installed or stack.enter_context(scratch_tree(repo, head.id, loop.github.checkout))
        if installed:
            stack.callback(_move, tree, tree.commit_of("HEAD"))
        elif needs_setup(loop):
            project_setup.run_setup(loop, tree)
            project_setup.ignore_leftovers(tree)
        gauge = _PastSensor(loop, tree, stack.enter_context(scratch_folder()))
        # Never from the cache: this is what shows that the tool is still the one that filled it.
        today = gauge.measure(head)
        if today.value is None:
            reason, _, help = (today.reason or "").partition("\nhelp: ")
            raise OutsideError(
                f"the sensor is broken at HEAD: {reason}", help or f"try `setpoint sense {loop.name}`"
            )
        cache = _Cache(repo.git_dir / "setpoint/forecast" / f"{gauge.identity(today.tool)}.json")
        cache.put(head, today.value, len(today.unmeasured))
        skipped = []
        for commit in stack.enter_context(_progress([c for c in earlier if c.tree not in cache.readings])):
            if (measured := gauge.measure(commit)).value is None:
                skipped.append(Skipped(commit.id, commit.at, one_line(_cause(measured), 200)))
            else:
                cache.put(commit, measured.value, len(measured.unmeasured))
    samples = [Sample(c.id, c.at, *cache.readings[c.tree]) for c in commits if c.tree in cache.readings]
    return Past(
        samples=samples,
        skipped=skipped,
        arrivals=[
            frozenset(repo.text("rev-list", b.commit, f"^{a.commit}").split()) for a, b in pairwise(samples)
        ],
        is_count=today.is_count,
        places=sum(finding.path is not None for finding in today.findings),
        is_short=head.at - line[0].at < timedelta(weeks=weeks),
        is_shallow=repo.text("rev-parse", "--is-shallow-repository") == "true",
    )


def first_parents(repo: Repo) -> list[Commit]:
    """HEAD's line of descent, oldest first. A wrong clock never puts a commit after its child."""
    listed = repo.text("rev-list", "--first-parent", "--format=%T %ct", "HEAD", "--").split()
    times = accumulate(map(int, listed[3::4]), min)
    return list(map(Commit, listed[1::4], listed[2::4], times))[::-1]


def spread(line: Sequence[Commit], window: timedelta, steps: int) -> list[Commit]:
    """The commit that was current at each of evenly spaced moments, and the last one."""
    end = line[-1].seconds
    start = max(end - int(window.total_seconds()), line[0].seconds)
    step = max((end - start) // steps, 1)
    # Counted from a fixed moment and not back from HEAD, so that tomorrow's samples are today's.
    moments = range(start - start % step, end, step)
    current = (next((c for c in reversed(line) if c.seconds <= moment), line[0]) for moment in moments)
    return list(dict.fromkeys([*current, line[-1]]))


class _PastSensor:
    """Today's sensor: its config, rules and scripts replace those of each commit that it measures."""

    def __init__(self, loop: Loop, tree: Repo, scratch: Path) -> None:
        self.loop, self.tree = loop, tree
        self.index = tree.with_env(GIT_INDEX_FILE=str(scratch / "index"))
        own = () if kind_of(loop.sensor).builds else sensors.traits(loop).instrument
        self.patterns = (*own, *_LOCKS) if own else ()
        others = (
            loop.config_path,
            f"{loop.folder}/DESIGN.md",
            *map(loop.script_path, ("controller", "actuator")),
        )
        self.entries = [
            self._entry(path)
            for path in Repo(loop.root).files()
            if (matches(self.patterns, path) or path.startswith(f"{loop.scripts_dir}/"))
            and path not in others
            and (loop.root / path).is_file()
        ]

    def identity(self, tool: str) -> str:
        loop = self.loop
        design = (loop.sensor, loop.scope, loop.set_point, loop.setup, loop.github.env, loop.own_files)
        return hashlib.sha256(ascii((__version__, tool, design, self.entries)).encode()).hexdigest()[:32]

    def measure(self, commit: Commit) -> Measurement:
        self.index.run("read-tree", commit.id)
        paths = self.index.names("ls-files", "-z") if self.patterns else []
        gone = [f"0 {'0' * len(commit.id)}\t{path}\0" for path in paths if matches(self.patterns, path)]
        self.index.run("update-index", "-z", "--index-info", input=os.fsencode("".join(gone + self.entries)))
        content = self.index.text("write-tree")
        _move(
            self.tree, commit.id if content == commit.tree else self.tree.commit(content, commit.id, "Sample")
        )
        # During the interview the loop has no files yet.
        is_written = (self.loop.root / self.loop.script_path("sensor")).is_file()
        return (user_scripts.measure if is_written else sensors.measure)(self.loop, self.tree.path)

    def _entry(self, path: str) -> str:
        file = self.loop.root / path
        blob = self.tree.text("hash-object", "-w", "--stdin", input=file.read_bytes())
        return f"{100755 if os.access(file, os.X_OK) else 100644} {blob}\t{path}\0"


class _Cache:
    """One sensor's value, and its number of unmeasured files, for each tree. A broken reading is not kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.readings: dict[str, tuple[Number, int]] = {}
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            self.readings = msgspec.json.decode(path.read_bytes(), type=dict[str, tuple[Number, int]])

    def put(self, commit: Commit, value: Number, unmeasured: int) -> None:
        if (
            self.readings.get(commit.tree, (value,))[0] != value
        ):  # the tool changed in a way that we cannot see
            self.readings = {}
        self.readings[commit.tree] = (value, unmeasured)
        with suppress(OSError):
            write_whole(self.path, msgspec.json.encode(self.readings))


def _move(tree: Repo, commit: str) -> None:
    check_out(tree, commit)
    tree.run("update-ref", "--no-deref", "HEAD", commit)


def _cause(broken: Measurement) -> str:
    return (broken.reason or "").partition("\nhelp: ")[0]


@contextmanager
def _progress(commits: list[Commit]) -> Iterator[Iterator[Commit]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    if commits and not console.is_terminal:
        log.say(f"Measuring past commits: {len(commits)}")
    with Progress(console=console, transient=True, disable=not (commits and console.is_terminal)) as bar:
        yield iter(bar.track(commits, description="Measuring past commits"))
