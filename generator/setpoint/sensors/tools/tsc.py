"""The TypeScript compiler. A syntax or config error hides every type error, and exits as they do."""

import re

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Tsc
from setpoint.sensors.adapter import (
    JAVASCRIPT,
    TYPESCRIPT,
    Broken,
    Hit,
    Reading,
    Traits,
    described,
    instrument,
    options,
)
from setpoint.sensors.tool_run import ToolRun

_ERROR = re.compile(r"(?m)^(?:(\S.*?)\((\d+),\d+\): )?error (TS\d+): (.*)")
_MISSING_PACKAGE = re.compile(r"Cannot find module '[^.]")


def traits(loop: Loop) -> Traits:
    given = options(loop, Tsc)
    return Traits(
        describe=described("tsc", given.select),
        tradeoff="The compiler's own verdict on types, but it checks the whole project each time, needs its "
        "packages installed, and one syntax error stops it.",
        instrument=instrument(loop, ("tsconfig*.json", "jsconfig.json"), *given.project, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Tsc), tool_run.sources(*TYPESCRIPT, *JAVASCRIPT)
    tool_run.start()
    errors: dict[str, Hit] = {}  # by their whole line, since projects may share files
    compiled: set[str] = set()
    for index, project in enumerate(given.project):
        flags = [*given.args, "--project", project, "--noEmit", "--pretty", "false", "--incremental"]
        flags += ["--tsBuildInfoFile", f"{tool_run.scratch}/{index}.tsbuildinfo"]
        # This pass reports just the errors that would keep the next one from checking types.
        listing = tool_run.run(*flags, "--listFilesOnly")
        if listing.code:
            said = "\n".join(match[0] for match in list(_ERROR.finditer(listing.out))[:5]) or listing.tail(8)
            raise Broken(f"tsc stopped before it checked types:\n{said}", f"fix that, or {project}")
        compiled.update(map(tool_run.path, listing.out.splitlines()))
        errors |= _check(tool_run, flags, given)
    if not compiled.intersection(files):
        raise Broken(
            f"tsc checks no file of the scope with {', '.join(given.project)}",
            "list the tsconfig files that include them in `sensor.with.project`; references are not followed",
        )
    meant = [path for path in files if path in compiled or path.endswith(TYPESCRIPT)]
    hits = [hit for hit in errors.values() if not given.select or hit.rule in _codes(given)]
    return Reading(hits, meant, set(meant) - compiled)


def _check(tool_run: ToolRun, flags: list[str], given: Tsc) -> dict[str, Hit]:
    done = tool_run.run(*flags, codes=[0, 1, 2])
    errors = {}
    for match in _ERROR.finditer(done.out):
        path, line, code, message = match.groups()
        if not path:
            raise tool_run.failed(done, "could not load the project")
        errors[match[0]] = hit = Hit(tool_run.path(path), int(line), code, message.strip())
        if _MISSING_PACKAGE.match(message) and code not in _codes(given):
            raise Broken.by_missing_import(hit)
    if done.code and not errors:
        raise tool_run.failed(done)
    return errors


def _codes(given: Tsc) -> list[str]:
    return ["TS" + code.upper().removeprefix("TS") for code in given.select]
