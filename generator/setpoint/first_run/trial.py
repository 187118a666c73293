"""Try a loop as its first scheduled run will meet it: on a fresh checkout that holds the loop's own files.

`check --run` and `init` both prove a loop with this. No agent is called.
"""

import io
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from setpoint import render, user_scripts
from setpoint.config.at_commit import loop_at
from setpoint.control.pick import is_at_set_point
from setpoint.cycle.history import first_batch
from setpoint.errors import SetpointError
from setpoint.first_run.causes import cause_of
from setpoint.first_run.report import Outcome, Report, Stage, Step, report, title
from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.path_patterns import covered, literal
from setpoint.model.sensor_kinds import KINDS
from setpoint.model.skill_text import SkillText
from setpoint.render.writer import real_name
from setpoint.system import log, project_setup
from setpoint.system.files import write_whole
from setpoint.system.git import Repo
from setpoint.system.scratch import add_sources, scratch_tree
from setpoint.verify.validation import run_check

_Edits = dict[Path, tuple[bytes, int] | None]
"""The content and mode of each tracked file that differs from HEAD. None for a deleted one."""


class Unwritten(NamedTuple):
    """What `init` will write a loop's files from."""

    skill_text: SkillText | None = None
    source: bytes | None = None


class _Failure(NamedTuple):
    output: str
    timed_out: bool = False


