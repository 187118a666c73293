"""Ruff. It exits 0 with only a warning for much that it could not do, so its warnings are read too."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from setpoint.model.design import Texts
from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Ruff
from setpoint.sensors.adapter import (
    Broken,
    Entry,
    Hit,
    Reading,
    Traits,
    described,
    if_possible,
    instrument,
    options,
    revealed,
)
from setpoint.sensors.tool_run import ToolRun, side_by_side
from setpoint.sensors.tools import ruff_config
from setpoint.sensors.tree_copy import write_view
from setpoint.system.process import Finished

_SUFFIXES = (".py", ".pyi", ".ipynb")
_BATCHES = 8  # if there are files enough, so that there is a report to read while ruff still runs
_LEAST_BATCH_BYTES, _MOST_BATCH_BYTES = 2000, 25_000
_CHUNK = 1 << 18
_UNREADABLE = ("invalid-syntax", "E902", "E999")
_NAMED_CONFIG = re.compile(r"""(?:^|(?<=--config[= ]))(["']?)([^\s="']+\.toml)\1""")


class Location(msgspec.Struct, gc=False):
    row: int


class Diagnostic(msgspec.Struct, gc=False):
    filename: str
    code: str | None
    message: str
    location: Location | None = None
    cell: int | None = None


def traits(loop: Loop) -> Traits:
    given = options(loop, Ruff)
    return Traits(
        describe=described("ruff", given.select),
        tradeoff="Fast and exact about syntax, with the project's own config, but it knows no types, "
        "and a new version of ruff can change the count.",
        per_file=True,
        instrument=instrument(loop, ruff_config.NAMES, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given = options(tool_run.loop, Ruff)
    tool_run.start()
    flags = ["check", *given.args, "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude"]
    flags += [f"--select={','.join(given.select)}"] * bool(given.select)
    flags += [f"--ignore={','.join(given.ignore)}"] * bool(given.ignore)
    accepted = _accepted(tool_run, flags)
    flags += ["--ignore-noqa"] * tool_run.loop.sensor.count_suppressed
    files = sorted({*accepted, *(path for path in tool_run.files if path.endswith(_SUFFIXES))})
    unmeasured = set(files or tool_run.sources(*_SUFFIXES)).difference(accepted)
    hits = []
    for batch in _lint(tool_run, flags, accepted, unmeasured):
        tool_run.ids.prepare(batch)
        hits += batch
    select = () if "select" in " ".join([tool_run.command.run, *given.args]) else given.select
    configs = ruff_config.configs(tool_run.tree, accepted, _named(tool_run, flags).values())
    with if_possible(tool_run.loop):
        ignored = _ignored(tool_run, flags, configs, accepted, hits, select)
        return Reading(hits, files, unmeasured, ignored=ignored, entries=list(_entries(tool_run, configs)))
    return Reading(hits, files, unmeasured)


def _lint(
    tool_run: ToolRun, flags: list[str], paths: list[str], unmeasured: set[str], program: str = ""
) -> Iterator[list[Hit]]:
    """The hits of each batch. Adds the files that ruff cannot read to `unmeasured`."""
    for done, report in _checked(tool_run, flags, paths, program):
        hits, reported, path = [], None, ""
        for found in chain.from_iterable(_diagnostics(tool_run, done, report, unmeasured)):
            if found.filename != reported:
                reported, path = found.filename, tool_run.path(found.filename)
            if not found.code or found.code in _UNREADABLE or not found.location:
                unmeasured.add(path)
            elif found.cell:  # rows count from the cell's start, so they are not lines of the file
                where = f"cell {found.cell}, line {found.location.row}"
                hits.append(Hit(path, None, found.code, f"{where}: {found.message}"))
            else:
                hits.append(Hit(path, found.location.row, sys.intern(found.code), sys.intern(found.message)))
        yield hits


def _named(tool_run: ToolRun, flags: Sequence[str]) -> dict[str, Path]:
    """The configs on the command line, by how they are written there."""
    return {
        match[2]: Path(os.path.normpath(tool_run.cwd / match[2]))
        for words in (tool_run.command.run, *flags)
        for match in _NAMED_CONFIG.finditer(words)
    }


def _entries(tool_run: ToolRun, configs: list[ruff_config.Config]) -> Iterator[Entry]:
    if not tool_run.loop.sensor.count_ignored:
        return
    given, paths = options(tool_run.loop, Ruff), tool_run.in_repository(*_SUFFIXES)
    has_own_rules = re.search("select|ignore", " ".join([tool_run.command.run, *given.args]))

    def is_counted(rule: str) -> bool:
        is_selected = any(ruff_config.selects(each, rule) for each in given.select or ["ALL"])
        is_dropped = given.ignore and ruff_config.overlap([rule], given.ignore)
        return is_selected and not has_own_rules and not is_dropped

    for config in (each for each in configs if each.path.is_relative_to(tool_run.tree)):
        name = tool_run.path(str(config.path))
        folder = tool_run.folder if _named(tool_run, given.args) else name.rpartition("/")[0]
        for entry in ruff_config.entries(config, name, folder, paths):
            yield entry._replace(is_counted=is_counted(entry.setting))


def _ignored(
    tool_run: ToolRun,
    flags: list[str],
    configs: list[ruff_config.Config],
    paths: list[str],
    hits: list[Hit],
    select: Texts,
) -> list[Hit]:
    """What per-file ignores hide. Only the files that they may apply to are checked again."""
    tree, view, named = tool_run.tree, tool_run.view, _named(tool_run, flags)
    hiding = {config.path: set(ruff_config.may_hide(config, paths, select)) for config in configs}
    if not (suspects := set[str]().union(*hiding.values())):
        return []
    if outside := [path for path, files in hiding.items() if files and not path.is_relative_to(tree)]:
        raise Broken(f"the per-file ignores of {outside[0]} lie outside the repository", "move them into it")
    write_view(tree, ruff_config.without_ignores(tree, configs, view), view)

    def copy(match: re.Match[str]) -> str:
        path = named[match[2]]
        return str(view / path.relative_to(tree) if path.is_relative_to(tree) else path)

    program = _NAMED_CONFIG.sub(lambda match: shlex.quote(copy(match)), tool_run.command.run)
    flags = [_NAMED_CONFIG.sub(copy, flag) for flag in flags]
    linked = [f"{view}/{path}" for path in sorted(suspects)]
    every = [hit for batch in _lint(tool_run, flags, linked, set(), program) for hit in batch]
    every = [replace(hit, path=(hit.path or "").removeprefix(f"{view}/")) for hit in every]
    return revealed(every, (hit for hit in hits if hit.path in suspects))


def _accepted(tool_run: ToolRun, flags: list[str]) -> list[str]:
    """The files that ruff's config lets it check. Naming them overrides .gitignore, but not `exclude`."""
    usual = [path for path in tool_run.files if path.endswith(_SUFFIXES)]
    # Only a walk finds the other names that the config includes.
    groups = [*[["."]] * (len(usual) < len(tool_run.files)), *tool_run.batches(usual)]

    def listed(number: int, group: list[str]) -> str:
        listing = tool_run.scratch / f"files-{number}"
        tool_run.run(*flags, "--show-files", f"--output-file={listing}", *group, codes=[0])
        return listing.read_text("utf-8", "replace")

    found = {tool_run.path(name) for text in side_by_side(listed, groups) for name in text.split("\n")}
    return [path for path in tool_run.files if path in found and not path.endswith((".toml", ".md"))]


def _checked(
    tool_run: ToolRun, flags: list[str], paths: list[str], program: str
) -> Iterator[tuple[Finished, Path]]:
    """Ruff writes its report on one core, as we read it on one, so further batches run meanwhile."""

    def check(number: int, batch: list[str]) -> tuple[Finished, Path]:
        report = tool_run.scratch / f"ruff-{number}.jsonl"
        # The edits of its fixes would be a fifth of the report.
        output = ["--unfixable=ALL", "--output-format=json-lines", f"--output-file={report}"]
        return tool_run.run(*flags, *batch, *output, codes=[0, 1], program=program), report

    share = sum(len(tool_run.word(path)) + 3 for path in paths) // _BATCHES
    size = min(max(share, _LEAST_BATCH_BYTES), _MOST_BATCH_BYTES)
    return side_by_side(check, tool_run.batches(paths, size))


def _diagnostics(
    tool_run: ToolRun, done: Finished, report: Path, unmeasured: set[str]
) -> Iterator[list[Diagnostic]]:
    """The report can run to hundreds of megabytes, so it is read some lines at a time."""
    if not report.is_file() or (done.code and not report.stat().st_size):
        raise tool_run.failed(done, "wrote no report")
    if "has no effect because preview is not enabled" in done.err:
        raise tool_run.failed(done, "left out a rule", "add `args: [--preview]` under `sensor.with`")
    unmeasured.update(map(tool_run.path, re.findall(r"Failed to lint (.+?): ", done.err)))
    decoder = msgspec.json.Decoder(Diagnostic)
    with report.open("rb") as file:
        try:
            while lines := file.read(_CHUNK) + file.readline():
                yield decoder.decode_lines(lines)
        except msgspec.DecodeError as error:
            raise tool_run.failed(done, f"wrote a report that cannot be read ({error})") from None
    report.unlink()
