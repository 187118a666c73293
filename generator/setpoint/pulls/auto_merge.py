"""GitHub's own auto-merge, for a loop that has earned it. The loop never merges anything itself."""

from setpoint.forge.rules import required_checks, rules_for
from setpoint.forge.values import ACTIONS_BOT, BusyError, ForgeError, Pull
from setpoint.ledger.state import BranchHistory
from setpoint.model.records import Done
from setpoint.pulls.observe import Observed
from setpoint.pulls.open_pull import OpenPull
from setpoint.system import log


def is_due(observed: Observed, pull: Pull, history: BranchHistory) -> bool:
    """Once for each pull request, so that whoever switches it off has the last word."""
    is_decided = _decided_id(pull) in observed.state.ids or pull.is_draft
    return not is_decided and _is_trusted(observed) and _is_plain(observed, pull, history)


def must_end(observed: Observed, current: OpenPull) -> bool:
    """Whether an auto-merge that the loop enabled has lost its grounds."""
    pull, history = current.pull, current.history
    if not (pull.auto_merges and history and _enabled_id(pull) in observed.state.ids):
        return False
    if _ended_id(pull) in observed.state.ids:  # a person has enabled it since
        return False
    return current.is_moved or not (_is_trusted(observed) and _is_plain(observed, pull, history))


def enable(observed: Observed, pull: Pull) -> None:
    """GitHub refuses where nothing required is outstanding. A person then merges."""
    wanted = observed.loop.flow.auto_merge
    assert wanted
    if not pull.auto_merges and not (obstacle := _obstacle(observed)):
        observed.note(Done(id=_enabled_id(pull)))
        observed.save()  # first, so that any later run knows that it may have to take it back
        try:
            observed.forge.enable_auto_merge(pull, wanted.method)
        except ForgeError as error:
            if isinstance(error, BusyError) or error.status is None:
                raise
            obstacle = error.message
    if not pull.auto_merges and obstacle:
        log.warn(f"#{pull.number} waits for a person to merge it: {obstacle}")
    elif _enabled_id(pull) in observed.state.ids:
        text = (
            f"I have enabled auto-merge, since this loop's last {wanted.after} pull requests were merged "
            "without correction. Switch it off, or comment `/iterate`, to keep this one for a person."
        )
        observed.comment_once(pull.number, text, f"auto-merge:{pull.number}")
    observed.note(Done(id=_decided_id(pull)))


def disable(observed: Observed, pull: Pull, why: str) -> None:
    """Whoever enabled it. GitHub would carry it over to a commit that nobody has seen."""
    if pull.auto_merges:
        observed.comment_once(
            pull.number, f"I have switched auto-merge off, {why}.", f"no-auto-merge:{pull.head}"
        )
        observed.forge.disable_auto_merge(pull)
    if _enabled_id(pull) in observed.state.ids:
        observed.note(Done(id=_ended_id(pull)))


def _is_trusted(observed: Observed) -> bool:
    state, wanted = observed.state, observed.loop.flow.auto_merge
    if not wanted or state.clean_merges < wanted.after or state.paused_by:
        return False
    return not any(
        each.branch and (each.branch.by_people or each.conversation.was_corrected())
        for each in observed.pulls
    )


def _is_plain(observed: Observed, pull: Pull, history: BranchHistory) -> bool:
    """Whether it is one verified change, with nothing in its proof for a person to weigh."""
    loop, (work, *later) = observed.loop, history.proposals
    return (
        not (loop.verify.relax or loop.sensor.lagging or work.policy.repairs_skill)
        and all(each.policy.replays for each in later)
        and pull.head in (each.tip for each in history.proposals)
        and loop.memory_path not in work.files
        and not any(
            each.verdict.attention or "guard is relaxed" in "".join(each.verdict.notes)
            for each in history.proposals
        )
    )


def _obstacle(observed: Observed) -> str:
    forge, base = observed.forge, observed.default_branch
    rules = rules_for(forge, base)
    if all(name.startswith("setpoint/") for name in required_checks(forge, base, rules)):
        return f"{base} requires no check of the repository's own"
    if rules and rules.of("merge_queue") and forge.login == ACTIONS_BOT:
        return "what GITHUB_TOKEN puts in a merge queue starts no checks there; set `github.token`"
    return ""


def _decided_id(pull: Pull) -> str:
    return f"auto-merge-decided:{pull.number}"


def _enabled_id(pull: Pull) -> str:
    return f"auto-merge-enabled:{pull.number}"


def _ended_id(pull: Pull) -> str:
    return f"auto-merge-ended:{pull.number}"