class FirstRun(ExitStack):
    """A scratch checkout of HEAD. It is set up once, so all loops that it holds must share one `setup`."""

    def __init__(self, repo: Repo) -> None:
        super().__init__()
        self.repo = repo
        self._held: tuple[Loop, Unwritten | None] | None = None
        self._own: list[str] = []
        self._setup: Step | None = None
        self._sensed: dict[bytes, tuple[Step, Measurement | None]] = {}
        self._checks: dict[bytes, Step] = {}

    @cached_property
    def tree(self) -> Repo:
        return self.enter_context(scratch_tree(self.repo, self.repo.commit_of("HEAD")))

    @property
    def is_set_up(self) -> bool:
        return self._setup is not None

    def hold(self, loop: Loop, unwritten: Unwritten | None = None) -> None:
        """Commit the loop's files as the user's checkout has them: many checks see only tracked files."""
        if self._held == (loop, unwritten):
            return
        tree = self.tree
        add_sources(tree, loop.github.checkout)
        _remove(tree, {*self._own, *_own_files(loop, tree)})
        self._held, self._own = None, _own_files(loop, self.repo)
        for path in self._own:
            (tree.path / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.repo.path / path, tree.path / path, follow_symlinks=False)
        written = []
        if unwritten:
            with redirect_stderr(io.StringIO()):  # its warnings come when the files are written for real
                written = render.install(replace(loop, root=tree.path), *unwritten)
        _commit(tree, {*self._own, *(real_name(tree.path, path) or path for path in written)})
        self._held, self._own = (loop, unwritten), _own_files(loop, tree)

    def prove(self, loop: Loop, *, with_checks: bool = True) -> Report:
        """Every step of the loop that it holds. A failing check does not keep the next from running."""
        steps = [self.set_up(loop)] if loop.setup else []
        sensor, measured = self.sense(loop)
        steps.append(sensor)
        batch = None
        if measured:
            controller, batch = self._choose(loop, measured)
            steps.append(controller)
        for command in loop.verify.commands:
            declined = Step("check", title(command), "skipped", "you chose not to try the checks")
            steps.append(self.check(loop, command) if with_checks else declined)
        return report(loop, self.tree, steps, measured, batch)

    def set_up(self, loop: Loop) -> Step:
        if self._setup is None:
            self._setup = self._set_up(loop)
        return self._setup

    def sense(self, loop: Loop, *, afresh: bool = False) -> tuple[Step, Measurement | None]:
        """Through the loop's own script. There is a measurement if the step passed."""
        key = msgspec.json.encode((loop.sensor, loop.scope, loop.set_point))
        if afresh or key not in self._sensed:
            self._sensed[key] = self._sense(loop)
        return self._sensed[key]

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """What commands have created is not measured, and what the sensor rewrites is undone."""
        _settle(self.tree, before := _edits(self.tree))
        yield
        _settle(self.tree, before)

    def check(self, loop: Loop, command: Command) -> Step:
        """One validation command, run once however often it is asked for."""
        key = msgspec.json.encode((command, loop.github.env))
        if key not in self._checks:
            self._checks[key] = self._check(loop, command)
        return self._checks[key]

    def _set_up(self, loop: Loop) -> Step:
        for command in loop.setup:
            if reason := _lacks_secret(command):
                return Step("setup", title(command), "skipped", reason)
        failing = " && ".join(map(title, loop.setup))

        def attempt() -> _Failure | None:
            nonlocal failing
            try:
                project_setup.run_setup(loop, self.tree)
            except project_setup.SetupError as error:
                failing = next(title(each) for each in loop.setup if each.run == error.command)
                ending, _, output = error.message.partition(f"{error.command}` ")[2].partition("\n")
                return _Failure(output, ending.startswith("ran over"))
            return None

        outcome, detail, output = self._judged("setup", "", attempt)
        _settle(self.tree, _edits(self.tree))
        return Step("setup", failing, outcome, detail, output)

    def _sense(self, loop: Loop) -> tuple[Step, Measurement | None]:
        kind = loop.sensor.kind
        if (
            reason := "it would call the agent"
            if KINDS[kind].runs == "agent"
            else self._obstacle(loop, loop.sensor.run)
        ):
            return Step("sensor", kind, "skipped", reason), None
        log.say("Measuring")
        try:
            with self.measuring(), self._as_committed(loop) as committed:
                measured = user_scripts.measure(committed, self.tree.path)
        except SetpointError as error:
            measured = Measurement.broken(f"{error.message}\nhelp: {error.help}")
        if measured.status == "broken":
            said, _, help = (measured.reason or "").partition("\nhelp: ")
            cause, detail = cause_of("", said)
            return Step("sensor", kind, cause, detail, said, help), None
        return Step("sensor", kind, "passed"), measured

    def _check(self, loop: Loop, command: Command) -> Step:
        relaxed = "`verify.relax` switches validation off" if "validation" in loop.verify.relax else ""
        if reason := relaxed or self._obstacle(loop, command):
            return Step("check", title(command), "skipped", reason)
        if not (self.tree.path / command.cwd).is_dir():
            return Step("check", title(command), "no-such-check", command.cwd)

        def attempt() -> _Failure | None:
            failed = run_check(loop, command, self.tree.path)
            return _Failure(failed.output, failed.timed_out) if failed else None

        return Step("check", title(command), *self._judged("check", command.run, attempt))

    def _judged(
        self, stage: Stage, line: str, attempt: Callable[[], _Failure | None]
    ) -> tuple[Outcome, str, str]:
        """The outcome, its detail and the output. Only a failure with no plain cause is run again."""

        before = _edits(self.tree)

        def settled() -> _Failure | None:
            if failure := attempt():
                _settle(self.tree, before)
            return failure

        if not (failure := settled()):
            return "passed", "", ""
        if failure.timed_out:
            return "slow", "", failure.output
        cause, detail = cause_of(line, failure.output)
        if cause != "fails":
            return cause, detail, failure.output
        named = next((path for path in self._own if path in failure.output), "")
        log.say("That failed. Once more without the loop's files, to see whether they are the cause.")
        with self._without_own_files():
            if bare := settled():
                return "fails", "", bare.output if named else failure.output
        # What blames none of our files may just as well have passed by luck.
        if stage == "check" and not named and not settled():
            return "flaky", "", failure.output
        return "our-files", named, failure.output

    def _choose(self, loop: Loop, measured: Measurement) -> tuple[Step, Selection | None]:
        script = loop.script_path("controller")
        try:
            with self._as_committed(loop) as committed:
                batch = first_batch(committed, self.repo, measured)
        except SetpointError as error:
            return Step("controller", script, "fails", "", error.message, error.help), None
        is_idle = not batch.targets and not is_at_set_point(loop, measured)
        return Step("controller", script, "passed", batch.reason if is_idle else ""), batch

    def _obstacle(self, loop: Loop, command: Command | None) -> str:
        """Why running it now would prove nothing."""
        if loop.setup and (outcome := self.set_up(loop).outcome) != "passed":
            return "the setup was not run" if outcome == "skipped" else "the setup failed"
        return _lacks_secret(command) if command else ""

    @contextmanager
    def _as_committed(self, loop: Loop) -> Iterator[Loop]:
        with loop_at(self.tree, "HEAD", loop.name) as committed:
            yield committed or loop

    @contextmanager
    def _without_own_files(self) -> Iterator[None]:
        tree, whole, edits = self.tree, self.tree.commit_of("HEAD"), _edits(self.tree)
        _remove(tree, self._own)
        _commit(tree, ())
        try:
            yield
        finally:
            tree.run("update-ref", "--no-deref", "HEAD", whole)
            _settle(tree, edits)


