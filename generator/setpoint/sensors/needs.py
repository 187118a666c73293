"""How much of the project must be installed before a loop's sensor can measure."""

import ast

from setpoint import sensors
from setpoint.model.loop import Loop
from setpoint.model.sensor_kinds import kind_of


def reads_only_source(loop: Loop) -> bool:
    """Whether a tool that was installed on the base can measure a patch, so that none of the patch runs."""
    return sensors.traits(loop).per_file and not _does_more(loop)


def needs_no_setup(loop: Loop) -> bool:
    return kind_of(loop.sensor).runs == "nothing" and not _does_more(loop)


def _does_more(loop: Loop) -> bool:
    """Whether `sensor.py` may do anything but call the sensor of `loop.yml`."""
    try:
        script = ast.parse((loop.root / loop.script_path("sensor")).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return False  # measuring reports that
    called = {ast.unparse(node.func) for node in ast.walk(script) if isinstance(node, ast.Call)}
    return called - {"api.main"} != {"api.run_sensor"}
