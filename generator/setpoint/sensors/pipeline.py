"""What every sensor shares: the scope, the checks that tell broken from clean, and the ids."""

import os
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from setpoint.errors import SetpointError
from setpoint.model.design import Texts
from setpoint.model.lock_files import manifest_of
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.sensor_kinds import options_of
from setpoint.model.sensor_options import Sample
from setpoint.sensors.adapter import Broken, Hit, NoFiles, Reading, Traits, by_place, place_of
from setpoint.sensors.finding_ids import GAP, FindingIds
from setpoint.sensors.ignore_entries import count_together
from setpoint.sensors.tool_run import ToolRun
from setpoint.sensors.tree_copy import tree_copy
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder
from setpoint.text.words import figure, some


class Adapter(Protocol):
    def traits(self, loop: Loop) -> Traits: ...

    def read(self, tool_run: ToolRun) -> Reading:
        """Raises Broken unless the reading can be believed."""


def measure(adapter: Adapter, loop: Loop, tree: Path) -> Measurement:
    tree = tree.resolve()
    measured = _measure(adapter, loop, tree)
    sample = options_of(loop.sensor).sample
    if sample and measured.is_count and measured.value == 0 and loop.only is None:
        return _confirmed(measured, sample, adapter, loop, tree)
    return measured


def _measure(adapter: Adapter, loop: Loop, tree: Path) -> Measurement:
    partial = loop.only is not None and adapter.traits(loop).per_file
    with scratch_folder() as scratch:
        tool_run = ToolRun(loop, tree, [], scratch)
        try:
            tool_run.files = _files(loop, tree, partial)
            reading = _read(adapter, tool_run, partial)
            with _checking_work_tree(tool_run):
                if not partial:
                    _require_a_measured_file(reading, tool_run)
                measured = _measurement(reading, tool_run, adapter.traits(loop).any_order)
        except SetpointError as error:
            measured = _broken(error, _tool(tool_run))
        except OSError as error:
            measured = _broken(Broken(str(error), "check the path and its permissions"), _tool(tool_run))
        return replace(measured, cost=tool_run.cost, rewrote=tool_run.rewrote)


def _files(loop: Loop, tree: Path, partial: bool) -> list[str]:
    def measurable(listed: list[str]) -> list[str]:
        paths = _among(loop.only or (), listed) if partial else listed
        return [path for path in loop.counted(paths) if _is_plain(f"{tree}/{path}")]

    repo = Repo(tree)
    with ThreadPoolExecutor(1) as meanwhile:
        new = meanwhile.submit(repo.new_files)  # for these, git has to walk every folder
        return sorted(measurable(repo.tracked_files()) + measurable(new.result()))