def prove(loop: Loop) -> Report:
    """For a loop whose files are written, whether or not they are committed."""
    with FirstRun(Repo(loop.root)) as run:
        run.hold(loop)
        return run.prove(loop)


def _own_files(loop: Loop, repo: Repo) -> list[str]:
    """The files of every loop in that checkout, under the names that git knows them by."""
    linked = (real_name(repo.path, path) for path in (f"{loop.skill_dir}/SKILL.md", loop.memory_path))
    skill, memory = (path or loop.config_path for path in linked)
    patterns = (*loop.own_files, literal(skill.rpartition("/")[0]), literal(memory))
    # Those that git ignores are a problem of their own, which should not hide the others.
    needed = [loop.config_path, *map(loop.script_path, ("sensor", "controller", "actuator"))]
    paths = {*covered(patterns, repo.files()), *filter(None, (real_name(repo.path, p) for p in needed))}
    return sorted(path for path in paths if (repo.path / path).is_file() or (repo.path / path).is_symlink())


def _edits(tree: Repo) -> _Edits:
    paths = (tree.path / name for name in tree.names("diff", "-z", "--name-only", "--no-renames", "HEAD"))
    plain = (path for path in paths if not path.is_symlink() and not path.is_dir())
    return {path: (path.read_bytes(), path.stat().st_mode) if path.exists() else None for path in plain}


def _settle(tree: Repo, keep: _Edits) -> None:
    """Undo all edits but these. In a run, later commands see what `setup` or a build did to tracked files."""
    project_setup.ignore_leftovers(tree)
    for path, file in keep.items():
        if file:
            write_whole(path, file[0])
            path.chmod(file[1])
        else:
            path.unlink(missing_ok=True)


def _remove(tree: Repo, paths: Collection[str]) -> None:
    if paths:
        tree.run("--literal-pathspecs", "rm", "--quiet", "--force", "--ignore-unmatch", "--", *paths)


def _commit(tree: Repo, paths: Collection[str]) -> None:
    """The index, with these files added whether or not git ignores them."""
    listed = b"".join(os.fsencode(path) + b"\0" for path in sorted(paths))
    tree.run("update-index", "--add", "--replace", "-z", "--stdin", input=listed)
    if (content := tree.text("write-tree")) != tree.tree_of("HEAD"):
        tree.run("update-ref", "--no-deref", "HEAD", tree.commit(content, "HEAD", "chore: add a loop"))


def _lacks_secret(command: Command) -> str:
    absent = [name for name in command.secrets if not os.environ.get(name)]
    return f"the secret {', '.join(absent)} is not set here" if absent else ""
