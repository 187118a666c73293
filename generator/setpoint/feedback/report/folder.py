"""One report's folder: dated, closed to other users, and ignored by git."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from setpoint.config.versioned_json import read_stored, stored
from setpoint.errors import UsageError
from setpoint.feedback import regression
from setpoint.feedback.report import auto_triage
from setpoint.feedback.report.evidence import EVIDENCE_VERSION, Evidence, Source
from setpoint.feedback.report.scrubbing import refuse_private_file
from setpoint.feedback.report.triage import TRIAGE_VERSION, Triage
from setpoint.model.records import now
from setpoint.system.files import write_whole
from setpoint.system.templates import fill

REPORTS_DIR = ".setpoint-reports"
EVIDENCE_FILE, TRIAGE_FILE, REPORT_FILE = "evidence.json", "triage.json", "report.md"


def folder_for(source: Source, root: Path) -> Path:
    """The folder that this source was collected into before, or else one with today's date."""
    identity = f"{source.id} {source.place}".encode(errors="replace")
    name = f"{source.kind}-{hashlib.sha256(identity).hexdigest()[:8]}"
    folder = min(
        (root / REPORTS_DIR).glob(f"*-{name}"), default=root / REPORTS_DIR / f"{now():%Y-%m-%d}-{name}"
    )
    if folder.is_symlink() or folder.parent.is_symlink():
        raise UsageError(f"{folder} lies behind a link, where git may not ignore it", "remove the link")
    return folder


def earlier_triage(folder: Path) -> Triage:
    """What the folder holds of the user's. A file of a newer format is refused."""
    evidence = _evidence(folder) if (folder / EVIDENCE_FILE).exists() else None
    if not (path := folder / TRIAGE_FILE).exists():
        return Triage()
    triage = read_stored(path, Triage, TRIAGE_VERSION)
    try:
        return auto_triage.with_edits(triage, evidence)
    except UsageError as error:
        raise UsageError(f"{path}: {error.message}", error.help) from None


@dataclass
class ReportFolder:
    """Each change is saved at once, so an interruption loses no answer."""

    folder: Path
    evidence: Evidence
    triage: Triage

    @classmethod
    def collected(cls, folder: Path, evidence: Evidence, earlier: Triage) -> "ReportFolder":
        case = cls(folder, evidence, auto_triage.triaged(evidence, earlier))
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (folder / ".gitignore").exists():
            write_whole(folder / ".gitignore", b"*\n")
        case._save()  # first, since edits to the triage are told by the evidence that it was made from
        write_whole(folder / EVIDENCE_FILE, stored(evidence))
        return case

    @classmethod
    def opened(cls, folder: Path) -> "ReportFolder":
        """Goes on with the snapshot that was collected, and reads no source."""
        return cls.collected(folder, _evidence(folder), earlier_triage(folder))

    def accept(self, digest: str) -> None:
        self.triage = self.triage.accepting(digest)
        self._save()

    def answer(self, answers: dict[str, str]) -> None:
        """All of them, or none."""
        sheet = self.triage.sheet
        if len(self.triage.incidents) > 1 and not self.triage.current:
            raise UsageError("there are several incidents to answer for", "choose one with --accept DIGEST")
        for field, text in answers.items():
            refuse_private_file(field, text)
            sheet = sheet.answered(field, text)
        self.triage = replace(self.triage.with_sheet(sheet), current=sheet.id)
        self._save()

    def note_filed(self, hash: str, url: str) -> None:
        self.triage = replace(self.triage, filed=self.triage.filed | {hash: url})
        self._save()

    def write_regression(self) -> Path:
        sheet, run = self.triage.sheet, self.evidence.run
        require(sheet.regression_lacks, "a regression case")
        loop = self.evidence.source.place if run else None
        # If the change passed its checks the first time, passing them again would prove nothing.
        was_blocked = run and not run.policy.appends and run.failed_at not in (None, "publish")
        candidate = regression.RegressionCandidate(
            skill=loop or sheet["target_skill"],
            incident_kind=sheet["incident_kind"],
            input=regression.Input(sheet["task"], loop, run.commit, run.targets)
            if run
            else regression.Input(sheet["task"]),
            expected=regression.Expected(sheet["expected_behavior"], "proposed" if was_blocked else None),
            actual=sheet["actual_behavior"],
        )
        if (path := self.folder / regression.REGRESSION_FILE).exists():
            regression.load_candidate(path)  # refuses a newer format
        write_whole(path, stored(candidate))
        return path

    def _save(self) -> None:
        write_whole(self.folder / TRIAGE_FILE, stored(self.triage))
        report = fill("feedback/report.md.j2", evidence=self.evidence, triage=self.triage)
        write_whole(self.folder / REPORT_FILE, report.encode(errors="replace"))


def require(lacking: list[str], purpose: str) -> None:
    if lacking:
        raise UsageError(
            f"{purpose} still needs {', '.join(lacking)}",
            "supply that with --accept DIGEST or --answer FIELD=TEXT",
        )


def _evidence(folder: Path) -> Evidence:
    evidence = read_stored(folder / EVIDENCE_FILE, Evidence, EVIDENCE_VERSION)
    if not evidence.incidents or not all(each.said_by("user") for each in evidence.incidents):
        raise UsageError(f"{folder / EVIDENCE_FILE} is incomplete", "delete it, then collect again")
    return evidence
