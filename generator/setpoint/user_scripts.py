"""Call a loop's three scripts. Every command and the workflow go through here, so an edit takes effect."""

import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from setpoint.errors import OutsideError, SetpointError, UsageError
from setpoint.model.cost import Cost
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.reply import Reply
from setpoint.model.sensor_noise import median_of
from setpoint.system.process import secret_values
from setpoint.text.redact import redact

T = TypeVar("T")

TAKEN: ContextVar[list[Measurement]] = ContextVar("taken")
"""The measurements that the running sensor script has asked for, whatever it makes of them."""


class ScriptError(OutsideError):
    pass


def measure(loop: Loop, tree: Path) -> Measurement:
    """The median of `sensor.repeats` calls. A sensor script that raises gives a broken measurement."""
    return median_of(loop, lambda: _measure_once(loop, tree))


def _measure_once(loop: Loop, tree: Path) -> Measurement:
    taken: list[Measurement] = []
    token = TAKEN.set(taken)
    try:
        measured = _call(loop, "sensor", "measure", Measurement, tree)
    except ScriptError as error:
        measured = Measurement.broken(error.message)
    finally:
        TAKEN.reset(token)
    paid = sum((each.cost for each in taken), Cost())
    cost = max(paid, measured.cost, key=lambda each: (each.usd or 0, each.input_tokens + each.output_tokens))
    if measured.status == "broken":
        reason = redact(measured.reason or "no reason given", secret_values(loop))
        return replace(measured, reason=reason, cost=cost)
    # The script may have filtered the findings.
    value = len(measured.findings) if measured.is_count or measured.value is None else measured.value
    is_count = measured.is_count or measured.value is None
    measured = replace(measured, value=value, gap=loop.set_point.gap(value), is_count=is_count, cost=cost)
    return measured if taken == [measured] else _with_omissions(measured, taken)


def _with_omissions(measured: Measurement, taken: list[Measurement]) -> Measurement:
    """A script that builds its result anew, with `Measurement.of`, drops what the sensor left out."""
    if measured.ignored is None and any(each.ignored is not None for each in taken):
        ignored = {finding.id: finding for each in taken for finding in each.ignored_findings}
        measured = replace(measured, ignored=len(ignored), ignored_findings=list(ignored.values()))
    if measured.ignore_entries is None and any(each.ignore_entries is not None for each in taken):
        measured = replace(measured, ignore_entries=[e for each in taken for e in each.ignore_entries or ()])
    # Only a script that has kept `tool` can be taken to mean an empty `unmeasured`.
    skipped = set() if measured.tool else {path for each in taken for path in each.unmeasured}
    skipped.difference_update(finding.path for finding in measured.findings)
    return replace(
        measured,
        unmeasured=measured.unmeasured or sorted(skipped),
        partly_read=measured.partly_read or {p: n for each in taken for p, n in each.partly_read.items()},
        unplaced=measured.unplaced or [place for each in taken for place in each.unplaced],
    )


def choose(loop: Loop, measurement: Measurement, history: History) -> Selection:
    return _call(loop, "controller", "choose", Selection, measurement, history)


def act(loop: Loop, tree: Path, prompt: str, selection: Selection) -> Reply:
    return _call(loop, "actuator", "act", Reply, tree, prompt, selection)


def _call(loop: Loop, part: str, function: str, returns: type[T], *args: object) -> T:
    name = loop.script_path(part)
    path = loop.root / name
    if not path.is_file():
        raise UsageError(
            f"{name} is missing", f"restore it, or get a new one with `setpoint render {loop.name}`"
        )
    try:
        with _module(path) as module:
            result = getattr(module, function)(loop, *args)
    except SetpointError:
        raise
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code may raise anything
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        place = f"{name}:{lines[-1]}" if lines else name
        raise ScriptError(
            f"{place}: {type(error).__name__}: {error}", f"fix `{function}` in {name}"
        ) from None
    if not isinstance(result, returns):
        got = type(result).__name__
        raise ScriptError(f"{name}: {function} returned {got}", f"return a {returns.__name__} from it")
    return result


@contextmanager
def _module(path: Path) -> Iterator[types.ModuleType]:
    """The script as if it were run alone, but leaving no bytecode and keeping its prints off our JSON."""
    module = types.ModuleType(f"setpoint_{path.stem}_script")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))
    wrote, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), str(path), "exec"), module.__dict__)
            yield module
    finally:
        sys.dont_write_bytecode = wrote
        sys.path.remove(str(path.parent))
