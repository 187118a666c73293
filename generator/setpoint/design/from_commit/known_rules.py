"""A linter's rule, or a preset, whose findings a commit fixed."""

import dataclasses
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from setpoint import sensors
from setpoint.design import output
from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.commit import Commit, Edit
from setpoint.design.from_commit.drafting import Lesson
from setpoint.design.from_commit.evidence import MOSTLY_GONE, Evidence, Line
from setpoint.design.from_commit.imports import import_lines
from setpoint.design.from_commit.pattern import Pattern
from setpoint.design.trial_tree import TrialTree
from setpoint.model.design import Design, Texts
from setpoint.model.measurement import Finding
from setpoint.model.path_patterns import covered, matches
from setpoint.model.sensor_kinds import KINDS, kind_of
from setpoint.model.survey import language_of
from setpoint.presets.catalogue import Listing, listings
from setpoint.presets.fitting import TargetRepo
from setpoint.sensors.tree_copy import tree_copy
from setpoint.text.words import some

# Layout, the order of imports, and rules about rules. Almost any commit changes their counts.
_INCIDENTAL = ["COM", "CPY", "D2", "D3", "D4", "E1", "E2", "E3", "E5", "F401", "I001", "Q", "RUF100", "W"]
_AGREEING = 0.9


class Fall(NamedTuple):
    """The rules whose findings a commit fixed, and where."""

    rules: list[str]
    lines: frozenset[Line]


class RuleSearch:
    """Measures the commit's files as they were before and after it, amid HEAD's code and configuration."""

    def __init__(self, commit: Commit, scope: list[str], target_repo: TargetRepo, trial_tree: TrialTree):
        self.commit, self.scope, self.target_repo, self.trial_tree = commit, scope, target_repo, trial_tree
        self.files = list(dict.fromkeys(edit.file for edit in commit.edits if edit.file.old.exists))
        self.languages = {language_of(file.path) for file in self.files}
        self.untried: list[str] = []
        """The tools that might have had a rule, and were not run or could not measure."""

    def best(self, pattern: Pattern | None, codebase: Codebase) -> Lesson | None:
        """The first that fits the commit at least as well as the pattern does."""
        for sensor, preset in self._sensors(pattern):
            fall = self._fall(self._design(sensor))
            if not fall or not _explains(fall, pattern, sensor["kind"]):
                continue
            preset = preset or _preset_for(sensor["kind"], fall.rules)
            chosen = preset.sensor if preset else {"kind": sensor["kind"], "with": {"select": fall.rules}}
            measured = self.trial_tree.measure(design := self._design(chosen))
            if not measured or measured.status != "measured":
                self.untried.append(sensor["kind"])
                continue
            findings = list(measured.findings)
            # The commit took a file off the tool's ignore list, so that list holds the rest of the work.
            if measured.ignored and covered(self._settings(design), self.commit.paths):
                chosen, findings = chosen | {"count_ignored": True}, [*findings, *measured.ignored_findings]
            if not pattern or _dwarfs(fall, pattern) or _agrees(findings, pattern, codebase):
                titles = [preset.preset.title] if preset else fall.rules
                goal = f"{sensor['kind']} reports no {some(fall.rules)} any more, as in {self.commit.label}."
                goal = preset.set_point.goal if preset else goal
                remaining = frozenset(finding.path for finding in findings if finding.path)
                return Lesson(
                    titles, goal, chosen, fall.lines, remaining, preset=preset.name if preset else None
                )
        return None

    def _sensors(self, pattern: Pattern | None) -> Iterator[tuple[dict[str, Any], Listing | None]]:
        if "python" in self.languages:
            yield {"kind": "ruff", "with": {"select": ["ALL"], "ignore": _INCIDENTAL}}, None
        for preset in listings():
            is_for_us = self.languages.intersection(preset.preset.languages or self.languages)
            is_rule = preset.sensor["kind"] in ("regex", "ast-grep")
            if is_rule and is_for_us and self._may_have_fallen(preset):
                yield preset.sensor, preset
        for kind, traits in KINDS.items():
            is_ours = self.target_repo.survey.tool(kind) and self.languages.intersection(traits.languages)
            # These take the whole project to check, so they are the last resort.
            is_slow = traits.builds or traits.checks_types or kind in ("tsc", "golangci-lint")
            if is_ours and kind != "ruff" and not (is_slow and pattern):
                yield {"kind": kind}, None

    def _may_have_fallen(self, preset: Listing) -> bool:
        removed = (edit.file.old.line(number) for edit in self.commit.edits for number in edit.removed)
        return any(re.search(preset.estimate, line) for line in removed)

    def _design(self, sensor: dict[str, Any]) -> Design:
        given = {"name": "from-commit", "scope": {"change": self.scope}, "sensor": sensor}
        return self.target_repo.fit(json.dumps(given).encode(), "the commit's loop").design

    def _settings(self, design: Design) -> Texts:
        return sensors.traits(self.trial_tree.loop(design)).instrument

    def _fall(self, design: Design) -> Fall | None:
        """The rule that accounts for most of the commit, with those of its family that account for more."""
        before = self._findings(design, {file.path: file.old.data for file in self.files})
        after = self._findings(design, {file.path: file.new.data for file in self.files}) if before else None
        if not before or after is None:
            return None
        edits, fixed = defaultdict(list), defaultdict(set)
        for edit in self.commit.edits:
            edits[edit.file.path].append(edit)
        for finding in before:
            if line := _line_of(finding, edits[finding.path or ""]):
                fixed[finding.rule].add(line)
        had, left = (Counter(finding.rule for finding in side) for side in (before, after))
        weighed = {
            rule: Evidence(frozenset(lines), left[rule], self.commit.message.names(rule), is_distinctive=True)
            for rule, lines in sorted(fixed.items())
            if had[rule] - left[rule] >= MOSTLY_GONE * len(lines)
        }
        kind, rules, lines = design.sensor.kind, list[str](), frozenset[Line]()
        for rule in sorted(weighed, key=lambda rule: (-weighed[rule].weight, not _preset_for(kind, [rule]))):
            if not rules or (_family(rule) == _family(rules[0]) and weighed[rule].lines - lines):
                rules, lines = [*rules, rule], lines | weighed[rule].lines
        is_the_point = rules and dataclasses.replace(weighed[rules[0]], lines=lines).convinces(self.commit)
        return Fall(sorted(rules), lines) if is_the_point else None

    def _findings(self, design: Design, files: dict[str, bytes]) -> list[Finding] | None:
        kind, loop = design.sensor.kind, self.trial_tree.loop(design)
        # The tool's configuration stays HEAD's: it may be a program, and the commit may be a stranger's.
        files = {path: data for path, data in files.items() if not matches(self._settings(design), path)}
        may_run = self.trial_tree.consent or kind_of(design.sensor).runs == "nothing"
        if may_run and not self.trial_tree.lacks_setup(design):
            tree = self.trial_tree.tree(design).path
            with output.busy(f"Trying {kind} on the commit"), tree_copy(tree, files) as copy:
                measured = sensors.measure(replace(loop, only=tuple(files)), copy)
            if measured.status == "measured":
                return list(measured.findings)
        self.untried += [kind] * (kind not in self.untried)
        return None


