"""The next batch's size: it grows by one while reviewers merge, and halves when a change is refused."""

from collections.abc import Iterable

from setpoint.model.design import Controller
from setpoint.model.records import AnyRecord, Closed, Proposal, Run


def batch_size(controller: Controller, records: Iterable[AnyRecord]) -> tuple[int, str]:
    """The size and the reason for it. A pure function of the ledger."""
    if not controller.batch_range:
        return controller.batch, ""
    low, high = controller.batch_range
    size, why = min(max(controller.batch, low), high), "no review has moved it yet"
    repairs: set[str] = set()  # a repair to the skill says nothing about the size of changes
    for record in records:
        match record:
            case Proposal() if record.policy.repairs_skill:
                repairs.add(record.branch)
            case Closed() if record.branch in repairs:
                pass
            case Run(outcome="rejected") if record.policy.new_work:
                size, why = max(size // 2, low), "it shrank after a change was rejected"
            case Closed(merged=False, by_person=True):
                size, why = max(size // 2, low), "it shrank after a pull request was closed"
            case Closed(merged=True, corrected=False):
                size, why = min(size + 1, high), "it grew after a pull request was merged without correction"
            case Closed(merged=True):
                why = "it held after a pull request needed correcting"
    return size, f"The batch is {size}, within {low} to {high}: {why}."
