"""The first decision of a run: whether there is work, and which. It needs only a read-only token."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from setpoint import heal
from setpoint.config.load import load_memory
from setpoint.cycle import baseline, blocking_branch
from setpoint.cycle.history import gather_history
from setpoint.forge.client import Forge
from setpoint.forge.signing import UNSIGNABLE
from setpoint.model.history import History
from setpoint.model.job_values import Plan, PullContext
from setpoint.model.loop import Loop
from setpoint.model.modes import POLICIES, Mode
from setpoint.model.path_patterns import literal
from setpoint.model.records import Outcome, Seen, now
from setpoint.pulls import ledger_alarm
from setpoint.pulls.observe import Observed, from_ledger, observe
from setpoint.pulls.open_pull import OpenPull
from setpoint.pulls.standing import ChecksReader
from setpoint.pulls.teammates import taken_files
from setpoint.pulls.upkeep import upkeep_due
from setpoint.runs.trigger import Trigger
from setpoint.system import log
from setpoint.text.words import count, some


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
    observed = observe(from_ledger(loop, forge, commit, default_branch), trigger.number, checks_as=trigger.id)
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
    if choice.mode == "none" and (due := list(upkeep_due(observed))):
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
    if observed.loop.flow.sign and (token := observed.loop.github.token) and token.secret:
        return blocking_branch.Blocked(*UNSIGNABLE)
    branches = observed.forge.remote.branches()
    return blocking_branch.for_the_ledger(observed.loop, branches) or (
        None if choice.pull else blocking_branch.for_proposals(observed.loop, branches)
    )


def decide(observed: Observed, trigger: Trigger) -> Choice:
    """Writes nothing. People's requests come first, then old work, then new."""

    def pause(*, picks: bool) -> Choice | None:
        why = observed.state.pause_for(picks=picks, commit=observed.commit)
        return Choice("none", why, idle="paused") if why and trigger.kind != "dispatch" else None

    if paused := pause(picks=False):
        return paused
    has_room = len(observed.pulls) < observed.loop.flow.max_open_prs or trigger.kind == "dispatch"
    for choice in _for_open_pulls(observed, trigger, has_room and not pause(picks=True)):
        if not (POLICIES[choice.mode].picks and pause(picks=True)):
            return choice
    if trigger.only_answers:
        return Choice("none", "There is no unanswered command from a writer on a pull request of this loop.")
    if paused := pause(picks=True):
        return paused
    if observed.unopened:
        return Choice("none", "No agent is paid while a verified branch waits for its pull request.")
    if not has_room:
        bound, numbers = (
            observed.loop.flow.max_open_prs,
            ", ".join(f"#{p.pull.number}" for p in observed.pulls),
        )
        return Choice("none", f"The WIP bound of {bound} is met by {numbers}.", idle="wip-limit")
    how = "Started by hand" if trigger.kind == "dispatch" else "Below the WIP bound"
    return Choice("cycle", f"{how}, with {count(len(observed.pulls), 'open pull request')}.")


def _for_open_pulls(observed: Observed, trigger: Trigger, has_room: bool) -> Iterator[Choice]:
    """The most urgent first."""
    # Each pull request has its own queue of runs, so a comment's run keeps to that one.
    pulls = [each for each in observed.pulls if trigger.may_concern(each.pull.number, each.pull.branch)]
    default = observed.default_branch
    for each in pulls:
        number = each.pull.number
        if each.update_requests and each.conflicts and each.can_replace:
            yield Choice("redo", f"#{number} is to be updated, and conflicts with {default}.", each)
        elif each.update_requests and each.can_recheck and each.branch and each.branch.is_behind:
            yield Choice("recheck", f"#{number} is to be brought up to date with {default}.", each)
        elif each.commands:
            yield Choice("iterate", f"#{number} has {count(len(each.commands), 'unanswered command')}.", each)
    if trigger.only_answers or observed.unopened:
        return
    for each in (each for each in pulls if each.conflicts and each.can_replace):
        yield Choice("redo", f"#{each.pull.number} conflicts with {default}.", each)
    for each in (each for each in pulls if each.failing and each.fix_tries_left and not each.conflicts):
        yield Choice("fix-ci", f"#{each.pull.number} fails {some(each.failing)}.", each)
    # A busy default branch can ask for a recheck in every run, so those take turns with new work.
    last = next((run for run in reversed(observed.state.runs) if run.policy.edits), None)
    for each in pulls if not (has_room and last and last.policy.replays) else ():
        if why := each.why_recheck:
            yield Choice("recheck", f"#{each.pull.number} {why}.", each)


def _plan(observed: Observed, trigger: Trigger, choice: Choice) -> Plan:
    loop, memory = observed.loop, load_memory(observed.loop)
    for warning in memory.warnings:
        log.warn(f"{loop.memory_path}: {warning}")
    history = gather_history(
        loop, observed.forge.remote.repo, observed.commit, observed.state, observed.busy(besides=choice.pull)
    )
    review = _review(observed, choice.pull, choice.mode) if choice.pull else None
    if POLICIES[choice.mode].new_work:
        theirs = [pull for pull in observed.other_pulls if pull.base == observed.default_branch]
        history = replace(history, taken=taken_files(loop, observed.forge.remote, theirs, observed.commit))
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
        trial=trigger.kind == "dispatch" and observed.state.pause is not None,
        url=trigger.url,
        about=trigger.number,
        seen=tuple(record for record in observed.unsaved if isinstance(record, Seen)),
    )


def _review(observed: Observed, current: OpenPull, mode: Mode) -> PullContext:
    pull, branch, policy, repo = current.pull, current.branch, POLICIES[mode], observed.forge.remote.repo
    assert branch
    commands = current.commands if policy.appends else current.update_requests
    context = PullContext(
        branch=pull.branch,
        head=pull.head,
        origin=branch.origin,
        pull=pull.number,
        targets=current.history.main_proposal.targets if current.history else (),
        commands=tuple(commands),
    )
    if policy.replays:
        return replace(
            context,
            patch=repo.patch(observed.commit, branch.merged or observed.commit),
            edited_by_others=branch.edited_by_others,
            updates=branch.is_behind and (bool(commands) or current.must_update),
        )
    reader = ChecksReader(observed.loop, observed.forge, observed.commit, observed.default_branch)
    asked = {command.id for command in commands if policy.appends}
    return replace(
        context,
        body=pull.body,
        diff=repo.diff(branch.origin, pull.head),
        remarks=tuple(remark for remark in current.conversation.remarks() if remark.id not in asked),
        checks=reader.for_an_agent(current) if policy.appends else (),
    )
