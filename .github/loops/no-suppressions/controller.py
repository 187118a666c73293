# /// script
# requires-python = ">=3.11"
# dependencies = ["setpoint==0+vendored"]
#
# [tool.uv.sources]
# setpoint = { path = "../runtime/setpoint-0+vendored-py3-none-any.whl" }
# ///
"""The controller of the no-suppressions loop.

Picks the findings for one pull request, by the order and batch in loop.yml.
Run it from this folder, or as `setpoint control no-suppressions`:

    uv run sensor.py | uv run controller.py

This file is yours, and every run goes through it. Filter, group or rank as you
like, but pick the same targets for the same input: verification picks again.
"""

from setpoint import api
from setpoint.api import History, Loop, Measurement, Selection


def choose(loop: Loop, measurement: Measurement, history: History) -> Selection:
    # A finding is open unless it is excluded, parked or in an open pull request.
    candidates = [f for f in measurement.findings if history.is_open(f)]
    ranked = api.rank(candidates, loop, history)
    return Selection(ranked[: history.batch_size])


if __name__ == "__main__":
    api.main(__file__, "no-suppressions")
