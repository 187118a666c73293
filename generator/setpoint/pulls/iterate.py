"""One more commit on a pull request, for commands or for red checks, and the word on how that went."""

from collections.abc import Sequence

from msgspec.structs import replace

from setpoint.cycle.stops import HaltError, failed
from setpoint.forge.values import Pull
from setpoint.model.job_values import PullContext, Remark, Stop
from setpoint.model.memory import HEADINGS
from setpoint.model.records import Proposal
from setpoint.pulls import auto_merge, replies
from setpoint.pulls.comments import answered_id
from setpoint.pulls.open_pull import OpenPull
from setpoint.pulls.push import Push, nothing, overtaken
from setpoint.system.git import GitError
from setpoint.system.templates import fill


def iterate(push: Push, review: PullContext, current: OpenPull | None) -> None:
    """`current` is None for one that was closed during the run. Its guidance still holds."""
    observed, result = push.observed, push.result
    proposal, stop = push.earlier, result.stop or _objection(push, review)
    if not proposal and _is_answered(push, review, current):
        raise nothing("The commands have been answered already.")
    if current and not proposal and not stop:
        push.require_no_pause()
        try:
            proposal = _push(push, review, current.pull)
        except GitError as error:
            stop = failed(result.plan, "publish", "push", f"{error.message}\n{error.help}", error.help)
    if not stop:
        observed.note(*result.records_to_keep(None))
    for commands in replies.by_place(review.commands):
        text = _reply(push, commands, proposal, stop, is_open=bool(current))
        observed.note(*replies.owed(observed.loop, review.pull or 0, commands, text))
    observed.try_to_save()
    if current and proposal:
        push.show_proof(current.pull, proposal)
    if current and result.plan.policy.fixes_checks and (proposal or not stop):
        text = fill("github/fix_ci.md.j2", result=result, review=review, proposal=proposal)
        observed.comment_once(current.pull.number, text.strip(), f"fix-ci:{result.plan.id}")
    if stop and stop.outcome == "rejected" and result.plan.policy.fixes_checks:
        stop = replace(stop, outcome="nothing-to-do", failure=None)  # `flow.fix_ci` bounds these
    if stop:
        raise HaltError(stop)
    if not proposal:
        raise nothing(
            "The agent changed nothing." if current else f"#{review.pull} was closed during the run."
        )


def _is_answered(push: Push, review: PullContext, current: OpenPull | None) -> bool:
    """By another run, or deleted. Who may give commands was settled by the gate."""
    done = push.observed.state.ids
    if not current:
        return any(answered_id(command.id) in done for command in review.commands)
    waiting = {str(comment.id) for comment in current.conversation.unreplied(done)}
    return any(command.id not in waiting for command in review.commands)


def _objection(push: Push, review: PullContext) -> Stop | None:
    """What no guard can see, since it takes the default branch or the mode to tell."""
    repo, result = push.observed.forge.remote.repo, push.result
    patched = repo.applied(review.head, result.work.increments[0].patch)
    on_base = set(repo.changed(review.origin, result.plan.commit)) - set(
        repo.changed(review.origin, review.head)
    )
    if copied := (push.patched & on_base) - set(repo.changed(result.plan.commit, patched)):
        return Stop(
            "nothing-to-do",
            f"The agent copied {min(copied)} from {result.plan.default_branch}, which would only add to "
            "the diff. `/iterate rebase` brings the branch up to date.",
        )
    verdict = result.proof.verdict
    has_gain = verdict.after is None or verdict.after != verdict.before or result.loop.sensor.lagging
    if result.plan.policy.fixes_checks and push.patched and not has_gain:
        return Stop("nothing-to-do", "The agent made the checks pass by undoing the change.")
    return None


def _push(push: Push, review: PullContext, pull: Pull) -> Proposal | None:
    """None if there is nothing to push. People's commits since the gate are kept, if the proof allows."""
    remote = push.observed.forge.remote
    since = remote.repo.text("rev-list", "--first-parent", "--reverse", f"{review.head}..{pull.head}")
    # If a person has force-pushed, the proof is about code that is no longer there.
    for onto in [review.head, *since.split()] if remote.repo.is_ancestor(review.head, pull.head) else ():
        if push.clash(onto):
            break
        if not (commits := push.commits_on(onto, pull.head)):
            return None
        if remote.repo.is_ancestor(commits[-1], pull.head):  # from an attempt that was interrupted
            return push.record(onto, commits)
        if onto == pull.head:
            auto_merge.disable(push.observed, pull, "since I am about to add a commit")
            # With a lease: a plain push would bring back a commit that was force-pushed away just now.
            if remote.push(commits[-1], review.branch, replacing=onto):
                return push.record(onto, commits)
    text = "The branch changed while I worked, so I have left it alone. The next run starts from there."
    push.observed.comment_once(pull.number, text, f"overtaken:{review.head}")
    raise overtaken(review.branch)


def _reply(
    push: Push, commands: Sequence[Remark], proposal: Proposal | None, stop: Stop | None, *, is_open: bool
) -> str:
    """For one thread, or for the conversation. Nothing is "done" without a commit."""
    result, review = push.result, push.result.plan.review
    assert review
    ids, path = {command.id for command in commands}, commands[0].path
    said = [a for each in result.work.increments for a in each.report.answers if str(a.source) in ids]
    is_alone = len(commands) == len(review.commands)
    claims = [answer.done for answer in said] or [is_alone or not path or path in push.patched]
    sources = {command.url for command in commands}
    return fill(
        "github/reply.md.j2",
        result=result,
        stop=stop,
        proposal=proposal,
        is_open=is_open,
        extent="all" if all(claims) else "part" if any(claims) else "none",
        is_unsaid=not said and not is_alone and bool(path),
        path=path,
        is_in_file=path in push.patched,
        words=result.message if is_alone or not path else "",
        answers=[answer.text for answer in said if path or not answer.done],
        memory=[entry for entry in result.new_memory if not path or is_alone or entry.source in sources],
        headings=HEADINGS,
    )
