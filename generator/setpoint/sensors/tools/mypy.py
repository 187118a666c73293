"""mypy. One file that does not parse hides every other file's errors, so such files are set aside."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_options import Linter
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
from setpoint.sensors.tool_run import ToolRun
from setpoint.sensors.tools import mypy_config
from setpoint.system.process import Finished
from setpoint.system.time_limit import pattern_time_limit

_BAD_CONFIG = re.compile(r"(?m)^\S+\.(ini|cfg|toml): ")
_UNDECODABLE = re.compile(r"(?m)^(.+): error: Cannot decode file|can't decode file '(.+?)'")


class Record(msgspec.Struct):
    file: str
    line: int
    message: str
    severity: str
    code: str | None = None


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("mypy", given.select),
        tradeoff="Sees types across files, but needs the project's dependencies installed, and by default "
        "does not look inside functions that have no annotations.",
        instrument=instrument(loop, mypy_config.NAMES, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Linter), tool_run.sources(".py", ".pyi")
    tool_run.start()
    stubbed = {path.removesuffix("i") for path in files if path.endswith(".pyi")}  # a stub hides its module
    named = re.findall(r"""--config-file[= ]["']?([^\s"']+)""", " ".join([tool_run.command.run, *given.args]))
    config = mypy_config.find(tool_run.cwd, tool_run.tree, named[-1:])
    unmeasured = stubbed | _left_out(tool_run, config.settings, files)
    while checked := [path for path in files if path not in unmeasured]:
        done, errors = _check(tool_run, given, checked)
        if done.code != 2:
            _require_imports(hits := _hits(tool_run, errors), given, set(checked))
            reading = Reading(_selected(hits, given), files, unmeasured)
            with if_possible(tool_run.loop):
                hidden = _hidden(tool_run, given, config, checked, hits)
                entries = list(_entries(tool_run, given, config, hidden))
                return replace(reading, ignored=_selected(hidden, given), entries=entries)
            return reading
        unreadable = {e.file for e in errors if e.code == "syntax"}
        unreadable.update(map("".join, _UNDECODABLE.findall(done.out + done.err)))
        if not (more := set(map(tool_run.path, unreadable)).intersection(checked)):
            said = "".join(f"\n{e.file}:{max(e.line, 1)}: {e.message}" for e in errors[:5])
            raise Broken(
                f"mypy stopped before it checked types:{said or chr(10) + done.tail(8)}",
                "fix that, or list files that mypy cannot take in `scope.exclude`",
            )
        unmeasured |= more
    return Reading([], files, unmeasured)


def _hidden(
    tool_run: ToolRun, given: Linter, config: mypy_config.Config, files: list[str], hits: list[Hit]
) -> list[Hit]:
    """What the config's sections for modules hide, of any rule. The second run has the first one's cache."""
    if (text := config.stricter([f"{tool_run.tree.name}/{path}" for path in files])) is None:
        return []
    (stricter := tool_run.scratch / "stricter.ini").write_text(text, "utf-8")
    done, errors = _check(tool_run, given, files, f"--config-file={stricter}")
    if done.code == 2:
        raise tool_run.failed(done, "stopped once its sections for modules hid nothing")
    hidden = revealed(_hits(tool_run, errors), hits)
    if tool_run.loop.sensor.count_ignored:
        _require_imports(hidden, given, set(files))
    return hidden


def _entries(
    tool_run: ToolRun, given: Linter, config: mypy_config.Config, hidden: list[Hit]
) -> Iterator[Entry]:
    if not tool_run.loop.sensor.count_ignored:
        return
    others = {(hit.path, hit.rule) for hit in hidden if given.select and hit.rule not in given.select}
    for entry in config.entries(tool_run.path(str(config.path)), tool_run.in_repository(".py", ".pyi")):
        yield entry._replace(is_counted=not any(p in entry.files and entry.hides(rule) for p, rule in others))


def _left_out(tool_run: ToolRun, settings: mypy_config.Settings, files: list[str]) -> set[str]:
    """What the config's `files` and `exclude` leave out. mypy ignores both for the files that it is given."""
    listed, exclude = settings.get("files", []), settings.get("exclude", [])
    entries = listed.split(",") if isinstance(listed, str) else listed
    roots = [
        tool_run.path(each.strip().replace("$MYPY_CONFIG_FILE_DIR", ".")) for each in entries if each.strip()
    ]
    # A scope that lies wholly outside `files` was chosen in order to go beyond them.
    inside = covered(["." if root == str(tool_run.tree) else f"/{root}" for root in roots], files) or files
    try:
        patterns = [re.compile(each.strip()) for each in ([exclude] if isinstance(exclude, str) else exclude)]
    except re.error as error:
        raise Broken(f"mypy's `exclude` is no regular expression: {error}", "fix mypy's config") from None

    def is_excluded(path: str) -> bool:
        start_clock(f"the name {path}, as mypy's `exclude`")
        name = tool_run.word(path).removeprefix("./")
        places = [name, *(name[: slash.end()] for slash in re.finditer("/", name))]
        return path not in roots and any(p.pattern and p.search(each) for p in patterns for each in places)

    with pattern_time_limit("|".join(each.pattern for each in patterns)) as start_clock:
        return {path for path in files if path not in inside or is_excluded(path)}


def _check(tool_run: ToolRun, given: Linter, files: list[str], *more: str) -> tuple[Finished, list[Record]]:
    listing = tool_run.scratch / "files"
    listing.write_text("\n".join(map(tool_run.word, files)), errors="surrogateescape")
    flags = [f"--enable-error-code={code}" for code in given.select]
    flags += ["--output=json", f"--cache-dir={tool_run.scratch}/cache", "--soft-error-limit=-1"]
    done = tool_run.run(*given.args, *flags, *more, f"@{listing}", codes=[0, 1, 2])
    if _BAD_CONFIG.search(done.err):
        raise tool_run.failed(done, "ignored its config, or a part of it")
    records = tool_run.decode_lines(done, Record)
    if done.code == 1 and not records:
        raise tool_run.failed(done)
    return done, [record for record in records if record.severity == "error"]


def _hits(tool_run: ToolRun, errors: list[Record]) -> list[Hit]:
    return [Hit(tool_run.path(e.file), max(e.line, 1), e.code or "misc", e.message) for e in errors]


def _require_imports(hits: list[Hit], given: Linter, checked: set[str]) -> None:
    for hit in hits:
        if hit.rule == "import-not-found" and hit.rule not in given.select and hit.path in checked:
            raise Broken.by_missing_import(hit)


def _selected(hits: list[Hit], given: Linter) -> list[Hit]:
    return [hit for hit in hits if not given.select or hit.rule in given.select]