def _is_plain(path: str) -> bool:
    """A link's target is measured under its own name, and a submodule is another repository's."""
    try:
        return stat.S_ISREG(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def _read(adapter: Adapter, tool_run: ToolRun, partial: bool) -> Reading:
    scope = tool_run.loop.scope
    try:
        if not tool_run.files:
            key = "measure" if scope.measure else "change"
            raise NoFiles(
                f"the scope ({', '.join(scope.measure or scope.change)}) matches no file",
                f"correct `scope.{key}` or `scope.exclude` in {tool_run.loop.config_path}",
            )
        reading = adapter.read(tool_run)
        return replace(reading, unmeasured={*reading.unmeasured, *_mostly_unparsed(reading, tool_run)})
    except NoFiles:
        if partial:
            return Reading([], [])
        raise


@contextmanager
def _checking_work_tree(tool_run: ToolRun) -> Iterator[None]:
    """Git looks while the block runs. A changed tree is reported in place of the block's own error."""
    with ThreadPoolExecutor(1) as meanwhile:
        differing = meanwhile.submit(tool_run.changed_files)
        try:
            yield
        finally:
            tool_run.rewrote = _by_the_launcher(differing.result(), tool_run)
            if changed := [path for path in differing.result() if path not in tool_run.rewrote]:
                raise Broken(
                    f"the sensor changed the work tree: {some(changed)}",
                    "undo that; then make the sensor only read, or have git ignore what it writes",
                )


def _by_the_launcher(changed: Texts, tool_run: ToolRun) -> list[str]:
    """Such as the stale lock file that `uv run` rewrites. It cannot have changed what was measured."""
    beside = set(Repo(tool_run.tree).tracked_files()).difference(tool_run.files) if changed else ()
    return [path for path in changed if path in beside or manifest_of(path) or path.endswith(".lock")]


def _require_a_measured_file(reading: Reading, tool_run: ToolRun) -> None:
    if not set(reading.files).difference(reading.unmeasured):
        raise Broken(
            f"{tool_run.name} measured no file: it skipped or could not parse {some(sorted(reading.files))}",
            "check that the tool's config covers the scope, and that the files are valid",
        )


def _mostly_unparsed(reading: Reading, tool_run: ToolRun) -> list[str]:
    """The files in which the parser recovered too little to say that they hold no finding."""
    silent = set(_among(reading.unparsed, tool_run.files)).difference(hit.path for hit in reading.hits)
    lost = {path: sum(stretch.size for stretch in reading.unparsed[path]) for path in silent}
    return [path for path, size in lost.items() if 2 * size > (tool_run.tree / path).stat().st_size]


def _measurement(reading: Reading, tool_run: ToolRun, any_order: bool) -> Measurement:
    loop, value = tool_run.loop, reading.value
    wanted = set(tool_run.files if loop.only is None else _among(loop.only, tool_run.files))
    unmeasured = _among(reading.unmeasured, wanted)
    counted = {None, *wanted.difference(unmeasured)}
    hits = [hit for hit in reading.hits if hit.path in counted]
    if value is not None and not reading.hits and not loop.set_point.is_reached(value):
        hits = [Hit(None, None, GAP, f"The value is {figure(value)}; the set point is {loop.set_point}.")]
    hidden, entries = by_place(hit for hit in reading.ignored or () if hit.path in counted), None
    if loop.sensor.count_ignored:
        measured = wanted.intersection(reading.files).difference(unmeasured)
        findings, ignored, entries = count_together(hits, hidden, reading.entries, measured, tool_run.ids)
    else:
        findings = _identified_by_place(hits, tool_run.ids) if any_order else tool_run.ids.identify(hits)
        ignored = tool_run.ids.identify(hidden)
    return replace(
        Measurement.of(loop, findings, value=value, unmeasured=unmeasured, tool=_tool(tool_run)),
        ignored=None if reading.ignored is None else len(ignored),
        ignored_findings=ignored,
        ignore_entries=entries,
        partly_read={
            path: len({line for stretch in stretches for line in stretch.lines})
            for path, stretches in sorted(reading.unparsed.items())
            if path in wanted
        },
        unplaced=sorted(reading.unplaced),
    )


def _identified_by_place(hits: list[Hit], ids: FindingIds) -> list[Finding]:
    """The findings in the tool's order, with ids that do not depend on it."""
    order = sorted(range(len(hits)), key=lambda index: place_of(hits[index]))
    by_index = dict(zip(order, ids.identify(hits[index] for index in order), strict=True))
    return [by_index[index] for index in range(len(hits))]


def _confirmed(zero: Measurement, sample: Sample, adapter: Adapter, loop: Loop, tree: Path) -> Measurement:
    path, cost = os.path.normpath(sample.path), zero.cost
    try:
        if not loop.counted([path]):
            raise Broken(f"the sample {path} is out of scope", "correct `sensor.with.sample.path`")
        with tree_copy(tree, {path: sample.text.encode()}) as copy:
            trial = _measure(adapter, replace(loop, only=(path,)), copy)
        cost += trial.cost
        if trial.status == "broken":
            return replace(trial, reason=f"on the known-bad sample, {trial.reason}", cost=cost)
        if not trial.findings:
            raise Broken(
                f"the sensor found nothing, not even in the known-bad sample {path}",
                "fix the sensor's rules or config, or `sensor.with.sample` if it is out of date",
            )
    except SetpointError as error:
        return replace(_broken(error, zero.tool), cost=cost)
    return replace(zero, cost=cost)


def _among(paths: Iterable[str], allowed: Iterable[str]) -> list[str]:
    return sorted(set(paths).intersection(allowed))


def _tool(tool_run: ToolRun) -> str:
    return f"{tool_run.name} {tool_run.version}".strip()


def _broken(error: SetpointError, tool: str) -> Measurement:
    return Measurement.broken(f"{error.message}\nhelp: {error.help}", tool)
