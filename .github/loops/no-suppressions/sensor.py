# /// script
# requires-python = ">=3.11"
# dependencies = ["setpoint==0+vendored"]
#
# [tool.uv.sources]
# setpoint = { path = "../runtime/setpoint-0+vendored-py3-none-any.whl" }
# ///
"""The sensor of the no-suppressions loop.

Measures the gap to the set point, with the tool and scope in loop.yml.
Run it from this folder, or as `setpoint sense no-suppressions`:

    uv run sensor.py

This file is yours, and every run goes through it. To drop findings or add your
own, return `Measurement.of(loop, findings)`. If you cannot measure, return
`Measurement.broken(reason)`: an empty list would mean that the work is done.
"""

from pathlib import Path

from setpoint import api
from setpoint.api import Loop, Measurement


def measure(loop: Loop, tree: Path) -> Measurement:
    return api.run_sensor(loop, tree)


if __name__ == "__main__":
    api.main(__file__, "no-suppressions")
