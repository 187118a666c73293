"""The loop's coding agent, asked to inspect and report. It works in a copy, so no edit can last."""

import re

from msgspec.structs import replace

from setpoint import agents
from setpoint.model.cost import Cost
from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Agent
from setpoint.sensors import formats
from setpoint.sensors.adapter import Broken, Reading, Traits, options
from setpoint.sensors.tool_run import ToolRun
from setpoint.sensors.tree_copy import tree_copy
from setpoint.system.templates import fill

_LISTED = 300


def traits(loop: Loop) -> Traits:
    return Traits(
        describe="what an agent finds on inspection",
        tradeoff="Can judge what no linter can, but is not repeatable: each measurement costs money, and two "
        "of the same code may differ.",
        repeatable=False,
        any_order=True,
    )


def read(tool_run: ToolRun) -> Reading:
    loop = tool_run.loop
    criteria = options(loop, Agent).criteria
    prompt = fill("prompts/sensor.md.j2", loop=loop, criteria=criteria, files=tool_run.files, listed=_LISTED)
    hurried = replace(loop, actuator=replace(loop.actuator, timeout_minutes=loop.sensor.timeout_minutes))
    with tree_copy(tool_run.tree, {}) as copy:
        reply = agents.ask(hurried, copy, prompt)
    tool_run.cost = Cost.of(reply)
    tool_run.version = f"({reply.tool})" if reply.tool else ""
    if reply.fault:
        raise (
            tool_run.out_of_time()
            if reply.fault.kind == "timeout"
            else Broken(reply.fault.message, reply.fault.help)
        )
    blocks = re.findall(r"(?ms)^```(?:json)?[ \t]*\n(.*?)^```", reply.message)
    try:
        reading = formats.records((blocks or [reply.message])[-1].replace(f"{copy}/", ""), tool_run)
    except ValueError as error:
        said = reply.message.strip()[-500:]
        raise Broken(
            f"the agent's answer is no list of findings ({error}):\n{said}",
            "try again; if it recurs, make `sensor.with.criteria` plainer or the scope smaller",
        ) from None
    # The agent's own names for rules would differ from run to run, and with them the ids.
    hits = [replace(hit, rule="agent", weight=1) for hit in reading.hits if hit.path]
    return Reading(hits, tool_run.files, reading.unmeasured, unplaced=reading.unplaced)
