"""The whole workflow in one process, for CI systems other than GitHub Actions."""

from setpoint.config.at_commit import loop_at
from setpoint.cycle.pipeline import perform
from setpoint.errors import UsageError
from setpoint.forge.client import Hub
from setpoint.model.loop import Loop
from setpoint.model.records import Run, new_id
from setpoint.pulls import ledger_alarm
from setpoint.pulls.publish import publish
from setpoint.runs.actuator_step import actuate
from setpoint.runs.gate import gate
from setpoint.runs.local import idle_run
from setpoint.runs.trigger import Trigger
from setpoint.system.git import Repo


def run_and_publish(local: Loop, repo: Repo, *, force: bool) -> Run:
    """Works on the default branch's tip with that commit's rules; failing those, with the checkout's."""
    hub = Hub(repo)
    trigger = Trigger("dispatch" if force else "schedule", new_id(), default_branch=hub.default_branch())
    if not (commit := hub.remote.fetch(trigger.default_branch)):
        raise UsageError(
            f"`origin` has no branch {trigger.default_branch}", f"point `origin` at {hub.web_url}"
        )
    with loop_at(repo, commit, local.name) as committed:
        loop = committed or local
        plan = gate(loop, hub, trigger, commit)
        if plan.mode == "none":
            return idle_run(loop, plan)
        result = perform(loop, repo, plan, actuate)
        with ledger_alarm.armed(loop, hub):
            return publish(result, hub)
