"""The orders in which findings are taken. Ours keep a file's findings together, for narrow diffs."""

from collections import defaultdict
from collections.abc import Iterable

from setpoint.control.units import unit_of
from setpoint.model.design import Order
from setpoint.model.history import History
from setpoint.model.measurement import Finding


def rank(findings: Iterable[Finding], order: Order, history: History, unit: str = "finding") -> list[Finding]:
    """Ranks files, or folders if those are the unit. Ignored findings are ranked by their entry."""
    listed = list(findings)
    if order == "sensor":
        return listed

    def group(finding: Finding) -> str:
        return unit_of(finding, unit) if unit == "folder" else finding.ignored_by or finding.path or ""

    debt: dict[str, float] = defaultdict(float)
    heat: dict[str, float] = defaultdict(float)
    for finding in listed:
        debt[group(finding)] += finding.weight
        heat[group(finding)] += finding.weight * history.churn.get(finding.path or "", 0)

    def priority(name: str) -> tuple[float, float, str]:
        if order == "hotspot":
            return -heat[name], -debt[name], name
        return (debt[name] if order == "easiest" else -debt[name]), 0, name

    priorities = {name: priority(name) for name in debt}
    return sorted(listed, key=lambda f: (priorities[group(f)], f.path or "", f.line or 0, f.rule, f.id))
