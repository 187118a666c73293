"""DESIGN.md: a loop's decisions and their reasons, for those who review it."""

from setpoint.config.schedule import cron_line
from setpoint.model.design import Design
from setpoint.model.loop import RUNTIME_DIR, Loop
from setpoint.render.access import access_table
from setpoint.system.templates import fill
from setpoint.text.markdown import code
from setpoint.text.words import count

_ORDERS = {
    "easiest": "the easiest first, so that early pull requests are quick to review and earn trust",
    "worst": "the worst first, so that each review removes as much of the gap as it can",
    "hotspot": "the most often changed files first, since that is where a defect costs most",
    "sensor": "in the sensor's own order, since the tool knows best what matters",
}
_CADENCES = {"daily": "every day", "weekdays": "every weekday", "weekly": "weekly", "monthly": "monthly"}


def design_doc(loop: Loop) -> str:
    """Markdown, without the header of a generated file."""
    from setpoint import sensors

    text = fill(
        "loop/DESIGN.md.j2",
        loop=loop,
        traits=sensors.traits(loop),
        order=_ORDERS[loop.controller.order],
        cadence=_cadence(loop),
        to_review=files_to_review(loop),
        runtime=f"{RUNTIME_DIR}/",
        access=list(access_table(loop)),
        count=count,
        listed=lambda items: ", ".join(map(code, items)),
    )
    return "".join(line.rstrip() + "\n" for line in text.split("\n")[:-1])


def files_to_review(loop: Loop) -> dict[str, str]:
    """What a reviewer of the loop's first commit should read beside DESIGN.md, and what each file holds."""
    preset = {f"{loop.folder}/{loop.extends}": "all that loop.yml leaves out"} if loop.extends else {}
    return {
        loop.config_path: "the commands that it runs, and what it may change",
        **preset,
        f"{loop.skill_dir}/SKILL.md": "what the agent is told, with the examples beside it",
        loop.workflow_path: "each job's permissions and secrets",
    }


def _cadence(design: Design) -> str:
    line = cron_line(design)
    if not line:
        return "only when started by hand"
    when = _CADENCES.get(design.flow.schedule, "on a schedule")
    return f"{when} ({code(line)}, {design.flow.timezone or 'UTC'})"