def _preset_for(kind: str, rules: list[str]) -> Listing | None:
    same_tool = (each for each in listings() if each.sensor["kind"] == kind)
    return next((p for p in same_tool if set(rules) <= set(p.sensor.get("with", {}).get("select", ()))), None)


def _explains(fall: Fall, pattern: Pattern | None, kind: str) -> bool:
    """Whether it fell wherever the pattern did."""
    if not pattern or _dwarfs(fall, pattern):
        return True
    uses = {line for line in pattern.lines if line[1] not in import_lines(line[0].file.old)}
    # A preset's regular expression is no more exact than the commit's own, only broader.
    return kind != "regex" and bool(uses) and len(fall.lines & uses) >= _AGREEING * len(uses)


def _dwarfs(fall: Fall, pattern: Pattern) -> bool:
    return len(fall.lines) >= 3 * len(pattern.lines)


def _agrees(findings: list[Finding], pattern: Pattern, codebase: Codebase) -> bool:
    """A rule that only happened to apply to the old calls reports other lines in the rest of the code."""
    if pattern.kind != "names":  # which knows less about the syntax than any rule
        return True
    found = {(finding.path, finding.line) for finding in findings}
    uses = {place for place in codebase.places_in_code(pattern.expression) if not codebase.is_import(place)}
    both = len(found & uses)
    return both >= _AGREEING * len(uses) and 2 * both >= len(found)


def _line_of(finding: Finding, edits: list[Edit]) -> Line | None:
    """If an edit changed that line, or added lines just under it, as for a docstring."""
    number = finding.line or 0
    near = (e for e in edits if number in e.removed or (not e.removed and e.hunk.old.start == number + 1))
    return next(((edit, number) for edit in near), None)


def _family(rule: str) -> str:
    """`PTH` for `PTH118`. Other tools' rules have none."""
    return re.sub(r"(?<=[A-Z])\d+$", "", rule)
