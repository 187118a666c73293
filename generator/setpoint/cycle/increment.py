"""One batch, from its targets to an accepted change: let the actuator try, and tell it what is wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from setpoint.cycle import preview
from setpoint.cycle.act_tree import ActTree
from setpoint.cycle.actuate import run_codemod
from setpoint.cycle.good_part import GoodPart
from setpoint.cycle.job import with_violations
from setpoint.cycle.places import followed
from setpoint.cycle.prove import apply_patch
from setpoint.cycle.stops import HaltError
from setpoint.cycle.tries import Tries
from setpoint.model.job_values import Increment, Report, Skip, Stop
from setpoint.model.measurement import Finding, Measurement, Selection
from setpoint.model.verdict import Attention, Verdict, Violation
from setpoint.system import log
from setpoint.text.words import count


class Draft(NamedTuple):
    """A try, and what was made of it."""

    head: str
    message: str
    report: Report
    verdict: Verdict
    after: Measurement


class IncrementMaker:
    """`make` and `repair` give a draft that is accepted, or raise HaltError."""

    def __init__(self, tree: ActTree, tries: Tries, selection: Selection) -> None:
        self.tree, self.tries, self.job, self.repo = tree, tries, tree.job, tree.repo
        self.selection, self.targets = selection, selection.targets
        self.blamed: Sequence[Finding] = () if self.job.loop.controller.chosen_by == "agent" else self.targets
        """The targets that a failure counts against."""
        self.skipped: list[Skip] = []
        """Set if the agent skipped them all."""
        self._agents_share = self.targets
        self._shown: set[tuple[str, str | None]] = set()
        self._vetoes: dict[str, Sequence[Violation]] = {}

    def make(self) -> Draft:
        """The codemod, the agent for what is left, and the agent again after each rejection."""
        self._hand_over()
        lead, rest = self._codemod()
        if left := {finding.id for finding in rest.targets}:
            self._agents_share = [finding for finding in self.targets if finding.id in left]
        is_done = bool(lead) and not left
        self.tries.begin(rest if left else self.selection)
        message, report = ("", Report()) if is_done else self.tries.ask()
        draft = self._until_accepted(self._judged(self.tree.edits(self.targets), message, report))
        if self.tries.left and not is_done and self._new_flags(draft):
            draft = self._second_look(draft)
        return draft._replace(message=f"{lead}\n\n{draft.message}".strip())

    def repair(self, earlier: Increment, objections: Sequence[Violation]) -> Draft:
        """A vetoed increment. Handed in again as it was, it is rejected with no second review."""
        head = apply_patch(self.job, self.tree.base, earlier)
        self._vetoes[self.repo.tree_of(head)] = objections
        self._hand_over()
        self.tries.begin(self.selection, used=1)
        draft = self._judged(head, earlier.message, earlier.report)
        self._shown.update((each.kind, each.path) for each in draft.verdict.attention)
        return self._until_accepted(draft)

    def _hand_over(self) -> None:
        self.tree.hand_over()
        preview.offer(self.tree, self.targets)

    def _codemod(self) -> tuple[str, Selection]:
        """What it did, in words, and the targets that it left."""
        job, tree = self.job, self.tree
        if not ((codemod := job.loop.actuator.codemod) and job.plan.policy.picks):
            return "", self.selection
        reply, rest = run_codemod(
            job, codemod, tree.before, self.selection, lambda: tree.measure_edits(self.targets)
        )
        self.tries.require_sound(reply)
        return reply.message, rest

    def _judged(self, head: str, message: str, report: Report) -> Draft:
        self._stop_if_all_skipped(head, report)
        return Draft(head, message, report, *self._judge(head))

    def _judge(self, head: str) -> tuple[Verdict, Measurement]:
        verdict, after = self.tree.judge(head, self.targets)
        if self._vetoes:
            verdict = with_violations(verdict, *self._vetoes.get(self.repo.tree_of(head), ()))
        if verdict.accepted and (violation := self._validate(head)):
            verdict = with_violations(verdict, violation)
        return verdict, after

    def _validate(self, head: str) -> Violation | None:
        return self.tree.validate(head, may_repair=bool(self.tries.left))

    def _until_accepted(self, draft: Draft) -> Draft:
        while not draft.verdict.accepted:
            self._blame_the_chosen(draft.head)
            self.tries.set_back(draft.verdict)
            if not self.tries.left:
                return self._good_part(draft)
            draft = self._judged(*self._ask_again(draft))
        return draft

    def _second_look(self, draft: Draft) -> Draft:
        """The agent may fix or explain what is flagged. If that goes wrong, the accepted draft stands."""
        try:
            head, message, report = self._ask_again(draft)
        except HaltError as halt:
            log.warn(f"the accepted change stands, since the agent's second look failed: {halt.stop.reason}")
            return draft
        message = "\n\n".join(dict.fromkeys([draft.message, message])).strip()
        if not self.repo.changed(draft.head, head):
            return draft._replace(message=message, report=report)
        if (revised := self._judged(head, message, report)).verdict.accepted:
            return revised
        log.say(
            f"The accepted change stands, since its revision is rejected: {revised.verdict.violations[0]}"
        )
        return draft

    def _ask_again(self, draft: Draft) -> tuple[str, str, Report]:
        """The new head, message and report. The agent gets the draft, and each target at its line there."""
        self.tree.hand_over(draft.head)
        flags, measured = self._new_flags(draft), {finding.id: finding for finding in draft.after.findings}
        self._shown.update((each.kind, each.path) for each in flags)
        targets = [
            replace(measured.get(draft.verdict.remaining.get(each.id, ""), each), id=each.id)
            for each in followed(self.repo, self.tree.base, draft.head, self._agents_share)
        ]
        # `progress` names a target as the base has it.
        violations = [
            followed(self.repo, self.tree.base, draft.head, [each])[0] if each.guard == "progress" else each
            for each in draft.verdict.violations
        ]
        last = replace(draft.verdict, violations=tuple(violations), attention=flags)
        message, report = self.tries.ask(targets, last)
        head = self.tree.edits(self.targets)
        return head, message, self._with_earlier(report, draft, head)

    def _new_flags(self, draft: Draft) -> tuple[Attention, ...]:
        """Those that the agent has not seen. An iteration's verdict also has older ones."""
        explained = {(each.path, each.line) for each in draft.report.explained}
        flags = [
            each
            for each in draft.verdict.attention
            if (each.kind, each.path) not in self._shown and (each.path, each.line) not in explained
        ]
        if flags and self.job.plan.policy.appends:
            files = {file.path: file for file in self.job.change(self.tree.base, draft.head, ()).files}
            return tuple(
                f
                for f in flags
                if (file := files.get(f.path or "")) and (not f.line or file.new_hunk(f.line, 1))
            )
        return tuple(flags)

    def _with_earlier(self, report: Report, draft: Draft, head: str) -> Report:
        """An agent remembers nothing of its last try, so what it reported then still holds."""
        old, shown = draft.report, {(each.path, each.line) for each in draft.verdict.attention}
        as_shown = [each for each in report.explained if (each.path, each.line) in shown]
        explained = (
            *followed(self.repo, draft.head, head, [*old.explained, *as_shown]),
            *(each for each in report.explained if each not in as_shown),
        )
        latest = replace(old, **{name: value for name, value in asdict(report).items() if value})
        return replace(latest, skipped=old.skipped | report.skipped, explained=explained)

    def _good_part(self, draft: Draft) -> Draft:
        """The findings at fault count as skipped, which has the verify job park them."""
        targets = self.targets if self.job.plan.policy.picks else ()
        part = GoodPart(self.job, self.tree.base, targets, self._judge, self._validate)
        if not (found := part.find(draft.head, draft.verdict, draft.after)):
            self.blamed = list(part.culprits) or self.blamed
            raise HaltError(self.tries.rejection(draft.verdict))
        head, verdict, after = found
        report = replace(
            draft.report,
            skipped=draft.report.skipped | {finding.id: why for finding, why in part.culprits.items()},
            explained=tuple(followed(self.repo, draft.head, head, draft.report.explained)),
        )
        return Draft(head, f"{part.note}\n\n{draft.message}".strip(), report, verdict, after)

    def _stop_if_all_skipped(self, head: str, report: Report) -> None:
        plan = self.job.plan
        skips = [Skip(f, report.skipped[f.id]) for f in self.targets if f.id in report.skipped]
        wanted = min(len(self.targets), plan.history.batch_size)
        if plan.policy.picks and len(skips) >= wanted and not self.repo.changed(self.tree.base, head):
            self.skipped = skips
            reason = f"The agent skipped {count(len(skips), 'target')}, now parked: {skips[0].reason}"
            raise HaltError(Stop("nothing-to-do", reason))

    def _blame_the_chosen(self, head: str) -> None:
        """Where the agent chose, the targets that failed are those in the files that it touched."""
        if self.job.loop.controller.chosen_by == "agent":
            touched = set(self.repo.changed(self.tree.base, head))
            chosen = [finding for finding in self.targets if finding.path in touched]
            self.blamed = chosen[: self.job.plan.history.batch_size]
