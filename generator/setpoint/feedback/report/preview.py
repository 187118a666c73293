"""The public text of a report. It is made of seven fields, and nothing else can be sent."""

import hashlib
import os
import re

from setpoint.errors import UsageError
from setpoint.feedback.report.folder import ReportFolder, require
from setpoint.feedback.report.scrubbing import Scrubber, refuse_private_file, removed, without_shapes
from setpoint.model.value import Value
from setpoint.system.templates import fill
from setpoint.text.markdown import one_line, prose

PUBLIC_FIELDS = (
    "incident_kind", "target_skill", "stage_hint", "expected_behavior", "actual_behavior", "impact",
    "proposed_fix",
)  # fmt: skip
REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)
_MOST_CHARACTERS = 2000


class Preview(Value, frozen=True):
    repository: str
    new_issue_url: str
    title: str
    body: str
    hash: str
    """Of the text and of where it would go."""
    removed: list[str]


def preview(case: ReportFolder, repository: str) -> Preview:
    sheet = case.triage.sheet
    require(sheet.triage_lacks, "a preview")
    scrubber, fields = Scrubber(case.evidence, public=[sheet["target_skill"]]), {}
    for field in PUBLIC_FIELDS:
        refuse_private_file(field, sheet[field])
        if len(sheet[field]) > _MOST_CHARACTERS:
            what = f"{field} is longer than {_MOST_CHARACTERS:,} characters"
            raise UsageError(what, f"sum it up: --answer {field}=TEXT")
        is_own_wording = field in sheet.answers and field not in ("incident_kind", "target_skill")
        fields[field] = (scrubber.scrubbed if is_own_wording else without_shapes)(sheet[field])
    title = prose(one_line(f"{fields['target_skill']}: {fields['incident_kind']}", 200))
    body = fill("feedback/issue.md.j2", **fields)
    server = os.environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
    address = f"{server}/{repository}/issues/new"
    whole = "\0".join([address, os.environ.get("GITHUB_API_URL", ""), title, body])
    return Preview(
        repository, address, title, body, hashlib.sha256(whole.encode()).hexdigest()[:12], removed(body)
    )


def publish(case: ReportFolder, repository: str, confirmed: str) -> str:
    """File the text whose hash the user confirmed, once, and return the issue's address.

    The text is built and scanned afresh, so that nothing stored since the preview can stand in for it.
    """
    from setpoint.forge.incident_issue import file_issue

    text = preview(case, repository)
    if text.hash != confirmed:
        raise UsageError(
            f'"{confirmed}" is not the hash of the text as it stands, so nothing was sent',
            "run this without --confirm, read the preview, then confirm its hash",
        )
    if text.hash not in case.triage.filed:
        case.note_filed(text.hash, file_issue(repository, text.title, text.body))
    return case.triage.filed[text.hash]
