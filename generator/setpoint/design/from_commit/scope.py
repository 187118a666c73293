"""Where the work that a commit began goes on."""

import posixpath
import re
from collections.abc import Collection, Iterable

from setpoint.design.from_commit.commit import Commit, file_type
from setpoint.design.from_commit.imports import imports_of
from setpoint.model.path_patterns import covered, literal, matches
from setpoint.model.survey import SUFFIXES, Survey, language_of
from setpoint.presets.catalogue import PresetInfo
from setpoint.scan.languages import ecosystem_of

_MOST_FOLDERS = 5


def file_types(paths: Iterable[str]) -> list[str]:
    """Patterns for files like these. JavaScript and TypeScript go together, as do Java and Kotlin."""
    types = []
    for path in paths:
        ecosystem = ecosystem_of(language_of(path) or "")
        akin = [
            f"*{end}" for name, ends in SUFFIXES.items() if ecosystem_of(name) == ecosystem for end in ends
        ]
        types += [file_type(path), *akin]
    return list(dict.fromkeys(types))


def test_patterns(survey: Survey) -> list[str]:
    return list(dict.fromkeys(pattern for language in survey.languages for pattern in language.tests))


def around(paths: Collection[str], files: Collection[str]) -> list[str]:
    """Patterns for those of the files, by type, that share a top folder with one of the paths."""
    tops = set(map(_top, paths))
    kept = sorted({(_top(path), file_type(path)) for path in files if _top(path) in tops})
    if len(tops) > _MOST_FOLDERS:
        return sorted({kind for _, kind in kept})
    return [f"{literal(top)}/**/{kind}" if top else f"/{kind}" for top, kind in kept]


def spared(
    commit: Commit, fixed: list[str], remaining: Collection[str], survey: Survey, preset: PresetInfo | None
) -> list[str]:
    """Patterns for where the old way may stay, if the commit fixed nothing there.

    Tests migrate with the rest, unless the commit passed over findings in them or its preset leaves them out.
    """
    tests = test_patterns(survey)
    passed_over = covered(tests, {file.path for file in commit.files}.intersection(remaining))
    is_for_code = preset and preset.counts == "code"
    groups = [tests] if is_for_code or (passed_over and commit.is_merged) else []
    groups += [[pattern] for pattern in preset.leave_out] if preset else []
    return [
        each for group in groups if not covered(group, fixed) for each in group if covered([each], remaining)
    ]


def replacements(commit: Commit, paths: Collection[str], survey: Survey) -> list[str]:
    """Those of the paths that hold the new way, which may well be built on the old one."""
    modules = {
        "/" + re.sub(r"::|\.", "/", f"{each.module.removeprefix('./')}{tail}")
        for file in commit.files
        for each in imports_of(file.new)
        if each[:3] not in [old[:3] for old in imports_of(file.old)]
        for tail in ("", f".{each.member}")
    }

    def is_imported(path: str) -> bool:
        stem = "/" + posixpath.splitext(path)[0].removesuffix("/__init__").removesuffix("/index")
        return stem.endswith(tuple(modules))

    created = {file.path for file in commit.files if not file.old.exists}
    fixed = {edit.file.path for edit in commit.edits if edit.removed}
    found = [path for path in paths if path in created or (is_imported(path) and path not in fixed)]
    return sorted(path for path in found if not matches(test_patterns(survey), path))


def _top(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""
