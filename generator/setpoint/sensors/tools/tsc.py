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
from setpoint.sensors.tool_run import Probe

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


def read(probe: Probe) -> Reading:
    given, files = options(probe.loop, Tsc), probe.sources(*TYPESCRIPT, *JAVASCRIPT)
    probe.start()
    errors: dict[str, Hit] = {}  # by their whole line, since projects may share files
    compiled: set[str] = set()
    for index, project in enumerate(given.project):
        flags = [*given.args, "--project", project, "--noEmit", "--pretty", "false", "--incremental"]
        flags += ["--tsBuildInfoFile", f"{probe.scratch}/{index}.tsbuildinfo"]
        # This pass reports just the errors that would keep the next one from checking types.
        listing = probe.run(*flags, "--listFilesOnly")
        if listing.code:
            said = "\n".join(match[0] for match in list(_ERROR.finditer(listing.out))[:5]) or listing.tail(8)
            raise Broken(f"tsc stopped before it checked types:\n{said}", f"mend that, or {project}")
        compiled.update(map(probe.path, listing.out.splitlines()))
        errors |= _check(probe, flags, given)
    if not compiled.intersection(files):
        raise Broken(
            f"tsc checks no file of the scope with {', '.join(given.project)}",
            "list the tsconfig files that include them in `sensor.with.project`; references are not followed",
        )
    meant = [path for path in files if path in compiled or path.endswith(TYPESCRIPT)]
    hits = [hit for hit in errors.values() if not given.select or hit.rule in _codes(given)]
    return Reading(hits, meant, set(meant) - compiled)


def _check(probe: Probe, flags: list[str], given: Tsc) -> dict[str, Hit]:
    done = probe.run(*flags, codes=[0, 1, 2])
    errors = {}
    for match in _ERROR.finditer(done.out):
        path, line, code, message = match.groups()
        if not path:
            raise probe.failed(done, "could not load the project")
        errors[match[0]] = hit = Hit(probe.path(path), int(line), code, message.strip())
        if _MISSING_PACKAGE.match(message) and code not in _codes(given):
            raise Broken.by_missing_import(hit)
    if done.code and not errors:
        raise probe.failed(done)
    return errors


def _codes(given: Tsc) -> list[str]:
    return ["TS" + code.upper().removeprefix("TS") for code in given.select]
