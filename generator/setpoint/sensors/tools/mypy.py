"""mypy. One file that does not parse hides every other file's errors, so such files are set aside."""

import configparser
import re
import tomllib
from contextlib import suppress
from typing import Any

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.patterns import covered
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, described, instrument, options
from setpoint.sensors.probe import Probe
from setpoint.system.process import Finished

_CONFIGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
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
        instrument=instrument(loop, _CONFIGS, *given.args),
    )


def read(probe: Probe) -> Reading:
    given, files = options(probe.loop, Linter), probe.sources(".py", ".pyi")
    probe.start()
    stubbed = {path.removesuffix("i") for path in files if path.endswith(".pyi")}  # a stub hides its module
    unmeasured = stubbed | _left_out(probe, given, files)
    while checked := [path for path in files if path not in unmeasured]:
        done, errors = _check(probe, given, checked)
        if done.code != 2:
            hits = [Hit(probe.path(e.file), max(e.line, 1), e.code or "misc", e.message) for e in errors]
            return Reading(_selected(hits, given, set(checked)), files, unmeasured)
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


def _left_out(probe: Probe, given: Linter, files: list[str]) -> set[str]:
    """What the config's `files` and `exclude` leave out. mypy ignores both for the files that it is given."""
    settings = _settings(probe, given)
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
        name = probe.word(path).removeprefix("./")
        places = [name, *(name[: slash.end()] for slash in re.finditer("/", name))]
        return path not in roots and any(p.pattern and p.search(each) for p in patterns for each in places)

    return {path for path in files if path not in inside or is_excluded(path)}


def _settings(probe: Probe, given: Linter) -> dict[str, Any]:
    """mypy's section of the first config that has one. mypy itself reports one that is malformed."""
    named = re.findall(r"--config-file[= ](\S+)", " ".join([probe.command.run, *given.args]))
    for name in named or _CONFIGS:
        with suppress(OSError, LookupError, ValueError, configparser.Error):
            text = (probe.cwd / name).read_text("utf-8")
            if name.endswith(".toml"):
                return dict(tomllib.loads(text)["tool"]["mypy"])
            parser = configparser.RawConfigParser()
            parser.read_string(text)
            return dict(parser["mypy"])
    return {}


def _check(probe: Probe, given: Linter, files: list[str]) -> tuple[Finished, list[Record]]:
    listing = probe.scratch / "files"
    listing.write_text("\n".join(map(probe.word, files)), errors="surrogateescape")
    flags = [f"--enable-error-code={code}" for code in given.select]
    flags += ["--output=json", f"--cache-dir={probe.scratch}/cache", "--soft-error-limit=-1"]
    done = probe.run(*given.args, *flags, f"@{listing}", codes=[0, 1, 2])
    if _BAD_CONFIG.search(done.err):
        raise probe.failed(done, "ignored its config, or a part of it")
    records = probe.decode_lines(done, Record)
    if done.code == 1 and not records:
        raise probe.failed(done)
    return done, [record for record in records if record.severity == "error"]


def _selected(hits: list[Hit], given: Linter, checked: set[str]) -> list[Hit]:
    for hit in hits:
        if hit.rule == "import-not-found" and hit.rule not in given.select and hit.path in checked:
            raise Broken.by_missing_import(hit)
    return [hit for hit in hits if not given.select or hit.rule in given.select]
