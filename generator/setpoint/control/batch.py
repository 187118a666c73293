"""The next batch's size: it grows while reviewers merge, halves after a refusal, and fits the diff."""

from collections.abc import Iterable

from setpoint.model.design import Controller
from setpoint.model.records import AnyRecord, Closed, Failure, Proposal, Reverted, Run

DIFF_SHARE = 0.8
"""How much of `verify.max_diff_lines` a batch is planned to fill, since fixes differ in size."""

_RECENT_CHANGES = 3


def batch_size(
    controller: Controller, records: Iterable[AnyRecord], max_diff_lines: int | None = None
) -> tuple[int, str]:
    """The size and the reason for it. A pure function of the ledger."""
    if not controller.batch_range:
        return controller.batch, ""
    low, high = controller.batch_range
    size, why = min(max(controller.batch, low), high), "no review has moved it yet"
    repairs: set[str] = set()  # a repair to the skill says nothing about the size of changes
    changes: list[Proposal] = []
    for record in records:
        match record:
            case Proposal() if record.policy.repairs_skill:
                repairs.add(record.branch)
            case Proposal() if record.policy.picks and record.verdict.diff_lines and record.verdict.fixed:
                changes.append(record)
            case Closed() if record.branch in repairs:
                pass
            case Run(outcome="rejected") if record.policy.new_work:
                size, why = size // 2, "it shrank after a change was rejected"
            case Run(failure=Failure(stage="actuator", kind="timeout" | "cap" | "cut-off")) if (
                record.policy.new_work
            ):
                size, why = size // 2, "it shrank after the agent ran out of time or tokens"
            case Reverted():
                size, why = size // 2, "it shrank after fixes were reverted"
            case Closed(merged=False, by_person=True):
                size, why = size // 2, "it shrank after a pull request was closed"
            case Closed(merged=True, corrected=False):
                # One more finding would seldom add a whole file.
                size += 1 if controller.unit == "finding" else size
                why = "it grew after a pull request was merged without correction"
            case Closed(merged=True):
                why = "it held after a pull request needed correcting"
        if max_diff_lines and changes and size > (fits := _fitting(changes, max_diff_lines)):
            size, why = fits, f"judging by the latest fixes, no more fit a diff of {max_diff_lines:,} lines"
        size = min(max(size, low), high)
    return size, f"The batch is {size}, within {low} to {high}: {why}."


def _fitting(changes: list[Proposal], max_diff_lines: int) -> int:
    recent = changes[-_RECENT_CHANGES:]
    lines = sum((each.verdict.diff_lines or 0) * len(each.commits) for each in recent)
    return int(max_diff_lines * DIFF_SHARE * sum(len(each.verdict.fixed) for each in recent) / max(lines, 1))
