"""Call a loop's three scripts. Every command and the workflow go through here, so an edit takes effect."""

import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from setpoint.errors import OutsideError, SetpointError, UsageError
from setpoint.model.history import History
from setpoint.model.loop import Loop
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.reply import Reply
from setpoint.system.process import secret_values
from setpoint.text.redact import redact

T = TypeVar("T")


class ScriptError(OutsideError):
    pass


def measure(loop: Loop, tree: Path) -> Measurement:
    """A sensor script that raises gives a broken measurement."""
    try:
        measured = _call(loop, "sensor", "measure", Measurement, tree)
    except ScriptError as error:
        return Measurement.broken(error.message)
    if measured.status == "broken":
        return replace(measured, reason=redact(measured.reason or "no reason given", secret_values(loop)))
    # The script may have filtered the findings.
    value = None if measured.is_count else measured.value
    return Measurement.of(
        loop, measured.findings, value=value, unmeasured=measured.unmeasured, tool=measured.tool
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
            f"{place}: {type(error).__name__}: {error}", f"mend `{function}` in {name}"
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
