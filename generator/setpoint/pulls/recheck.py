"""Publish a fresh verdict on a pull request, and bring its branch up to date if that was the point."""

from msgspec.structs import replace

from setpoint.cycle.stops import HaltError
from setpoint.model.job_values import PullContext, Stop
from setpoint.model.records import Done, Proposal
from setpoint.pulls import replies
from setpoint.pulls.branch import Branch, merged_tree, parents_of
from setpoint.pulls.create import withdraw
from setpoint.pulls.open_pull import OpenPull, rechecked_id
from setpoint.pulls.push import Push, nothing, overtaken
from setpoint.system.remote import PushRefusedError
from setpoint.text import commit_message
from setpoint.text.markdown import code, defuse, fenced
from setpoint.text.words import figure


def recheck(push: Push, review: PullContext, current: OpenPull) -> None:
    observed, result, pull = push.observed, push.result, current.pull
    tried = Done(id=rechecked_id(review.head, result.plan.commit))
    default = code(observed.default_branch)
    if stop := result.stop:
        if pull.head != review.head:
            raise overtaken(review.branch)
        _turn_down(push, review, current, stop)
        observed.note(tried)
        raise HaltError(replace(stop, outcome="nothing-to-do", failure=None))  # the loop did its job
    if not (proposal := push.earlier):
        try:
            proposal = _record(
                push, review, current, _update(push, review, current) if review.updates else []
            )
        except PushRefusedError as error:
            refusal = fenced(defuse(error.message))
            _say(push, review, f"GitHub refused my update from {default}. Try “Update branch”.\n\n{refusal}")
            observed.note(tried)
            raise nothing(f"#{pull.number} could not be brought up to date: {error.message}") from None
    push.show_proof(pull, proposal)
    if review.commands:
        is_merge = len(parents_of(observed.forge.remote.repo, proposal.tip)) > 1
        how = (
            f"Merged {default} in, so that no commit is rewritten," if is_merge else f"Rebased onto {default}"
        )
        moved = f"{figure(proposal.verdict.before)} to {figure(proposal.verdict.after)}"
        _say(push, review, f"{how} as {proposal.tip[:10]}, and verified: {moved}.")


def _turn_down(push: Push, review: PullContext, current: OpenPull, stop: Stop) -> None:
    observed, pull, plan = push.observed, current.pull, push.result.plan
    default = code(observed.default_branch)
    if stop.is_obsolete:
        text = f"Others have fixed what this is about: {default} has none of its findings left."
        if current.can_replace:
            withdraw(observed, pull, f"{text} So I am closing it.")
        else:
            _say(push, review, f"{text} A person has had a hand in it, so it is yours to close.")
        return
    words = f"Not verified: it fails when merged with {plan.commit[:7]}"
    observed.forge.set_status(pull.head, observed.loop.status_name, words, plan.url, "failure")
    text = (
        f"Merged with {default} as it is now, this fails the loop's verification, so the branch stays as it "
        f"is. {default} may be at fault itself; I will look again when either moves."
    )
    _say(push, review, f"{text}\n\n{fenced(defuse(stop.reason[:6000]))}")


def _say(push: Push, review: PullContext, text: str) -> None:
    """To whoever asked; or else once for this head."""
    observed, number = push.observed, review.pull or 0
    if review.commands:
        observed.note(*replies.about_an_update(observed.loop, number, review.commands, text))
    else:
        observed.comment_once(number, text, f"rechecked:{review.head}")


def _record(push: Push, review: PullContext, current: OpenPull, commits: list[str]) -> Proposal:
    observed, result = push.observed, push.result
    if not commits and current.pull.head != review.head:
        raise overtaken(review.branch)
    head = commits[-1] if commits else review.head
    proposal = result.proposal(observed.forge.remote.repo, review.origin, [review.head], observed.forge.login)
    # People's files are not the loop's, however often it has verified them.
    proposal = replace(proposal, commits=tuple(commits), head=head, files=(), remembered=(), targets=())
    observed.note(proposal)
    observed.try_to_save()
    return proposal


def _update(push: Push, review: PullContext, current: OpenPull) -> list[str]:
    """Push the commits that bring it up to date. Their tree is the one that was verified."""
    remote, tip = push.observed.forge.remote, push.result.plan.commit
    push.require_no_pause()
    remote.recover(review.head)
    branch = Branch(remote, current.history, review.head, tip, review.origin)
    tree = remote.repo.applied(tip, review.patch)
    commits = [] if branch.by_others else _rebased(push, branch)
    if not commits or remote.repo.tree_of(commits[-1]) != tree:
        title = commit_message.title(push.observed.loop, f"Merge {push.observed.default_branch}")
        message = push.result.commit_message(push.as_the_loop, title).encode()
        parents = ("-p", review.head, "-p", tip)
        commits = [push.as_the_loop.text("commit-tree", "--no-gpg-sign", *parents, tree, input=message)]
    commits = push.signed(commits, current.pull.head)
    if current.pull.head != commits[-1] and not remote.push(
        commits[-1], review.branch, replacing=review.head
    ):
        raise overtaken(review.branch)
    return commits


def _rebased(push: Push, branch: Branch) -> list[str]:
    """Empty if one of its commits conflicts on the way."""
    repo, commits = push.as_the_loop, [branch.tip]
    for commit in branch.commits:
        parent, *merged_in = parents_of(repo, commit)
        if merged_in:
            continue
        # A cherry-pick with no work tree: the stand-in makes the commit's parent the merge base.
        stand_in = repo.commit(repo.tree_of(commits[-1]), parent, "Stand-in")
        if not (tree := merged_tree(repo, stand_in, commit)):
            return []
        commits.append(repo.commit(tree, commits[-1], repo.text("log", "-1", "--format=%B", commit) + "\n"))
    return commits[1:]
