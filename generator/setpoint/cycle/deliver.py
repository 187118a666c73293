"""Put a verified change on GitHub: as a new pull request, or on the branch of an existing one.

Each way looks again at what may have changed since the gate, and recognises its own earlier attempt.
A run that ends without its change raises HaltError.
"""

from contextlib import suppress
from pathlib import PurePosixPath

from setpoint.cycle.conversation import answered_id
from setpoint.cycle.observe import Scene, Watched
from setpoint.cycle.opening import open_pull, set_status
from setpoint.cycle.pull_text import refreshed
from setpoint.cycle.result import Result
from setpoint.cycle.stops import HaltError, failed
from setpoint.hub.marker import marker
from setpoint.model.memory import HEADINGS
from setpoint.model.records import Closed, Done, Proposal
from setpoint.model.work import Review, Stop
from setpoint.system.git import GitError, Repo
from setpoint.text.markdown import code, inline
from setpoint.text.templates import fill


def deliver(scene: Scene, result: Result) -> None:
    review = result.plan.review
    if not review:
        _propose(scene, result)
    elif result.plan.mode == "iterate":
        _iterate(scene, result, review)
    else:
        _redo(scene, result, review)


def _propose(scene: Scene, result: Result) -> None:
    if result.stop:
        raise HaltError(result.stop)
    loop, plan, remote, branch = scene.loop, result.plan, scene.hub.remote, result.branch
    if branch not in scene.state.trails:
        _look_again(scene, result)
        if plan.bounded and len(scene.pulls) >= loop.flow.max_open_prs:
            raise HaltError(Stop("wip-limit", "The WIP bound was met during the run."))
        pushed = remote.fetch(branch)  # by an attempt that was then interrupted
        onto = remote.repo.merge_base(pushed, _tip(scene)) if pushed else None
        onto = _fitting(scene, result, onto or _tip(scene))
        commits = result.commits(_committer(scene), onto)
        if not remote.push(commits[-1], branch):
            raise HaltError(Stop("nothing-to-do", f"Someone else has pushed to {branch}."))
        _record(scene, result, onto, commits)
    trail = scene.state.trails[branch]
    if not trail.opened:
        open_pull(scene, trail)
    has_room = sum(each.pull is not None for each in scene.waiting) < loop.flow.max_open_prs
    if loop.flow.fill and has_room and plan.mode == "cycle" and f"{plan.id}:filled" not in scene.state.ids:
        scene.save()  # the next run must know of this one
        scene.hub.dispatch(
            PurePosixPath(loop.workflow_path).name, scene.default_branch, {"follow_up": "true"}
        )
        scene.note(Done(id=f"{plan.id}:filled"))


def _iterate(scene: Scene, result: Result, review: Review) -> None:
    watched = _still_open(scene, review)
    proposal, stop = _earlier(scene, result), result.stop
    if not proposal and not {c.id for c in review.commands} <= {c.id for c in watched.commands}:
        raise HaltError(Stop("nothing-to-do", "The commands have been answered already."))
    if not proposal and not stop:
        _look_again(scene, result)
        try:
            proposal = _push_iteration(scene, result, review, watched.pull.head)
        except GitError as error:
            stop = failed(result.plan, "publish", "push", f"{error.message}\n{error.help}", error.help)
    if proposal:
        _show_proof(scene, watched, proposal)
    if not stop:
        scene.note(*result.lessons(None))
    ids = [command.id for command in review.commands]
    hidden = marker(scene.loop.name, answered=",".join(ids))
    reply = fill(
        "github/reply.md.j2", result=result, stop=stop, proposal=proposal, headings=HEADINGS, marker=hidden
    )
    scene.hub.comment_once(watched.pull.number, reply)
    scene.note(*(Done(id=answered_id(id)) for id in ids))
    if not proposal:
        raise HaltError(stop or Stop("nothing-to-do", "The agent changed nothing."))


