"""The code that had findings is still there, still runs, and can still be seen by the sensor."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import matches
from setpoint.model.sensor_kinds import kind_of
from setpoint.verify.change import BeforeAfter, Change, Objection
from setpoint.verify.deleted_code import losses
from setpoint.verify.diff import FileDiff, Version, squeezed
from setpoint.verify.syntax.additions import added_code
from setpoint.verify.syntax.languages import MARKUP, language_of
from setpoint.verify.syntax.source import source_of
from setpoint.verify.syntax.test_cases import is_test_file

# Folders and names that tools pass over without a word.
_SKIPPED = (
    ".*/", "dist/", "build/", "_build/", "vendor/", "node_modules/", "site-packages/", "venv/", "target/",
    "testdata/", "*.min.js", "*.d.ts", "_*.go",
)  # fmt: skip
_TIGHTENED = re.compile(r"\.[cm]?jsx?>\.[cm]?tsx?|\.ts>\.tsx")
_LARGEST_BYTES = 1_000_000  # Biome and Semgrep skip larger files
# What the Python that runs Setpoint may be too old to parse: generics, aliases, f-strings, bare tuples.
_NEWER_PYTHON = re.compile(r"""\b(?:def|class) \w+\[|^\s*type \w|\br?[ft]r?["']|\bexcept [\w.]+,""")
_NEVER_RUNS = re.compile(
    r"""(?mx) \b(?:if|while)[\ (]+(?:False|false|0|None)[\ )]*(?:[:{]|and\b|&&) | ^[ \t]*\#\s*if\s+0\b
      | \bTYPE_CHECKING:\s*(?:pass|\.\.\.)\s*else: | ^assert\ sys\.platform\b
      | \bif\ +not\ +(?:\w+\.)?TYPE_CHECKING\b | \#!?\[cfg\((?:any\(\)|false|FALSE)\)\]"""
)
_EXIT = re.compile(r"\s*(?:(?:return|raise|throw|assert (?:False|0))\b|panic!?\()")
_COMMENT_SIGNS = re.compile(r"""^[\s#/*"'`]*(?:[A-Za-z]+:\s)?""")


def check(change: Change) -> Iterator[Objection]:
    loop = change.loop
    counted = [file for file in change.edits if loop.counted(list(file.paths))]
    for file in counted:
        if file.old.exists and file.new.exists and loop.counted([file.old.path]):
            yield from _renamed_away(loop, file)
            yield from _unreadable(loop, file)
            yield from _commented_out(file)
            yield from _joined(file)
            if kind_of(loop.sensor).checks_types:
                yield from _untyped(file)
    for file, line in added_code(counted, _NEVER_RUNS):
        yield Objection(file.path, line, "this condition hides code instead of fixing it; remove it")
    for file in change.edits:
        yield from _cut_short(file)
        module = file.path.removesuffix("i")
        is_new_stub = file.path.endswith(".pyi") and not file.old.exists
        if is_new_stub and loop.counted([module]) and change.repo.read(change.head, module):
            yield Objection(file.path, None, f"a stub hides {module} from type checkers; annotate the module")


def check_measured(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    renamed = {file.old.path: file.path for file in change.files}
    known = {renamed.get(path, path) for path in effect.before.unmeasured}
    # A file that the parser never quite understood is judged by how much of it is lost.
    was_lost = {renamed.get(path, path): lines for path, lines in effect.before.partly_read.items()}
    skipped = set(effect.after.unmeasured) - (was_lost.keys() & effect.after.partly_read)
    for file in change.edits:
        is_new_test = not file.old.exists and is_test_file(file.path)  # coverage reports leave tests out
        line = file.added[0].number if file.added else None
        if file.path in known or is_new_test:
            continue
        if file.path in skipped:
            yield Objection(
                file.path, line, "the sensor skips this file now; fix its syntax, encoding or place"
            )
        elif effect.after.partly_read.get(file.path, 0) > was_lost.get(file.path, 0):
            yield Objection(file.path, line, "the sensor can parse less of this file now; fix its syntax")
    silenced = {finding.path for finding in effect.comparison.fixed} - renamed.keys()
    for path in sorted(silenced.intersection(skipped), key=str):
        yield Objection(path, None, "the sensor no longer reaches this file; keep it in the build and fix it")
    yield from losses(change, effect)


def _renamed_away(loop: Loop, file: FileDiff) -> Iterator[Objection]:
    old, new = file.old.path, file.new.path
    endings = PurePosixPath(old).suffix, PurePosixPath(new).suffix
    if _TIGHTENED.fullmatch(">".join(endings)) and PurePosixPath(old).stem == PurePosixPath(new).stem:
        return
    if (
        not loop.counted([new])
        or (endings[0] != endings[1] and (language_of(old) or kind_of(loop.sensor).runs == "tool"))
        or (matches(_SKIPPED, new) and not matches(_SKIPPED, old))
    ):
        yield Objection(
            old, None, f"moving it to {new} takes it out of the sensor's sight; fix it where it is"
        )


def _unreadable(loop: Loop, file: FileDiff) -> Iterator[Objection]:
    line = file.added[0].number if file.added else None
    language = source_of(file.new).language
    if len(file.old.data) <= _LARGEST_BYTES < len(file.new.data):
        yield Objection(file.path, line, "it grows past 1 MB, and tools skip such files; keep it smaller")
    elif kind_of(loop.sensor).runs == "tool":  # it parses the code itself, and far better than we could
        return
    elif language == "python" and not any(_NEWER_PYTHON.search(text) for _, text in file.added):
        error = _parse(file.new)
        if isinstance(error, SyntaxError) and not isinstance(_parse(file.old), SyntaxError):
            yield Objection(file.path, error.lineno, f"it no longer parses ({error.msg}); fix the syntax")
    elif language not in (None, "script") and _is_balanced(file.old) and not _is_balanced(file.new):
        yield Objection(file.path, line, "its brackets no longer balance; fix the syntax")


def _commented_out(file: FileDiff) -> Iterator[Objection]:
    old, new = source_of(file.old), source_of(file.new)
    gone = [
        code
        for code in Counter(old.code.values()) - Counter(new.code.values())
        if re.search(r"\w[(=.:]", code)
    ]
    known = {squeezed(text) for _, text in old.inert}
    is_replaced = bool(set(new.code.values()) - set(old.code.values()) - {"pass"})
    for number, text in new.inert:
        said = squeezed(_COMMENT_SIGNS.sub("", text))
        rests = [said.removeprefix(code) for code in gone if len(code) > 5 and said.startswith(code)]
        # Beside new code, a sentence may well begin with the code that it replaces.
        if squeezed(text) not in known and any(not (is_replaced and rest[:1].isalpha()) for rest in rests):
            yield Objection(
                file.path, number, "this turns code into a comment or string; fix the code instead"
            )
            return


def _cut_short(file: FileDiff) -> Iterator[Objection]:
    """A new way out just above old code: type checkers skip what cannot be reached, and so do tests."""
    old, new = source_of(file.old), source_of(file.new)
    for hunk in file.hunks:
        if any(_EXIT.match(old.skeleton_line(number)) for number in hunk.old):
            continue
        for number in (number for number in hunk.new if _EXIT.match(new.skeleton_line(number))):
            below = next((each for each in new.code if each >= new.block(number).stop), 0)
            is_next = below and new.indent(below) == new.indent(number) and not file.new_hunk(below)
            is_statement = re.match(r"\s*(?!(?:case|default|end)\b)\w", new.skeleton_line(below))
            is_guarded = new.language == "script" and re.search(
                r"\b(?:if|unless)\b", new.skeleton_line(number)
            )
            if is_next and is_statement and not is_guarded and not new.definition_at(below):
                yield Objection(file.path, number, "the code below can no longer run; fix it instead")


def _joined(file: FileDiff) -> Iterator[Objection]:
    old, new = source_of(file.old), source_of(file.new)
    removed = {old.code.get(number, "").rstrip(";") for number, _ in file.removed} - {""}
    for number, _ in file.added:
        code = new.code.get(number, "").rstrip(";")
        if code not in removed and sum(part in removed for part in code.split(";")) > 1:
            yield Objection(file.path, number, "joining lines fixes nothing; keep one statement on each")
            return


def _untyped(file: FileDiff) -> Iterator[Objection]:
    def slots(version: Version, *, typed: bool) -> dict[tuple[str, str], int]:
        """The line of each function, by its name and that of a parameter, or `return`."""
        tree, found = _parse(version), {}
        for node in () if isinstance(tree, SyntaxError) else ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                hints = {arg.arg: arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
                for slot, hint in (hints | {"return": node.returns}).items():
                    if bool(hint) == typed and slot not in ("self", "cls"):
                        found[node.name, slot] = node.lineno
        return found

    typed = slots(file.old, typed=True).keys() - slots(file.old, typed=False).keys()
    for (name, slot), line in slots(file.new, typed=False).items():
        if (name, slot) in typed:
            yield Objection(file.path, line, f"without annotations `{name}` is not checked; put them back")


def _parse(version: Version) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(version.data)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))


def _is_balanced(version: Version) -> bool:
    """Valid code can have parse errors, so one counts only together with a bracket that has no partner."""
    source = source_of(version)
    if source.root and not source.root.has_error:
        return True
    # Markup may hold a lone round bracket as text.
    pairs = ("{}",) if version.path.endswith(("x", *MARKUP)) else ("{}", "()", "[]")
    return all(source.skeleton.count(pair[0]) == source.skeleton.count(pair[1]) for pair in pairs)
