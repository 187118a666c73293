"""The orders in which findings are taken. Ours keep a file's findings together, for narrow diffs."""

from collections import defaultdict
from collections.abc import Iterable

from setpoint.model.design import Order
from setpoint.model.history import History
from setpoint.model.measurement import Finding


def rank(findings: Iterable[Finding], order: Order, history: History) -> list[Finding]:
    listed = list(findings)
    if order == "sensor":
        return listed
    debt: dict[str, float] = defaultdict(float)
    for finding in listed:
        debt[finding.path or ""] += finding.weight

    def priority(path: str) -> tuple[float, float]:
        if order == "hotspot":
            return -history.churn.get(path, 0) * debt[path], -debt[path]
        return (debt[path] if order == "easiest" else -debt[path]), 0

    priorities = {path: priority(path) for path in debt}
    return sorted(listed, key=lambda f: (priorities[f.path or ""], f.path or "", f.line or 0, f.rule, f.id))
