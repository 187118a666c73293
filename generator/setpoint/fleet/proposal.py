"""Decide which commit the fleet's branch should point to in one repository, and make it if need be."""

from collections.abc import Sequence

from setpoint.config.load import load_loop
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.fleet import pull_request
from setpoint.fleet.branch import Checkout
from setpoint.fleet.installing import Skipped, write_loop
from setpoint.fleet.preset import Preset, digest
from setpoint.fleet.shares import Share
from setpoint.forge.fleet import BranchPull
from setpoint.render import runtime


def proposed_commit(
    checkout: Checkout, pulls: Sequence[BranchPull], preset: Preset, share: Share, trial_tree: TrialTree
) -> str:
    """The branch's own tip if that will do. Raises Skipped if no branch is needed, or none is wanted."""
    repo, base, tip = checkout.repo, checkout.base, checkout.tip
    is_new = repo.read(base, preset.config_path) is None
    _respect_a_no(checkout, pulls, preset, is_new=is_new)
    if tip and (any(p.is_merged and p.head == tip for p in pulls) or repo.is_ancestor(tip, base)):
        tip = None  # all of it is merged, so it may go
    made_from = checkout.made_from() if tip else None
    fingerprint, after_a_trial = (_fingerprint(preset, share, tried) for tried in (trial_tree.consent, True))
    is_fresh = made_from and not checkout.is_overtaken(preset.folder)
    if tip and is_fresh and made_from in (fingerprint, after_a_trial):
        return tip

    theirs = None if made_from else tip
    copy = theirs and repo.read(theirs, preset.copy_path)
    is_waiting = copy and (any(p.is_open for p in pulls) or copy != repo.read(base, preset.copy_path))
    start = theirs if theirs and is_waiting else base
    checkout.switch(start)
    tree = checkout.staged(write_loop(trial_tree, preset, share))
    if tree == repo.tree_of(base):
        raise Skipped("The loop is up to date.")
    if tip and (is_fresh or start == tip) and tree == repo.tree_of(tip):
        return tip
    if theirs and start != theirs:
        help = "merge, rename or delete that branch, and run this again"
        raise UsageError(f"{preset.branch} holds someone's commits, which would be lost", help)
    loop = load_loop(repo.path, preset.name)
    subject = pull_request.title(loop, is_new=is_new and not theirs)
    return checkout.commit(tree, subject, None if theirs else fingerprint, sign_off=loop.flow.sign_off)


def _respect_a_no(checkout: Checkout, pulls: Sequence[BranchPull], preset: Preset, *, is_new: bool) -> None:
    closed = pull_request.refused(pulls)
    if closed and (is_new or pull_request.marked(closed).get("offer") == pull_request.offer(preset)):
        raise Skipped(f"#{closed.number} was closed, which is a no. Reopen it to take that back.")
    if is_new and (
        any(pull.is_merged for pull in pulls)
        or checkout.repo.text("rev-list", "-1", checkout.base, "--", preset.copy_path)
    ):
        raise Skipped("The loop was removed there, which is a no. Restore its files to take that back.")


def _fingerprint(preset: Preset, share: Share, tried: bool) -> str:
    """Of all that the fleet puts into a commit. The lock file holds the hashes of this very Setpoint."""
    build = runtime.vendored_files()[runtime.LOCK_PATH].decode()
    return digest([preset.digest, share.schedule, share.monthly_usd, build, tried])
