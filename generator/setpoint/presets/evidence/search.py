"""Searching a repository's own code, today's or an earlier commit's, and reading its configs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from setpoint.model.design import Texts
from setpoint.model.path_patterns import covered, matches
from setpoint.model.survey import SUFFIXES, Survey, language_of
from setpoint.system.git import Repo

Lines = dict[str, list[str]]

_LARGEST_CONFIG = 2_000_000
_SAMPLES = ("fixtures/", "__fixtures__/", "testdata/", "examples/", "example/", "templates/", "template-*/")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*)(.*)")
_DEBT = re.compile(
    r"(?i)\b(todo(?!\s*=|-)|fixme(?!-)|temporar\w+|for now|eventually|gradual\w*|pending|re-?enable|legacy"
    r"|(want|need|ought) to (address|fix|enable)|(fix|enable)\w* .*later|(should|to) be (fixed|enabled)"
    r"|too many (errors|violations|warnings|offen[cs]es))\b"
)


@dataclass(frozen=True)
class Search:
    repo: Repo
    survey: Survey
    _parts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def files(self) -> list[str]:
        """Less what is generated or vendored."""
        every = self.repo.files()
        foreign = covered((*self.survey.generated, *self.survey.vendored), every)
        return [path for path in every if path not in foreign]

    def configs(self, names: Texts) -> dict[str, str]:
        """The text of the project's own files of these names, the outermost first."""
        found = covered(names, self.files)
        found -= covered((*_SAMPLES, *(p for each in self.survey.languages for p in each.tests)), found)
        places = {path: self.repo.path / path for path in sorted(found, key=lambda p: (p.count("/"), p))}
        return {
            path: file.read_text("utf-8-sig", "replace")
            for path, file in places.items()
            if file.is_file() and not file.is_symlink() and file.stat().st_size < _LARGEST_CONFIG
        }

    def part(self, path: str) -> str:
        """`code` for the product's, `tests`, or nothing."""
        if path not in self._parts:
            language = self.survey.language(language_of(path) or "")
            if not language or matches((*self.survey.generated, *self.survey.vendored), path):
                self._parts[path] = ""
            elif matches(language.tests, path):
                self._parts[path] = "tests"
            else:
                self._parts[path] = "code" if matches(language.sources, path) else ""
        return self._parts[path]

    def lines(self, patterns: Iterable[str], commit: str = "", *, after: int = 0) -> Lines | None:
        """The lines of code and tests that match, and `after` more for each. None if git cannot search."""
        suffixes = [suffix for each in self.survey.languages for suffix in SUFFIXES.get(each.name, ())]
        # Apart, each keeps PCRE's quick search for its first letters, which is three times as fast.
        if not (either := [f"-e{each}" for each in patterns]) or not suffixes:
            return {}
        done = self.repo.attempt(
            "grep", "-I", "-z", "-P", "--no-color", "--no-line-number", "--no-column", f"-A{after}", *either,
            *filter(None, [commit]), "--", *(f"*{suffix}" for suffix in suffixes),
        )  # fmt: skip
        if done.returncode > 1:  # a git that was built without PCRE
            return None
        found = defaultdict(list)
        for row in os.fsdecode(done.stdout).split("\n"):
            path, _, line = row.removeprefix(f"{commit}:").partition("\0")
            found[path].append(line)
        return {path: lines for path, lines in found.items() if self.part(path)}


def admitted_lines(text: str, *, headings: bool = False) -> set[int]:
    """The lines of a config, from 0, that a comment such as TODO calls unfinished.

    One on a line of its own holds until a blank line or the end of its list; and until the next comment,
    unless it is taken for one of the `headings` over items that have comments of their own.
    """
    found, depth, was_comment = set(), None, False
    for number, line in enumerate(text.split("\n")):
        indent, comment = len(line) - len(line.lstrip()), _COMMENT.search(line)
        is_debt = bool(comment and _DEBT.search(comment[1]))
        is_comment = bool(comment and not line[: comment.start()].strip())
        is_next = is_comment and not was_comment and not headings
        if depth is not None and (not line.strip() or indent < depth or is_next):
            depth = None
        depth, was_comment = indent if is_comment and is_debt else depth, is_comment
        if is_debt or depth is not None:
            found.add(number)
    return found
