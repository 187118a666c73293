"""The whole workflow in one process, for CI systems other than GitHub Actions."""

from setpoint.config.at_commit import loop_at
from setpoint.cycle.pipeline import run_jobs
from setpoint.errors import UsageError
from setpoint.forge.client import Forge
from setpoint.model.loop import Loop
from setpoint.model.records import Run, new_id
from setpoint.pulls import ledger_alarm
from setpoint.pulls.publish import publish
from setpoint.runs.actuator_step import actuate
from setpoint.runs.gate import gate
from setpoint.runs.local import idle_run
from setpoint.runs.trigger import Trigger
from setpoint.system import sandbox
from setpoint.system.git import Repo


def run_and_publish(local: Loop, repo: Repo, *, force: bool) -> Run:
    """Works on the default branch's tip with that commit's rules; failing those, with the checkout's."""
    forge = Forge(repo)
    trigger = Trigger("dispatch" if force else "schedule", new_id(), default_branch=forge.default_branch())
    if not (commit := forge.remote.fetch(trigger.default_branch)):
        raise UsageError(
            f"`origin` has no branch {trigger.default_branch}", f"point `origin` at {forge.web_url}"
        )
    with loop_at(repo, commit, local.name) as committed:
        loop = committed or local
        if loop.actuator.sandbox:  # nobody is there to read a warning
            sandbox.require(repo.path)
        plan = gate(loop, forge, trigger, commit)
        if plan.mode == "none":
            return idle_run(loop, plan)
        result = run_jobs(loop, repo, plan, actuate)
        with ledger_alarm.alarm_on_refusal(loop, forge):
            return publish(result, forge)
