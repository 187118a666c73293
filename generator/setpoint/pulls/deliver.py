"""Put a verified change on GitHub: as a new pull request, or on the branch of an existing one.

Each way looks again at what may have changed since the gate, and recognises its own earlier attempt.
A run that ends without its change raises HaltError.
"""

from itertools import chain
from pathlib import PurePosixPath

from setpoint import sensors
from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError
from setpoint.model.job_values import PullContext, Stop
from setpoint.model.path_patterns import covered
from setpoint.model.records import Done
from setpoint.pulls import auto_merge, replies
from setpoint.pulls.create import open_pull, withdraw
from setpoint.pulls.iterate import iterate
from setpoint.pulls.observe import Observed
from setpoint.pulls.open_pull import OpenPull
from setpoint.pulls.push import Push, nothing, overtaken
from setpoint.pulls.recheck import recheck
from setpoint.text.markdown import code, inline


def deliver(observed: Observed, result: Result) -> None:
    push, review, policy = Push(observed, result), result.plan.review, result.plan.policy
    if not review:
        return _propose(push)
    current = observed.find_pull(review.pull)
    if current and current.is_moved:
        raise nothing(f"#{review.pull} was given another base during the run.")
    if policy.appends:
        return iterate(push, review, current)
    if result.stop and result.stop.failure and not (policy.replays and result.stop.violations):
        raise HaltError(result.stop)
    if not current:
        raise nothing(f"#{review.pull} was closed during the run.")
    return recheck(push, review, current) if policy.replays else _redo(push, review, current)


def _propose(push: Push) -> None:
    observed, result = push.observed, push.result
    if result.stop:
        raise HaltError(result.stop)
    if not push.earlier:
        _push_branch(push)
    if not (history := observed.state.branches[result.branch]).opened:
        open_pull(observed, history)
    if observed.loop.flow.fill and result.plan.policy.new_work:
        _start_follow_up(observed, f"{result.plan.id}:filled")


def _push_branch(push: Push) -> None:
    observed, remote, branch = push.observed, push.observed.forge.remote, push.result.branch
    if push.result.proposal_id in observed.state.ids:  # its act job was run again, and made another patch
        raise nothing("This run has proposed its change already.")
    push.require_no_pause()
    # Its own is open already if an earlier attempt could not write the ledger.
    others = [each for each in observed.pulls if each.pull.branch != branch]
    if push.result.plan.bounded and len(others) >= observed.loop.flow.max_open_prs:
        raise HaltError(Stop("wip-limit", "The WIP bound was met during the run."))
    waiting = [each.files for each in others] + [each.main_proposal.files for each in observed.unopened]
    own = push.patched - covered(sensors.ignore_lists(observed.loop), push.patched)
    if path := min(own.intersection(chain(*waiting)), default=None):
        raise nothing(f"Another change to {path} was proposed during the run.")
    onto = push.tip()
    if pushed := remote.fetch(branch):  # by an attempt that was then interrupted
        onto = remote.repo.merge_base(pushed, onto) or onto
    commits = push.commits_on(onto, pushed)
    if not remote.push(commits[-1], branch):
        raise overtaken(branch)
    push.record(onto, commits)
    observed.try_to_save()


def _start_follow_up(observed: Observed, id: str) -> None:
    has_room = sum(each.pull is not None for each in observed.waiting) < observed.loop.flow.max_open_prs
    if has_room and id not in observed.state.ids:
        observed.save()  # the next run must know of this one
        workflow = PurePosixPath(observed.loop.workflow_path).name
        observed.forge.dispatch(workflow, observed.default_branch, {"follow_up": "true"})
        observed.note(Done(id=id))


def _redo(push: Push, review: PullContext, current: OpenPull) -> None:
    """A conflicting pull request, made again."""
    observed, pull, default = push.observed, current.pull, code(push.observed.default_branch)
    if stop := push.result.stop:
        if pull.head != review.head:
            raise overtaken(review.branch)
        why = f"This conflicts with {default}, and nothing of it is left to redo. {inline(stop.reason)}"
        withdraw(observed, pull, why)
        raise HaltError(stop)
    if not (proposal := push.earlier):
        push.require_no_pause()
        commits = push.commits_on(onto := push.tip(), pull.head)
        if pull.head not in (review.head, commits[-1]):
            raise overtaken(review.branch)
        auto_merge.disable(observed, pull, "since I am about to replace the commits")
        if not observed.forge.remote.push(commits[-1], review.branch, replacing=review.head):
            raise overtaken(review.branch)
        proposal = push.record(onto, commits)
        observed.try_to_save()
    push.show_proof(pull, proposal)
    text = f"This conflicted with {default}, so I have redone and verified it, keeping to the feedback here."
    if review.commands:
        observed.note(*replies.about_an_update(observed.loop, pull.number, review.commands, text))
    else:
        observed.comment_once(pull.number, text, f"redone:{review.head}")
