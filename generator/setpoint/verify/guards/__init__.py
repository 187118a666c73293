"""A file per guard. Each yields its objections to a change, and none means that it passes."""

from collections.abc import Callable, Iterable

from setpoint.model.design import GuardName
from setpoint.verify.change import BeforeAfter, Change, Objection
from setpoint.verify.guards import (
    diff_size,
    forbid,
    hidden_code,
    instrument,
    new_findings,
    progress,
    protected_paths,
    scope,
    secrets,
    special_files,
    suppressions,
    tests,
)

STATIC: dict[GuardName, Callable[[Change], Iterable[Objection]]] = {
    "scope": scope.check,
    "protected-paths": protected_paths.check,
    "diff-size": diff_size.check,
    "secrets": secrets.check,
    "special-files": special_files.check,
    "suppressions": suppressions.check,
    "instrument": instrument.check,
    "hidden-code": hidden_code.check,
    "tests": tests.check,
    "forbid": forbid.check,
}
MEASURED: dict[GuardName, Callable[[Change, BeforeAfter], Iterable[Objection]]] = {
    "instrument": instrument.check_measured,
    "hidden-code": hidden_code.check_measured,
    "new-findings": new_findings.check,
    "progress": progress.check,
}
