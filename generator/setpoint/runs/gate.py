"""The first decision of a run: whether there is work, and which. It needs only a read-only token."""

from typing import NamedTuple

from msgspec.structs import replace

from setpoint import heal
from setpoint.config.load import load_memory
from setpoint.cycle import baseline, blocking_branch
from setpoint.cycle.history import gather_history
from setpoint.forge.client import Forge
from setpoint.model.history import History
from setpoint.model.job_values import Plan, PullContext
from setpoint.model.loop import Loop
from setpoint.model.modes import POLICIES, Mode
from setpoint.model.path_patterns import literal
from setpoint.model.records import Outcome, now
from setpoint.pulls import ledger_alarm
from setpoint.pulls.observe import Observed, OpenPull, from_ledger, observe
from setpoint.pulls.upkeep import upkeep_due
from setpoint.runs.trigger import Trigger
from setpoint.system import log
from setpoint.text.words import count


class Choice(NamedTuple):
    mode: Mode
    reason: str
    pull: OpenPull | None = None
    idle: Outcome = "nothing-to-do"


def gate(loop: Loop, forge: Forge, trigger: Trigger, commit: str) -> Plan:
    """`commit` is the default branch's, and `loop` is as that commit has it."""
    default_branch = trigger.default_branch or forge.default_branch()
    if problem := wrong_branch(trigger, default_branch) or _inherited(loop, forge, trigger):
        return Plan(id=trigger.id, at=now(), mode="none", reason=problem, commit=commit, history=History(0))
    observed = observe(from_ledger(loop, forge, commit, default_branch))
    choice = decide(observed, trigger)
    if (
        POLICIES[choice.mode].picks
        and trigger.kind != "dispatch"
        and (issue := ledger_alarm.find_alarm(loop, forge))
    ):
        reason = f"No agent is paid until the ledger can be written; see #{issue.number}."
        return _plan(observed, trigger, Choice("tend", reason))
    if POLICIES[choice.mode].picks and (blocked := _blocked(observed, choice)):
        plan = _plan(
            observed, trigger, Choice("tend", f"No agent is paid: {blocked.message}; {blocked.help}.")
        )
        return replace(plan, obstacle=blocked.stop(plan))
    is_healing = any(
        each.history and each.history.main_proposal.policy.repairs_skill for each in observed.pulls
    )
    if (
        choice.mode == "cycle"
        and not is_healing
        and (why := heal.due(loop, forge.remote.repo, commit, observed.state))
    ):
        return heal.with_evidence(_plan(observed, trigger, Choice("heal", why)), observed.state)
    if choice.mode == "none" and (due := upkeep_due(observed)):
        choice = choice._replace(
            mode="tend", reason=f"{choice.reason} To do: {'; '.join(c.what for c in due)}."
        )
    return _plan(observed, trigger, choice)


def wrong_branch(trigger: Trigger, default_branch: str) -> str | None:
    if trigger.ref in ("", f"refs/heads/{default_branch}"):
        return None
    return f"A loop runs only from the default branch, {default_branch}, and this is {trigger.ref}."


def _inherited(loop: Loop, forge: Forge, trigger: Trigger) -> str | None:
    """A fork gets the workflow along with the code. A loop that its parent lacks was made for the fork."""
    if (loop.github.fork or "").lower() == forge.slug.lower():
        return None
    if not (forge.is_fork() if trigger.in_fork is None else trigger.in_fork) or forge.parent_lacks(
        loop.config_path
    ):
        return None
    return (
        f"This is a fork, and the loop came with the code. To run it here, set `github.fork: {forge.slug}`."
    )


def _blocked(observed: Observed, choice: Choice) -> blocking_branch.Blocked | None:
    branches = observed.forge.remote.branches()
    return blocking_branch.for_the_ledger(observed.loop, branches) or (
        None if choice.pull else blocking_branch.for_proposals(observed.loop, branches)
    )


def decide(observed: Observed, trigger: Trigger) -> Choice:
    """A pure function of what was observed. People's requests come first, then old work, then new."""
    if (pause := observed.state.pause) and trigger.kind != "dispatch":
        return Choice("none", pause, idle="paused")
    # Each pull request has its own queue of runs, so a comment's run keeps to that one.
    pulls = [
        each for each in observed.pulls if trigger.kind != "comment" or each.pull.number == trigger.number
    ]
    if asked := next((each for each in pulls if each.commands), None):
        return Choice(
            "iterate", f"#{asked.pull.number} has {count(len(asked.commands), 'unanswered command')}.", asked
        )
    if trigger.kind == "comment":
        return Choice("none", "There is no unanswered command from a writer on a pull request of this loop.")
    if observed.unopened:
        return Choice("none", "No agent is paid while a verified branch waits for its pull request.")
    if conflicted := next((each for each in pulls if each.conflicts and each.can_redo), None):
        return Choice(
            "redo", f"#{conflicted.pull.number} conflicts with {observed.default_branch}.", conflicted
        )
    bound = observed.loop.flow.max_open_prs
    if len(pulls) >= bound and trigger.kind != "dispatch":
        numbers = ", ".join(f"#{each.pull.number}" for each in pulls)
        return Choice("none", f"The WIP bound of {bound} is met by {numbers}.", idle="wip-limit")
    how = "Started by hand" if trigger.kind == "dispatch" else "Below the WIP bound"
    return Choice("cycle", f"{how}, with {count(len(pulls), 'open pull request')}.")


def _plan(observed: Observed, trigger: Trigger, choice: Choice) -> Plan:
    loop, memory = observed.loop, load_memory(observed.loop)
    for warning in memory.warnings:
        log.warn(f"{loop.memory_path}: {warning}")
    history = gather_history(
        loop, observed.forge.remote.repo, observed.commit, observed.state, observed.busy(besides=choice.pull)
    )
    review = _review(observed, choice.pull) if choice.pull else None
    if review and POLICIES[choice.mode].delivery == "replace":
        history = replace(history, within=tuple({literal(f.path): 0 for f in review.targets if f.path}))
    return Plan(
        id=trigger.id,
        at=now(),
        mode=choice.mode,
        reason=choice.reason,
        idle=choice.idle,
        commit=observed.commit,
        default_branch=observed.default_branch,
        history=history,
        baseline=baseline.latest(observed.state.runs),
        remembered=tuple(memory.lacking(observed.state.remembered.values())),
        review=review,
        bounded=trigger.kind != "dispatch",
        trial=observed.state.pause is not None,
        url=trigger.url,
    )


def _review(observed: Observed, current: OpenPull) -> PullContext:
    pull, origin = current.pull, current.origin or observed.commit
    commands = {command.id for command in current.commands}
    return PullContext(
        branch=pull.branch,
        head=pull.head,
        origin=origin,
        pull=pull.number,
        body=pull.body,
        diff=observed.forge.remote.repo.diff(origin, pull.head),
        targets=current.history.main_proposal.targets if current.history else (),
        commands=current.commands,
        remarks=tuple(remark for remark in current.conversation.remarks() if remark.id not in commands),
    )
