"""The whole workflow in one process, for CI systems other than GitHub Actions."""

from setpoint.cycle import alarm
from setpoint.cycle.gate import gate
from setpoint.cycle.local import idle_run
from setpoint.cycle.pipeline import perform
from setpoint.cycle.publish import publish
from setpoint.cycle.trigger import Trigger, new_id
from setpoint.errors import UsageError
from setpoint.hub.client import Hub
from setpoint.model.loop import Loop
from setpoint.model.records import Run
from setpoint.system.git import Repo
from setpoint.system.scratch import loop_at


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
        result = perform(loop, repo, plan)
        with alarm.armed(loop, hub):
            return publish(result, hub)
