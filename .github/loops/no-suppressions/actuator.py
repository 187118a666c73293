# /// script
# requires-python = ">=3.11"
# dependencies = ["setpoint==0+vendored"]
#
# [tool.uv.sources]
# setpoint = { path = "../runtime/setpoint-0+vendored-py3-none-any.whl" }
# ///
"""The actuator of the no-suppressions loop.

Has the agent or command in loop.yml fix the targets, by editing the work tree.
Run it from this folder, or as `setpoint actuate no-suppressions`:

    uv run sensor.py | uv run controller.py | uv run actuator.py

This file is yours, and every run goes through it. Add to the prompt, or format
the files afterwards. Whatever it leaves in `tree` is verified before anyone is
asked to review it.
"""

from pathlib import Path

from setpoint import api
from setpoint.api import Loop, Reply, Selection


def act(loop: Loop, tree: Path, prompt: str, selection: Selection) -> Reply:
    return api.run_actuator(loop, tree, prompt, selection)


if __name__ == "__main__":
    api.main(__file__, "no-suppressions")
