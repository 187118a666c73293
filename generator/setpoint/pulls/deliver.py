"""Put a verified change on GitHub: as a new pull request, or on the branch of an existing one.

Each way looks again at what may have changed since the gate, and recognises its own earlier attempt.
A run that ends without its change raises HaltError.
"""

from pathlib import PurePosixPath

from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError, failed
from setpoint.forge.marker import marker
from setpoint.forge.values import Pull
from setpoint.model.job_values import Review, Stop
from setpoint.model.memory import HEADINGS
from setpoint.model.records import Closed, Done, Proposal
from setpoint.pulls.comments import answered_id
from setpoint.pulls.create import open_pull
from setpoint.pulls.observe import Scene, withdrawn_id
from setpoint.pulls.push import Landing
from setpoint.system.git import GitError
from setpoint.system.templates import fill
from setpoint.text.markdown import code, inline


def deliver(scene: Scene, result: Result) -> None:
    landing, review = Landing(scene, result), result.plan.review
    if not review:
        _propose(landing)
    elif result.plan.mode == "iterate":
        _iterate(landing, review)
    else:
        _redo(landing, review)


# A new pull request


def _propose(landing: Landing) -> None:
    scene, result = landing.scene, landing.result
    if result.stop:
        raise HaltError(result.stop)
    if not landing.earlier:
        _push_branch(landing)
    if not (trail := scene.state.trails[result.branch]).opened:
        open_pull(scene, trail)
    if scene.loop.flow.fill and result.plan.mode == "cycle":
        _start_follow_up(scene, f"{result.plan.id}:filled")


def _push_branch(landing: Landing) -> None:
    scene, remote, branch = landing.scene, landing.scene.hub.remote, landing.result.branch
    if landing.result.proposal_id in scene.state.ids:  # its act job was run again, and made another patch
        raise _nothing("This run has proposed its change already.")
    landing.require_no_pause()
    if landing.result.plan.bounded and len(scene.pulls) >= scene.loop.flow.max_open_prs:
        raise HaltError(Stop("wip-limit", "The WIP bound was met during the run."))
    onto = landing.tip()
    if pushed := remote.fetch(branch):  # by an attempt that was then interrupted
        onto = remote.repo.merge_base(pushed, onto) or onto
    commits = landing.commits_on(onto)
    if not remote.push(commits[-1], branch):
        raise _overtaken(branch)
    landing.record(onto, commits)


def _start_follow_up(scene: Scene, id: str) -> None:
    has_room = sum(each.pull is not None for each in scene.waiting) < scene.loop.flow.max_open_prs
    if has_room and id not in scene.state.ids:
        scene.save()  # the next run must know of this one
        workflow = PurePosixPath(scene.loop.workflow_path).name
        scene.hub.dispatch(workflow, scene.default_branch, {"follow_up": "true"})
        scene.note(Done(id=id))


# One more commit, and a reply


def _iterate(landing: Landing, review: Review) -> None:
    scene, result = landing.scene, landing.result
    watched = scene.watched(review.pull)
    proposal, stop = landing.earlier, result.stop
    if not proposal and _is_answered(scene, review):
        raise _nothing("The commands have been answered already.")
    if watched and not proposal and not stop:
        landing.require_no_pause()
        try:
            proposal = _push_iteration(landing, review, watched.pull)
        except GitError as error:
            stop = failed(result.plan, "publish", "push", f"{error.message}\n{error.help}", error.help)
    if watched and proposal:
        landing.show_proof(watched.pull, proposal)
    _reply(landing, review, proposal, stop)  # on a closed pull request too, since its guidance holds
    if stop:
        raise HaltError(stop)
    if not proposal:
        raise _nothing("The agent changed nothing.") if watched else _closed(review)


def _is_answered(scene: Scene, review: Review) -> bool:
    """By another run, or deleted. Who may give commands was settled by the gate."""
    if not (watched := scene.watched(review.pull)):
        return any(answered_id(command.id) in scene.state.ids for command in review.commands)
    waiting = {str(comment.id) for comment in watched.conversation.unreplied(scene.state.ids)}
    return any(command.id not in waiting for command in review.commands)


def _push_iteration(landing: Landing, review: Review, pull: Pull) -> Proposal | None:
    """None if there is nothing to push. People's commits since the gate are kept, if the proof allows."""
    remote = landing.scene.hub.remote
    since = remote.repo.text("rev-list", "--first-parent", "--reverse", f"{review.head}..{pull.head}")
    for onto in [review.head, *since.split()]:
        if landing.clash(onto):
            break
        if not (commits := landing.commits_on(onto)):
            return None
        is_there = remote.repo.is_ancestor(commits[-1], pull.head)  # from an attempt that was interrupted
        if is_there or (onto == pull.head and remote.push(commits[-1], review.branch)):
            return landing.record(onto, commits)
    text = "The branch changed while I worked, so I have left it alone. The next run starts from there."
    landing.scene.tell(pull.number, text, f"overtaken:{review.head}")
    raise _overtaken(review.branch)


def _reply(landing: Landing, review: Review, proposal: Proposal | None, stop: Stop | None) -> None:
    scene, result = landing.scene, landing.result
    if not stop:
        scene.note(*result.lessons(None))
    ids = [command.id for command in review.commands]
    hidden = marker(scene.loop.name, answered=",".join(ids))
    reply = fill(
        "github/reply.md.j2",
        result=result,
        stop=stop,
        proposal=proposal,
        headings=HEADINGS,
        marker=hidden,
        is_open=scene.watched(review.pull) is not None,
    )
    scene.hub.comment_once(review.pull or 0, reply)
    scene.note(*(Done(id=answered_id(id)) for id in ids))


# A conflicting pull request, made again


def _redo(landing: Landing, review: Review) -> None:
    scene, stop = landing.scene, landing.result.stop
    if stop and stop.failure:
        raise HaltError(stop)
    if not (watched := scene.watched(review.pull)):
        raise _closed(review)
    if stop:
        _withdraw(scene, review, watched.pull, stop.reason)
        raise HaltError(stop)
    if not (proposal := landing.earlier):
        landing.require_no_pause()
        commits = landing.commits_on(onto := landing.tip())
        if not scene.hub.remote.push(commits[-1], review.branch, replacing=review.head):
            raise _overtaken(review.branch)
        proposal = landing.record(onto, commits)
    landing.show_proof(watched.pull, proposal)
    default = code(scene.default_branch)
    text = f"This conflicted with {default}, so I have redone and verified it, keeping to the feedback here."
    scene.tell(watched.pull.number, text, f"redone:{review.head}")


def _withdraw(scene: Scene, review: Review, pull: Pull, why: str) -> None:
    if pull.head != review.head:
        raise _overtaken(review.branch)
    text = f"This conflicts with {code(scene.default_branch)}, and nothing of it is left to redo."
    scene.tell(pull.number, f"{text} {inline(why)}", f"redone:{review.head}")
    # First, so that no later run takes this for a reviewer's refusal.
    id = withdrawn_id(review.head)
    scene.note(Closed(id=id, branch=review.branch, pull=pull.number, merged=False, by_person=False))
    scene.save()
    scene.hub.edit_pull(pull.number, state="closed")


def _closed(review: Review) -> HaltError:
    return _nothing(f"#{review.pull} was closed during the run.")


def _overtaken(branch: str) -> HaltError:
    return _nothing(f"A person pushed to {branch} during the run.")


def _nothing(reason: str) -> HaltError:
    return HaltError(Stop("nothing-to-do", reason))
