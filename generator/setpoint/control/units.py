"""`controller.unit`: the findings that a batch takes together or not at all."""

import posixpath
from collections.abc import Iterable, Sequence

from setpoint.model.measurement import Finding


def unit_of(finding: Finding, unit: str) -> str:
    """A folder is the files directly in it. A finding with no file stands alone."""
    if unit == "finding" or not finding.path:
        return finding.id
    return finding.path if unit == "file" else posixpath.dirname(finding.path) + "/"


def completed(picked: Sequence[Finding], others: Iterable[Finding], unit: str) -> list[Finding]:
    """The picked findings, then those of the others that share a unit with one."""
    ids, units = {f.id for f in picked}, {unit_of(f, unit) for f in picked}
    return [*picked, *(f for f in others if f.id not in ids and unit_of(f, unit) in units)]