def _push_iteration(scene: Scene, result: Result, review: Review, head: str) -> Proposal | None:
    remote, repo = scene.hub.remote, _committer(scene)
    try:
        # An interrupted attempt has left these very commits on top of one of the branch's own.
        for onto in [review.head, *repo.text("rev-list", "--reverse", f"{review.head}..{head}").split()]:
            commits = result.commits(repo, _fitting(scene, result, onto))
            if not commits:
                return None
            if repo.is_ancestor(commits[-1], head):
                return _record(scene, result, onto, commits)
        if onto == head and remote.push(commits[-1], review.branch):
            return _record(scene, result, onto, commits)
    except HaltError:
        pass
    text = "The branch changed while I worked, so I have left it alone. The next run starts from there."
    scene.hub.comment_once(
        review.pull or 0, f"{text}\n\n{marker(scene.loop.name, notice=f'overtaken:{review.head}')}"
    )
    raise HaltError(Stop("nothing-to-do", f"A person pushed to {review.branch} during the run."))


def _redo(scene: Scene, result: Result, review: Review) -> None:
    if result.stop and result.stop.failure:
        raise HaltError(result.stop)
    watched = _still_open(scene, review)
    number, default = watched.pull.number, code(scene.default_branch)
    overtaken = HaltError(Stop("nothing-to-do", f"A person pushed to {review.branch} during the run."))
    hidden = marker(scene.loop.name, notice=f"redone:{review.head}")
    if result.stop:
        if watched.pull.head != review.head:
            raise overtaken
        text = (
            f"This conflicts with {default}, and nothing of it is left to redo. {inline(result.stop.reason)}"
        )
        scene.hub.comment_once(number, f"{text}\n\n{hidden}")
        # First, so that no later run takes this for a reviewer's refusal.
        scene.note(
            Closed(
                id=f"obsolete:{review.head}", branch=review.branch, pull=number, merged=False, by_person=False
            )
        )
        scene.save()
        scene.hub.edit_pull(number, state="closed")
        raise HaltError(result.stop)
    if not (proposal := _earlier(scene, result)):
        _look_again(scene, result)
        onto = _fitting(scene, result, _tip(scene))
        commits = result.commits(_committer(scene), onto)
        if not scene.hub.remote.push(commits[-1], review.branch, replacing=review.head):
            raise overtaken
        proposal = _record(scene, result, onto, commits)
    _show_proof(scene, watched, proposal)
    text = f"This conflicted with {default}, so I have redone and verified it, keeping to the feedback here."
    scene.hub.comment_once(number, f"{text}\n\n{hidden}")


def _look_again(scene: Scene, result: Result) -> None:
    if (pause := scene.state.pause) and not result.plan.trial:
        raise HaltError(Stop("paused", pause))


def _still_open(scene: Scene, review: Review) -> Watched:
    if watched := scene.watched(review.pull):
        return watched
    raise HaltError(Stop("nothing-to-do", f"#{review.pull} was closed during the run."))


def _tip(scene: Scene) -> str:
    return scene.hub.remote.fetch(scene.default_branch) or scene.commit


def _fitting(scene: Scene, result: Result, onto: str) -> str:
    """The proof holds on another commit only if the files that the patch changes are the same there."""
    repo, base = scene.hub.remote.repo, result.plan.base
    tree = base
    for increment in result.work.increments:
        tree = repo.applied(tree, increment.patch)
    if clash := sorted(set(repo.changed(base, tree)) & set(repo.changed(base, onto))):
        raise HaltError(
            Stop("nothing-to-do", f"{clash[0]} changed during the run. The next run starts afresh.")
        )
    return onto


def _committer(scene: Scene) -> Repo:
    return scene.hub.remote.repo.as_author(scene.hub.login, f"{scene.hub.login}@users.noreply.github.com")


def _earlier(scene: Scene, result: Result) -> Proposal | None:
    trail = scene.state.trails.get(result.branch)
    return next((p for p in trail.proposals if p.id == result.proposal_id), None) if trail else None


def _record(scene: Scene, result: Result, onto: str, commits: list[str]) -> Proposal:
    """At once, so that whatever fails next, a later run knows the branch and its commits as the loop's."""
    proposal = result.proposal(scene.hub.remote.repo, onto, commits, scene.hub.login)
    scene.note(proposal, *result.lessons(None))
    # Without a ledger the run will end red, but only an open pull request keeps the next from paying again.
    with suppress(GitError):
        scene.save()
    return proposal


def _show_proof(scene: Scene, watched: Watched, proposal: Proposal) -> None:
    set_status(scene, proposal)
    body = refreshed(watched.pull.body, scene.loop, scene.state.trails[proposal.branch].proposals)
    if body != watched.pull.body:
        scene.hub.edit_pull(watched.pull.number, body=body)
