"""Take a report as far as it can go now: by asking at a terminal, or by saying what to give next."""

import os
import shlex
from dataclasses import dataclass
from functools import partial

from setpoint.cli.console import print_json, report_error, show
from setpoint.errors import OutsideError, UsageError
from setpoint.feedback.report.folder import ReportFolder
from setpoint.feedback.report.preview import Preview, preview, publish
from setpoint.feedback.report.scrubbing import refuse_private_file
from setpoint.feedback.report.triage import KINDS, QUESTIONS, IncidentTriage
from setpoint.system.files import write_whole
from setpoint.text.markdown import one_line


@dataclass
class ReportDialog:
    case: ReportFolder
    as_json: bool
    may_ask: bool

    def run(self, *, regression: bool, github: str | None, confirmed: str | None) -> int:
        """Returns the exit code."""
        self._tell(f"Private report in {self._folder}", *self.case.evidence.gaps)
        if self.may_ask:
            self._interview()
        result = self._standing()
        if regression:
            result["regression"] = path = self.case.write_regression()
            self._tell(f"Replay it with: setpoint heal --replay {shlex.quote(os.path.relpath(path))}")
        error = self._publish(result, github, confirmed) if github else None
        if self.as_json:
            print_json(result | ({"error": {"message": error.message, "help": error.help}} if error else {}))
        if error:
            report_error(error.message, error.help)
        return error.exit_code if error else 0

    def _interview(self) -> None:
        from setpoint.design import prompts

        if not self.case.triage.sheet.is_accepted:
            sheets = self._show_incidents()
            entries = [prompts.Entry(s.id, one_line(s["task"], 100)) for s in sheets]
            index = prompts.choose(
                "Which incident do you want to report?",
                [*entries, prompts.Entry("None of these")],
                sheets.index(self.case.triage.sheet),
            )
            if index == len(sheets):
                return
            self.case.accept(sheets[index].digest)
            self._tell(f"Accepted {sheets[index].id}.")
        while field := self.case.triage.sheet.next_field:
            if field == "incident_kind":
                kinds = [prompts.Entry(*kind) for kind in KINDS.items()]
                text = kinds[prompts.choose(QUESTIONS[field], kinds, len(kinds) - 1)].title
            else:
                hint = "In your own words. Leave it empty if you do not know."
                text = prompts.type_in(QUESTIONS[field], "", hint, partial(self._problem, field))
            self.case.answer({field: text})
            self._tell(f"{field}: {self.case.triage.sheet[field]}")

    def _problem(self, field: str, text: str) -> str | None:
        try:
            refuse_private_file(field, text)
            self.case.triage.sheet.answered(field, text)
        except UsageError as error:
            return error.message
        return None

    def _standing(self) -> dict[str, object]:
        sheet, question = self.case.triage.sheet, None
        if not sheet.is_accepted:
            if not self.may_ask:
                self._show_incidents()
            question = {"field": "incident", "text": "Which incident do you want to report?"}
            reply = f"--accept {sheet.digest}"
        elif field := sheet.next_field:
            choices = f" One of: {', '.join(KINDS)}." if field == "incident_kind" else ""
            question = {"field": field, "text": QUESTIONS[field] + choices}
            reply = f"--answer {field}=TEXT"
        self._tell("")
        for what, lacks in (("Triage", sheet.triage_lacks), ("A regression case", sheet.regression_lacks)):
            self._tell(f"{what} still needs {', '.join(lacks)}." if lacks else f"{what} is ready.")
        if question:
            self._tell("", question["text"], self._again(reply))
        return {
            "folder": self.case.folder.resolve(),
            "source": self.case.evidence.source,
            "gaps": self.case.evidence.gaps,
            "incidents": self.case.triage.incidents,
            "accepted": sheet.id if sheet.is_accepted else None,
            "question": question,
            "triage_ready": not sheet.triage_lacks,
            "regression_ready": not sheet.regression_lacks,
        }

    def _publish(
        self, result: dict[str, object], repository: str, confirmed: str | None
    ) -> OutsideError | None:
        result["preview"] = text = preview(self.case, repository)
        result["issue"] = None
        if confirmed is None:
            self._show_preview(text)
            if self.may_ask:
                from setpoint.design.prompts import confirm

                confirmed = text.hash if confirm(f"File exactly this in {repository}?", False) else None
        if confirmed is None:
            reply = self._again(f"--github {repository} --confirm {text.hash}")
            self._tell("Nothing was sent. To file exactly this text:", reply)
            return None
        try:
            result["issue"] = publish(self.case, repository, confirmed)
        except OutsideError as error:
            if not self.may_ask:
                self._show_preview(text)
            write_whole(self.case.folder / "issue.md", text.body.encode())
            paste = f"paste the text, also saved as issue.md in the report's folder, at {text.new_issue_url}"
            return OutsideError(error.message, f"unless the issue is there after all, {paste}")
        self._tell(f"Filed as {result['issue']}")
        return None

    def _show_incidents(self) -> tuple[IncidentTriage, ...]:
        for sheet in self.case.triage.incidents:
            changed = ", changed since you accepted it" if sheet.accepted and not sheet.is_accepted else ""
            self._tell("", f"{sheet.id} (digest {sheet.digest}{changed})")
            self._tell(*(f"  {each.role}: {one_line(each.text, 90)}" for each in sheet.observations))
        return self.case.triage.incidents

    def _show_preview(self, text: Preview) -> None:
        rule = "-" * 72
        self._tell("", f"An issue for {text.new_issue_url.removesuffix('/issues/new')}", rule)
        self._tell(text.title, "", text.body.rstrip(), rule)
        if text.removed:
            self._tell(f"Taken out: {', '.join(text.removed)}. Reword a field with --answer FIELD=TEXT.")

    @property
    def _folder(self) -> str:
        return os.path.relpath(self.case.folder)

    def _again(self, options: str) -> str:
        return f"  setpoint feedback report --resume {shlex.quote(self._folder)} {options}"

    def _tell(self, *lines: str) -> None:
        if not self.as_json:
            show("\n".join(lines))
