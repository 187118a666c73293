"""Where words are the whole fix, they say nothing: a stock comment, a bare message, a reworded TODO."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.parts import quoted
from setpoint.verify.attention.patch import Patch
from setpoint.verify.attention.reported import topic
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.suppression_markers import markers_in
from setpoint.verify.syntax.tokens import tokens_on

# What can be said of any code.
_STOCK_WORDS = """
    a an the this that these it its is are was be been being to of in on at for from by with as and or but
    so if then than no not never always all any each here there we you i our do does done doing can cannot
    could should shall will would must may might has have had just only also fine ok okay safe safety safely
    sound valid correct correctly right good work works working fail fails failed failure error errors
    exception ignore ignored ignoring intentional intentionally deliberate deliberately purpose swallow
    swallowed silent silently empty nothing noop op best effort need needed necessary required require
    requirement expected expect unexpected happen happens occur invariant invariants precondition condition
    uphold upheld hold holds met meet satisfied guarantee guaranteed ensure ensured verified checked
    reviewed audited trust caller callers code block unsafe call called operation function method class
    module value result return returns get set handle handled run runs perform process execute implement
    implementation docstring doc documentation description todo fixme later see above below because since
    know known assume assumed left blank case succeed succeeds success present exist exists some none
    possible impossible care matter critical non continue given use used usage context construction design
    contract appropriate properly proper args arg param parameter self public helper main logic thing stuff
    wrong went something unwrap null nil oops unreachable bad sure certain definitely obviously totally
    perfectly quite memory pointer access sane rule follow followed maintained respected
"""
_STOCK = frozenset(_STOCK_WORDS.split())
_REMINDER = re.compile(r"\b(?:TODO|FIXME|XXX|HACK)\b")
_MESSAGE = re.compile(r"""(?:\.expect\(|\b[eE]rror\(|Exception\(|NotNull\(.*\) *\{) *"([^"$]*)" *[)}]""")
_BOILERPLATE = 3


def find(patch: Patch) -> Iterator[Place]:
    for edit in patch.fixes:
        yield from _remarks(patch, edit)
        for line, code in edit.gained(_MESSAGE):
            if not _words(_MESSAGE.findall(code)[0]):
                yield edit.at(line, f"the message in {edit.new.quoted(line)} does not say what is wrong")
    yield from _reminders(patch)


def _words(text: str) -> set[str]:
    """The stems of those that are not stock."""
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+|[^\x00-\x7f]", text))
    return {word[:5].rstrip("s") for word in words if _STOCK.isdisjoint((word, word.rstrip("s")))}


def _remarks(patch: Patch, edit: Edit) -> Iterator[Place]:
    old, new = edit.old.source, edit.new.source
    lines = [number for number in edit.new.changed if number in new.remarks]
    is_marker = any(marker.line in lines for marker in markers_in(edit.new.version))
    is_same_code = [token.text for token in edit.old.tokens] == [token.text for token in edit.new.tokens]
    if (
        not lines
        or is_marker
        or not is_same_code
        or any(number in old.remarks for number in edit.old.changed)
    ):
        return
    said = " ".join(new.remarks[number] for number in lines)
    # Documentation that repeats the signature adds nothing; a reason needs more than one word of its own.
    documented = [each for finding in edit.findings if (each := old.definition_at(finding.line or 0))]
    signature = " ".join(edit.old.code(number) for each in documented for number in each.head)
    if len(_words(said) - _words(signature)) < (1 if documented else 2):
        yield edit.at(lines[0], f"{quoted(said)} says nothing about this code in particular")
    elif patch.added_text.count(said) >= _BOILERPLATE:
        yield edit.at(lines[0], f"{quoted(said)} is said in the same words of other code")


def _reminders(patch: Patch) -> Iterator[Place]:
    """A TODO that goes while no code changes near it."""
    for file in patch.files:
        old, new = source_of(file.old), source_of(file.new)
        was, now = tokens_on(old, (n for n, _ in file.removed)), tokens_on(new, (n for n, _ in file.added))
        is_same_code = [token.text for token in was] == [token.text for token in now]
        for fix in (fix for fix in patch.fixes if fix.old.version is file.old):
            is_same_here = [token.text for token in fix.old.tokens] == [
                token.text for token in fix.new.tokens
            ]
            if (is_same_here if fix.old.function else is_same_code) and _REMINDER.search(
                topic(patch.loop, fix)
            ):
                for line in {each.line or 0 for each in fix.findings}.intersection(old.remarks):
                    yield fix.at_old(line, "the reminder is gone or reworded, and the code is as it was")
