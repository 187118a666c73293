"""Put a verified change on GitHub: as a new pull request, or on the branch of an existing one.

Each way looks again at what may have changed since the gate, and recognises its own earlier attempt.
A run that ends without its change raises HaltError.
"""

from itertools import chain
from pathlib import PurePosixPath

from setpoint import sensors
from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError, failed
from setpoint.forge.marker import marker
from setpoint.forge.values import Pull
from setpoint.model.job_values import PullContext, Stop
from setpoint.model.memory import HEADINGS
from setpoint.model.path_patterns import covered
from setpoint.model.records import Closed, Done, Proposal
from setpoint.pulls.comments import answered_id
from setpoint.pulls.create import open_pull
from setpoint.pulls.observe import Observed, withdrawn_id
from setpoint.pulls.push import Push
from setpoint.system.git import GitError
from setpoint.system.templates import fill
from setpoint.text.markdown import code, inline


def deliver(observed: Observed, result: Result) -> None:
    push, review = Push(observed, result), result.plan.review
    if not review:
        _propose(push)
    elif result.plan.policy.appends:
        _iterate(push, review)
    else:
        _redo(push, review)


# A new pull request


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
        raise _nothing("This run has proposed its change already.")
    push.require_no_pause()
    # Its own is open already if an earlier attempt could not write the ledger.
    others = [each for each in observed.pulls if each.pull.branch != branch]
    if push.result.plan.bounded and len(others) >= observed.loop.flow.max_open_prs:
        raise HaltError(Stop("wip-limit", "The WIP bound was met during the run."))
    waiting = [each.files for each in others] + [each.main_proposal.files for each in observed.unopened]
    own = push.patched - covered(sensors.ignore_lists(observed.loop), push.patched)
    if path := min(own.intersection(chain(*waiting)), default=None):
        raise _nothing(f"Another change to {path} was proposed during the run.")
    onto = push.tip()
    if pushed := remote.fetch(branch):  # by an attempt that was then interrupted
        onto = remote.repo.merge_base(pushed, onto) or onto
    commits = push.commits_on(onto)
    if not remote.push(commits[-1], branch):
        raise _overtaken(branch)
    push.record(onto, commits)


def _start_follow_up(observed: Observed, id: str) -> None:
    has_room = sum(each.pull is not None for each in observed.waiting) < observed.loop.flow.max_open_prs
    if has_room and id not in observed.state.ids:
        observed.save()  # the next run must know of this one
        workflow = PurePosixPath(observed.loop.workflow_path).name
        observed.forge.dispatch(workflow, observed.default_branch, {"follow_up": "true"})
        observed.note(Done(id=id))


# One more commit, and a reply


def _iterate(push: Push, review: PullContext) -> None:
    observed, result = push.observed, push.result
    current = observed.find_pull(review.pull)
    proposal, stop = push.earlier, result.stop
    if not proposal and _is_answered(observed, review):
        raise _nothing("The commands have been answered already.")
    if current and not proposal and not stop:
        push.require_no_pause()
        try:
            proposal = _push_iteration(push, review, current.pull)
        except GitError as error:
            stop = failed(result.plan, "publish", "push", f"{error.message}\n{error.help}", error.help)
    if current and proposal:
        push.show_proof(current.pull, proposal)
    _reply(push, review, proposal, stop)  # on a closed pull request too, since its guidance holds
    if stop:
        raise HaltError(stop)
    if not proposal:
        raise _nothing("The agent changed nothing.") if current else _closed(review)


def _is_answered(observed: Observed, review: PullContext) -> bool:
    """By another run, or deleted. Who may give commands was settled by the gate."""
    if not (current := observed.find_pull(review.pull)):
        return any(answered_id(command.id) in observed.state.ids for command in review.commands)
    waiting = {str(comment.id) for comment in current.conversation.unreplied(observed.state.ids)}
    return any(command.id not in waiting for command in review.commands)


def _push_iteration(push: Push, review: PullContext, pull: Pull) -> Proposal | None:
    """None if there is nothing to push. People's commits since the gate are kept, if the proof allows."""
    remote = push.observed.forge.remote
    since = remote.repo.text("rev-list", "--first-parent", "--reverse", f"{review.head}..{pull.head}")
    for onto in [review.head, *since.split()]:
        if push.clash(onto):
            break
        if not (commits := push.commits_on(onto)):
            return None
        is_there = remote.repo.is_ancestor(commits[-1], pull.head)  # from an attempt that was interrupted
        if is_there or (onto == pull.head and remote.push(commits[-1], review.branch)):
            return push.record(onto, commits)
    text = "The branch changed while I worked, so I have left it alone. The next run starts from there."
    push.observed.comment_once(pull.number, text, f"overtaken:{review.head}")
    raise _overtaken(review.branch)


def _reply(push: Push, review: PullContext, proposal: Proposal | None, stop: Stop | None) -> None:
    observed, result = push.observed, push.result
    if not stop:
        observed.note(*result.records_to_keep(None))
    ids = [command.id for command in review.commands]
    hidden = marker(observed.loop.name, answered=",".join(ids))
    reply = fill(
        "github/reply.md.j2",
        result=result,
        stop=stop,
        proposal=proposal,
        headings=HEADINGS,
        marker=hidden,
        is_open=observed.find_pull(review.pull) is not None,
    )
    observed.forge.comment_once(review.pull or 0, reply)
    observed.note(*(Done(id=answered_id(id)) for id in ids))


# A conflicting pull request, made again


def _redo(push: Push, review: PullContext) -> None:
    observed, stop = push.observed, push.result.stop
    if stop and stop.failure:
        raise HaltError(stop)
    if not (current := observed.find_pull(review.pull)):
        raise _closed(review)
    if stop:
        _withdraw(observed, review, current.pull, stop.reason)
        raise HaltError(stop)
    if not (proposal := push.earlier):
        push.require_no_pause()
        commits = push.commits_on(onto := push.tip())
        if not observed.forge.remote.push(commits[-1], review.branch, replacing=review.head):
            raise _overtaken(review.branch)
        proposal = push.record(onto, commits)
    push.show_proof(current.pull, proposal)
    default = code(observed.default_branch)
    text = f"This conflicted with {default}, so I have redone and verified it, keeping to the feedback here."
    observed.comment_once(current.pull.number, text, f"redone:{review.head}")


def _withdraw(observed: Observed, review: PullContext, pull: Pull, why: str) -> None:
    if pull.head != review.head:
        raise _overtaken(review.branch)
    text = f"This conflicts with {code(observed.default_branch)}, and nothing of it is left to redo."
    observed.comment_once(pull.number, f"{text} {inline(why)}", f"redone:{review.head}")
    # First, so that no later run takes this for a reviewer's refusal.
    id = withdrawn_id(review.head)
    observed.note(Closed(id=id, branch=review.branch, pull=pull.number, merged=False, by_person=False))
    observed.save()
    observed.forge.edit_pull(pull.number, state="closed")


def _closed(review: PullContext) -> HaltError:
    return _nothing(f"#{review.pull} was closed during the run.")


def _overtaken(branch: str) -> HaltError:
    return _nothing(f"A person pushed to {branch} during the run.")


def _nothing(reason: str) -> HaltError:
    return HaltError(Stop("nothing-to-do", reason))
