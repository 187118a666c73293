"""A file per kind of place at which a reviewer should look. None of them rejects anything."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from setpoint.verify.attention import (
    alias,
    cast,
    changed_value,
    default_value,
    empty_words,
    form_only,
    lost_code,
    out_of_sight,
    respelled,
    swallowed_error,
    unrelated_edit,
    weaker_test,
)
from setpoint.verify.attention.edits import Place
from setpoint.verify.attention.patch import Patch


class Kind(NamedTuple):
    find: Callable[[Patch], Iterable[Place]]
    looks_for: str


# Of several kinds at one line, only the first is shown.
KINDS = {
    "weaker-test": Kind(weaker_test.find, "weaker tests"),
    "swallowed-error": Kind(swallowed_error.find, "swallowed errors"),
    "cast": Kind(cast.find, "casts and loose types"),
    "alias": Kind(alias.find, "aliases and wrappers"),
    "respelled": Kind(respelled.find, "findings that are only spelt differently"),
    "out-of-sight": Kind(out_of_sight.find, "code moved out of the sensor's sight"),
    "default-value": Kind(default_value.find, "made-up defaults"),
    "form-only": Kind(form_only.find, "fixes in form only"),
    "empty-words": Kind(empty_words.find, "comments that say nothing"),
    "changed-value": Kind(changed_value.find, "changed constants and conditions"),
    "lost-code": Kind(lost_code.find, "lost calls, arguments and checks"),
    "unrelated-edit": Kind(unrelated_edit.find, "edits that serve no finding"),
}
