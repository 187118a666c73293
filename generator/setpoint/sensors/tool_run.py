"""One measurement in progress: the files to read, and the means to run the tool on them."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from setpoint.model.cost import Cost
from setpoint.model.design import Command, Texts
from setpoint.model.loop import Loop
from setpoint.sensors.adapter import Broken, NoFiles
from setpoint.sensors.finding_ids import FindingIds
from setpoint.system.git import Repo
from setpoint.system.process import Finished, run_command

T = TypeVar("T")

# Launchers such as npx join their arguments into one, which Linux limits to 128 KiB.
_BATCH_BYTES = 100_000
_OUTPUT_CAP_MB = 256  # a report has some hundred bytes for each finding
_CHUNK = 1 << 16
_VERSION = re.compile(r"(?<!go)(?<![\d.])\d+\.\d+[\w.+-]*|\(devel\)")  # not the Go that built it


class ToolRun:
    def __init__(self, loop: Loop, tree: Path, files: list[str], scratch: Path) -> None:
        self.loop = loop
        self.tree = tree
        self.files = files
        """The plain files to measure, from the repository's root."""
        self.scratch = scratch
        """A folder for reports and caches, outside the tree."""
        self.view = scratch / "view" / tree.name
        """Where the tree may be mirrored with other configs."""
        self.command = loop.sensor.run or Command(loop.sensor.kind)
        self.cwd = (tree / self.command.cwd).resolve()
        self.folder = "" if self.cwd == tree else os.path.relpath(self.cwd, tree)
        """`cwd` from the repository's root."""
        self.name: str = loop.sensor.kind
        self.version = ""
        self.cost = Cost()
        self.rewrote: list[str] = []
        self.ids = FindingIds(tree)
        self.env = {"NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        self._deadline = time.monotonic() + loop.sensor.timeout_minutes * 60
        self._paths: dict[str, str] = {}
        self._before: dict[str, object] | None = None
        self._first_start = threading.Lock()

    def sources(self, *suffixes: str) -> list[str]:
        """The files with these endings. There must be one."""
        if found := [path for path in self.files if path.endswith(suffixes)]:
            return found
        raise NoFiles(
            f"the scope holds no file that {self.name} reads ({', '.join(suffixes)})",
            "correct `scope`, or choose a sensor for this language",
        )

    def in_repository(self, *suffixes: str) -> set[str]:
        """The files with these endings, in scope or not. An ignore list may cover any of them."""
        return {path for path in Repo(self.tree).files() if path.endswith(suffixes) and self.is_file(path)}

    def contents(self, path: str) -> bytes:
        # On thousands of small files, making file objects would take longer than the reading.
        descriptor = os.open(f"{self.tree}/{path}", os.O_RDONLY)
        try:
            start = os.read(descriptor, _CHUNK)
            if len(start) < _CHUNK:  # a plain file gives less only at its end
                return start
            return b"".join([start, *iter(lambda: os.read(descriptor, _CHUNK), b"")])
        finally:
            os.close(descriptor)

    def path(self, reported: str) -> str:
        """A path that the tool printed, from the repository's root."""
        if reported not in self._paths:
            whole, root = os.path.normpath(os.path.join(self.cwd, reported)), f"{self.tree}/"  # noqa: PTH118
            self._paths[reported] = whole.removeprefix(root)
        return self._paths[reported]

    def is_file(self, path: str) -> bool:
        return not path.startswith(("/", "../")) and os.path.isfile(f"{self.tree}/{path}")  # noqa: PTH113 - never raises

    def word(self, path: str) -> str:
        """A path as an argument for the tool, which cannot be mistaken for a flag."""
        if path.startswith("/"):
            return path
        return "./" + (path if self.cwd == self.tree else os.path.relpath(self.tree / path, self.cwd))

    def batches(self, paths: Sequence[str], most: int = _BATCH_BYTES) -> Iterator[list[str]]:
        """The paths as arguments, in groups that fit a command line."""
        batch: list[str] = []
        size = 0
        for word in map(self.word, paths):
            if size > most:
                yield batch
                batch, size = [], 0
            batch.append(word)
            size += len(os.fsencode(word)) + 3
        if batch:
            yield batch

    def start(self, program: str = "") -> None:
        """Check that the tool starts, and note its version. `program` is the default for `sensor.run`."""
        self.command = self.loop.sensor.run or Command(program or self.name)
        done = self.run("--version")
        if done.code or not (version := _VERSION.search(done.out)):
            help = (
                f"install it in `setup`; `sensor.run` must start {self.name} and no more, with no subcommand"
            )
            raise Broken(f"`{self.command.run} --version` gave no version:\n{done.tail(8)}", help)
        self.version = version[0]

    def run(
        self,
        *args: str,
        codes: Sequence[int] | None = None,
        program: str = "",
        in_view: bool = False,
    ) -> Finished:
        """Run the tool or another `program`, in the tree or in its view. Only `codes` are no failure."""
        with self._first_start:
            if self._before is None:
                self._before = self._state()
        command = msgspec.structs.replace(self.command, run=program or self.command.run)
        if not self.cwd.is_dir():
            raise Broken(f"the folder {command.cwd} does not exist", "correct `sensor.run.cwd`")
        done = run_command(
            command, self.loop, self.view if in_view else self.tree, self.seconds_left / 60,
            args=args, env=self.env, cap_mb=_OUTPUT_CAP_MB, writable=(self.scratch,),
        )  # fmt: skip
        if done.timed_out:
            raise self.out_of_time()
        if done.too_much_output:
            raise Broken(
                f"the {self.name} sensor {done.too_much_output}",
                "make it print only its findings, select fewer rules, or narrow `scope.measure`",
            )
        if done.code in (126, 127) and done.code not in (codes or ()):
            help = "install it in `setup`, or say in `sensor.run` how to start it"
            if self.tree != self.loop.root.resolve() and not self.loop.setup:
                help = f"this ran in a fresh checkout, which has no .venv or node_modules; {help}"
            said = re.sub(r"(?m)^setpoint: line \d+: ", "", done.tail(8))
            raise Broken(f"the {self.name} sensor could not start: {said}", help)
        if codes is not None and done.code not in codes:
            raise self.failed(done)
        return done

    def decode(self, done: Finished, shape: type[T], report: Path | None = None) -> T:
        """The JSON that the tool printed, or wrote to `report`. That is removed, lest it be read twice."""
        try:
            data = report.read_bytes() if report else done.stdout
            if report:
                report.unlink()
            return msgspec.json.decode(data, type=shape)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            raise self.failed(done, "gave no report that can be read") from None

    def decode_lines(self, done: Finished, shape: type[T]) -> list[T]:
        """The JSON objects that the tool printed, one a line, among whatever else it said."""
        lines = [line for line in done.stdout.split(b"\n") if line.startswith(b"{")]
        return [self.decode(Finished(done.code, line, done.stderr), shape) for line in lines]

    def failed(self, done: Finished, what: str = "", help: str = "") -> Broken:
        said = Finished(done.code, b"" if done.stderr.strip() else done.stdout, done.stderr).tail(15)
        return Broken(
            f"{self.name} {what or f'failed with exit code {done.code}'}" + (f":\n{said}" if said else ""),
            help or "fix what it reports, in the tool's config or under `sensor` in loop.yml",
        )

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def out_of_time(self) -> Broken:
        return Broken(
            f"{self.name} timed out after {self.loop.sensor.timeout_minutes:g} minutes",
            "raise `sensor.timeout_minutes`, or narrow `scope.measure`",
        )

    def changed_files(self) -> Texts:
        """What differs in the work tree since the first program started."""
        if self._before is None:
            return ()
        before, after = self._before, self._state()
        return tuple(sorted(path for path in before | after if before.get(path) != after.get(path)))

    def _state(self) -> dict[str, object]:
        # Git vouches for the clean files, so only the others need a closer look.
        flags = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
        state: dict[str, object] = {}
        for entry in Repo(self.tree).names("status", *flags):
            try:
                stat = (self.tree / entry[3:]).lstat()
                state[entry[3:]] = (entry[:2], stat.st_mode, stat.st_size, stat.st_mtime_ns)
            except OSError:
                state[entry[3:]] = entry[:2]
        return state


def side_by_side(work: Callable[[int, list[str]], T], batches: Iterable[list[str]]) -> Iterator[T]:
    """The result for each batch, in order. `work` also gets the batch's number. Two run at a time."""
    pool = ThreadPoolExecutor(2)
    try:
        yield from pool.map(work, count(), batches)
    finally:
        pool.shutdown(cancel_futures=True)
