"""One turn of the actuator: the codemod first, then the agent for what is left."""

from collections.abc import Callable

from msgspec.structs import replace

from setpoint import agents, user_scripts, verify
from setpoint.agents.prompt import build_prompt
from setpoint.cycle.job import Job
from setpoint.model.design import Command
from setpoint.model.measurement import Measurement, Selection
from setpoint.model.reply import Reply
from setpoint.model.verdict import Verdict
from setpoint.system import log
from setpoint.text.markdown import code
from setpoint.text.words import count


def call_actuator(
    job: Job,
    selection: Selection,
    last: Verdict | None = None,
    restart: str = "",
    *,
    can_preview: bool = False,
) -> Reply:
    prompt = build_prompt(
        job.loop, job.tree.path, job.plan, selection, last=last, restart=restart, can_preview=can_preview
    )
    log.say(f"Running the actuator ({job.loop.actuator.kind}) on {count(len(selection.targets), 'target')}")
    return user_scripts.act(job.loop, job.tree.path, prompt, selection)


def run_codemod(
    job: Job, codemod: Command, before: Measurement, selection: Selection, measure: Callable[[], Measurement]
) -> tuple[Reply, Selection]:
    """What the codemod did, and the targets that it left, at their new places and under their old ids."""
    tree, targets = job.tree, selection.targets
    if job.loop.controller.chosen_by == "agent":
        targets = targets[: job.plan.history.batch_size]
    start = tree.snapshot()
    log.say(f"Running the codemod: {codemod.run}")
    reply = agents.run_program(codemod, job.loop, tree.path, "", Selection(targets, selection.reason))
    # Fixers such as `ruff --fix` exit with 1 when findings remain, which is why there is an agent.
    if reply.fault and (reply.fault.kind != "crash" or tree.snapshot() == start):
        if reply.fault.kind != "crash":
            return reply, selection
        log.warn(f"the codemod changed nothing: {reply.fault.message}")
    _keep_only(job, start, {finding.path for finding in targets})
    if (head := tree.snapshot()) == start or (after := measure()).status == "broken":
        return Reply(""), selection
    wanted = {finding.id for finding in targets}
    kept = verify.compare(tree, start, head, before.findings, after.findings).kept
    left = [replace(new, id=old.id) for old, new in kept if old.id in wanted]
    share = f"{len(targets) - len(left)} of {count(len(targets), 'target')}"
    return Reply(f"The codemod {code(codemod.run)} fixed {share}."), replace(selection, targets=left)


def _keep_only(job: Job, start: str, paths: set[str | None]) -> None:
    """A codemod fixes all that it finds, but an increment is small: undo it outside the targets' files."""
    if None in paths:
        return
    args = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=MDT", start, job.tree.snapshot())
    job.tree.export(start, [path for path in job.tree.names(*args) if path not in paths], job.tree.path)
