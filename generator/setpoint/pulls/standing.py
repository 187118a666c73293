"""Read a pull request's checks, and say what it waits for and from whom."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from setpoint.forge.checks import checks_of, details_of, results_of
from setpoint.forge.client import Forge
from setpoint.forge.glance import Glance
from setpoint.forge.rules import rules_for
from setpoint.model.checks import Check, CheckState, Standing
from setpoint.model.loop import Loop
from setpoint.model.records import Seen
from setpoint.pulls.branch import Branch
from setpoint.pulls.open_pull import OpenPull
from setpoint.system.process import secret_values
from setpoint.text.markdown import one_line
from setpoint.text.redact import redact_within
from setpoint.text.words import some

_RELAY = re.compile(r"setpoint/[a-z0-9-]+/relay")
_MOST_FOR_AN_AGENT = 5
_A_WRITER = "someone with write access"


@dataclass
class ChecksReader:
    loop: Loop
    forge: Forge
    tip: str
    default_branch: str
    _results: dict[tuple[str, frozenset[bool]], dict[str, CheckState]] = field(default_factory=dict)

    def look_at(self, current: OpenPull, glanced: Glance | None, run_id: str) -> Iterator[Seen]:
        """Fills in its checks and whether it must be updated. Yields its standing, if that is news."""
        if not current.history or not (current.branch or current.is_moved):
            return
        is_refuted = False
        if branch := current.branch:
            checks = glanced.checks if glanced else checks_of(self.forge, branch.head)
            is_refuted = any((c.name, c.state) == (self.loop.status_name, "failed") for c in checks or ())
            if checks is not None:
                current.checks = self._against_the_base(current, branch, checks, bool(current.fix_tries_left))
            if branch.is_behind and current.can_recheck and not current.failing and not current.must_update:
                current.must_update = self._is_strict or (
                    glanced.is_behind_a_strict_rule
                    if glanced
                    else self.forge.is_behind_a_strict_rule(current.pull.number)
                )
        standing = self._standing(current, glanced, is_refuted)
        seen = current.history.seen
        if not seen or (seen.head, seen.standing) != (current.pull.head, standing):
            id = f"{run_id}:seen:{current.pull.number}"
            yield Seen(id=id, branch=current.pull.branch, head=current.pull.head, standing=standing)

    def for_an_agent(self, current: OpenPull) -> tuple[Check, ...]:
        """Those that have not passed, with the details of the first few that fail."""
        if not current.branch or all(c.state in ("passed", "skipped") for c in current.checks or ()):
            return ()
        checks = self._against_the_base(
            current, current.branch, checks_of(self.forge, current.pull.head) or [], True
        )
        ours = [check for check in checks if check.is_ours_to_fix]
        detailed = [replace(c, details=details_of(self.forge, c)) for c in ours[:_MOST_FOR_AN_AGENT]]
        rest = [
            c for c in checks if c.state not in ("passed", "skipped") and c not in ours[:_MOST_FOR_AN_AGENT]
        ]
        return redact_within((*detailed, *rest[:30]), secret_values(self.loop))

    def _against_the_base(
        self, current: OpenPull, branch: Branch, checks: list[Check], is_worth_a_second_look: bool
    ) -> list[Check]:
        """Without the loop's own. The base that a check ran with may be older than today's."""
        checks = [c for c in checks if c.name != self.loop.status_name and not _RELAY.fullmatch(c.name)]
        if not (failed := [check for check in checks if check.state == "failed"]):
            return checks
        today = self._results_of(self.tip, failed)
        unexplained = [check for check in failed if today.get(check.name) != "failed"]
        is_older = branch.is_behind and unexplained and is_worth_a_second_look
        earlier = self._results_of(branch.origin, unexplained) if is_older else {}
        inherited = {c.name for c in failed if "failed" in (today.get(c.name), earlier.get(c.name))}
        current.must_update |= any(today.get(name) == "passed" for name in inherited)
        # While the base's own result is out, nobody knows whose fault it is.
        undecided = {c.name for c in failed if today.get(c.name) == "pending" and c.name not in earlier}
        return [
            replace(check, state="pending")
            if check.name in undecided
            else replace(check, fails_on_base=check.name in inherited)
            for check in checks
        ]

    def _results_of(self, commit: str, like: list[Check]) -> dict[str, CheckState]:
        key = (commit, frozenset(bool(check.run) for check in like))
        if key not in self._results:
            self._results[key] = results_of(self.forge, commit, like)
        return self._results[key]

    @cached_property
    def _is_strict(self) -> bool:
        rules = rules_for(self.forge, self.default_branch)
        return bool(rules and rules.wants_up_to_date)

    @cached_property
    def _has_ci(self) -> bool:
        files = (".github/workflows", ":!.github/workflows/loop-*")
        search = (
            "grep",
            "--quiet",
            "--word-regexp",
            "-e",
            "pull_request",
            "-e",
            "push",
            self.tip,
            "--",
            *files,
        )
        return self.forge.remote.repo.attempt(*search).returncode == 0

    def _standing(self, current: OpenPull, glanced: Glance | None, is_refuted: bool) -> Standing:
        pull = current.pull
        reviewers = some(pull.reviewers) or "a maintainer"
        if current.is_moved:
            return Standing("not read", f"its merge into {pull.base}; the loop leaves it alone", reviewers)
        words = _in_words(current.checks)

        def stuck(waits_for: str, waits_on: str = reviewers) -> Standing:
            return Standing(words, waits_for, waits_on, True, tuple(current.failing[:20]))

        states = {check.state for check in current.checks or ()} - {"skipped"}
        if current.conflicts:
            return (
                Standing(words, "a redo", "the loop") if current.can_replace else stuck("a resolved conflict")
            )
        if is_refuted:
            return stuck("a fix for what fails its verification")
        if current.failing:
            return stuck("a fix for its checks", "the loop" if current.fix_tries_left else reviewers)
        if "approval" in states:
            return stuck('"Approve workflows to run", which a token of the loop\'s own avoids', _A_WRITER)
        if "stopped" in states:
            return stuck("a re-run of its checks", _A_WRITER)
        if "failed" in states:
            return stuck(f"a fix for {self.default_branch}, which fails the same checks", "a maintainer")
        if current.checks is not None and not states and self._has_ci:
            how = "close and reopen it" if self.loop.github.token else "set `github.token`, or push to it"
            return stuck(f"its checks to start: {how}", _A_WRITER)
        if pull.auto_merges:
            return Standing(words, "its auto-merge", "GitHub")
        verdicts = ["APPROVED"] * glanced.is_approved if glanced else current.conversation.verdicts().values()
        if set(verdicts) - {"DISMISSED"} == {"APPROVED"}:
            return Standing(words, "its merge", _A_WRITER)
        return Standing(words, "a review", reviewers)


def _in_words(checks: list[Check] | None) -> str:
    """No red check does not mean green."""
    if checks is None:
        return "unknown: this token may not read them"
    groups = {
        "failing": [c for c in checks if c.is_ours_to_fix],
        "failing as on the base": [c for c in checks if c.state == "failed" and c.fails_on_base],
        "waiting for approval": [c for c in checks if c.state == "approval"],
        "cancelled or unable to start": [c for c in checks if c.state == "stopped"],
        "running": [c for c in checks if c.state == "pending"],
    }
    names = {what: sorted({one_line(check.name, 60) for check in found}) for what, found in groups.items()}
    passed = sum(check.state == "passed" for check in checks)
    said = "; ".join(f"{what}: {some(found)}" for what, found in names.items() if found)
    return said or (f"{passed} passed" if passed else "none has run")
