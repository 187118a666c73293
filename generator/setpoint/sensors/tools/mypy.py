"""mypy. One file that does not parse hides every other file's errors, so such files are set aside."""

import re

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, described, instrument, options, revealed
from setpoint.sensors.tool_run import Probe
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


def read(probe: Probe) -> Reading:
    given, files = options(probe.loop, Linter), probe.sources(".py", ".pyi")
    probe.start()
    stubbed = {path.removesuffix("i") for path in files if path.endswith(".pyi")}  # a stub hides its module
    named = re.findall(r"""--config-file[= ]["']?([^\s"']+)""", " ".join([probe.command.run, *given.args]))
    config = mypy_config.find(probe.cwd, probe.tree, named[-1:])
    unmeasured = stubbed | _left_out(probe, config.settings, files)
    while checked := [path for path in files if path not in unmeasured]:
        done, errors = _check(probe, given, checked)
        if done.code != 2:
            _require_imports(hits := _hits(probe, errors), given, set(checked))
            ignored = _ignored(probe, given, config, checked, hits)
            return Reading(_selected(hits, given), files, unmeasured, ignored=ignored)
        unreadable = {e.file for e in errors if e.code == "syntax"}
        unreadable.update(map("".join, _UNDECODABLE.findall(done.out + done.err)))
        if not (more := set(map(probe.path, unreadable)).intersection(checked)):
            said = "".join(f"\n{e.file}:{max(e.line, 1)}: {e.message}" for e in errors[:5])
            raise Broken(
                f"mypy stopped before it checked types:{said or chr(10) + done.tail(8)}",
                "mend that, or list files that mypy cannot take in `scope.exclude`",
            )
        unmeasured |= more
    return Reading([], files, unmeasured)


def _ignored(
    probe: Probe, given: Linter, config: mypy_config.Config, files: list[str], hits: list[Hit]
) -> list[Hit] | None:
    """What the config's sections for modules hide. The second run has the first one's cache."""
    if (text := config.stricter([f"{probe.tree.name}/{path}" for path in files])) is None:
        return []
    (stricter := probe.scratch / "stricter.ini").write_text(text, "utf-8")
    try:
        done, errors = _check(probe, given, files, f"--config-file={stricter}")
    except Broken:
        return None  # the value stands without it
    return None if done.code == 2 else _selected(revealed(_hits(probe, errors), hits), given)


def _left_out(probe: Probe, settings: mypy_config.Settings, files: list[str]) -> set[str]:
    """What the config's `files` and `exclude` leave out. mypy ignores both for the files that it is given."""
    listed, exclude = settings.get("files", []), settings.get("exclude", [])
    entries = listed.split(",") if isinstance(listed, str) else listed
    roots = [
        probe.path(each.strip().replace("$MYPY_CONFIG_FILE_DIR", ".")) for each in entries if each.strip()
    ]
    # A scope that lies wholly outside `files` was chosen in order to go beyond them.
    inside = covered(["." if root == str(probe.tree) else f"/{root}" for root in roots], files) or files
    try:
        patterns = [re.compile(each.strip()) for each in ([exclude] if isinstance(exclude, str) else exclude)]
    except re.error as error:
        raise Broken(f"mypy's `exclude` is no regular expression: {error}", "mend mypy's config") from None

    def is_excluded(path: str) -> bool:
        start_clock(f"the name {path}, as mypy's `exclude`")
        name = probe.word(path).removeprefix("./")
        places = [name, *(name[: slash.end()] for slash in re.finditer("/", name))]
        return path not in roots and any(p.pattern and p.search(each) for p in patterns for each in places)

    with pattern_time_limit("|".join(each.pattern for each in patterns)) as start_clock:
        return {path for path in files if path not in inside or is_excluded(path)}


def _check(probe: Probe, given: Linter, files: list[str], *more: str) -> tuple[Finished, list[Record]]:
    listing = probe.scratch / "files"
    listing.write_text("\n".join(map(probe.word, files)), errors="surrogateescape")
    flags = [f"--enable-error-code={code}" for code in given.select]
    flags += ["--output=json", f"--cache-dir={probe.scratch}/cache", "--soft-error-limit=-1"]
    done = probe.run(*given.args, *flags, *more, f"@{listing}", codes=[0, 1, 2])
    if _BAD_CONFIG.search(done.err):
        raise probe.failed(done, "ignored its config, or a part of it")
    records = probe.decode_lines(done, Record)
    if done.code == 1 and not records:
        raise probe.failed(done)
    return done, [record for record in records if record.severity == "error"]


def _hits(probe: Probe, errors: list[Record]) -> list[Hit]:
    return [Hit(probe.path(e.file), max(e.line, 1), e.code or "misc", e.message) for e in errors]


def _require_imports(hits: list[Hit], given: Linter, checked: set[str]) -> None:
    for hit in hits:
        if hit.rule == "import-not-found" and hit.rule not in given.select and hit.path in checked:
            raise Broken.by_missing_import(hit)


def _selected(hits: list[Hit], given: Linter) -> list[Hit]:
    return [hit for hit in hits if not given.select or hit.rule in given.select]
