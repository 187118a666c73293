"""`setpoint heal` in a developer's checkout: which skills there are, and repairing them fault by fault."""

from pathlib import Path
from typing import Literal

from setpoint.config.load import load_loop, loop_names
from setpoint.config.skill_files import MAIN, SkillFiles
from setpoint.errors import UsageError
from setpoint.feedback.regression import RegressionCandidate
from setpoint.heal.act import suggested
from setpoint.heal.diagnosis import Diagnosis, diagnose
from setpoint.heal.evidence import Evidence
from setpoint.heal.failure_patterns import UNKNOWN_VALIDATION, learn, library_in
from setpoint.heal.repair import PendingRepair, plain_repair
from setpoint.heal.repair_store import RepairStore
from setpoint.heal.replay import Replayed, replay_candidate
from setpoint.ledger.state import State
from setpoint.ledger.store import Ledger, LocalLedger
from setpoint.model.cost import Cost
from setpoint.model.loop import SKILL_DIRS, Loop
from setpoint.model.memory import Entry
from setpoint.model.records import Repair, Run, new_id
from setpoint.model.value import Value
from setpoint.system.git import Repo


class Attempt(Value, frozen=True):
    pattern: str
    skill: str
    result: Literal["applied", "offered", "failed", "undone"]
    commit: str | None = None
    version: str = ""
    reason: str = ""
    """Why it failed, or how its replay went."""
    diff: str = ""
    report: str = ""
    cost: Cost = Cost()
    help: str = ""
    """Set if it failed because something outside broke."""


class SkillUnderRepair:
    """A skill, with the ledger of its loop if it has one."""

    def __init__(self, repo: Repo, folder: str, loop: Loop | None) -> None:
        self.repo, self.folder, self.loop = repo, folder, loop
        self.store = RepairStore(repo)
        if loop:
            ledger = Ledger(loop, repo)
            self.ledger, self.records = ledger.local, ledger.read()
        else:  # no loop's name holds a dot
            self.ledger = LocalLedger(repo.git_dir / "setpoint/skills.repairs.jsonl")
            self.records = self.ledger.read()

    @property
    def skill(self) -> SkillFiles:
        return SkillFiles.in_work_tree(self.repo, self.folder)

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.loop.name if self.loop else self.skill.name, self.records)

    def diagnoses(self) -> list[Diagnosis]:
        return diagnose(self.skill, library_in(self.repo.path), self.evidence)

    def can_treat(self, diagnosis: Diagnosis) -> bool:
        """A draft takes a loop's agent, and a text to start from."""
        return diagnosis.action == "auto" or bool(
            diagnosis.action == "suggest" and self.loop and MAIN in self.skill.files
        )

    def repair(self, diagnosis: Diagnosis, batch: str, *, apply: bool) -> Attempt:
        pending, commit = self._remedy(diagnosis, reuse=apply), None
        result: Literal["applied", "offered", "failed"] = (
            "failed" if pending.problem else "applied" if apply else "offered"
        )
        if result == "applied":
            commit = self.store.apply(pending, batch)
        if result != "offered":
            self._note(pending.record(new_id(), self.evidence.skill))
        if result == "applied" and diagnosis.pattern == UNKNOWN_VALIDATION:
            learn(self.repo.path, diagnosis.evidence[-1], pending.explanation)
        return Attempt(
            diagnosis.pattern,
            self.folder,
            result,
            commit,
            pending.version,
            pending.problem or pending.replay,
            pending.after.diff(pending.before),
            str(self.store.keep_report(pending, batch)),
            pending.cost,
            pending.fault.help if pending.fault else "",
        )

    def replay(self, case: RegressionCandidate, skill: SkillFiles) -> Replayed:
        assert self.loop, "a replay takes a loop's agent"
        replayed = replay_candidate(self.loop, skill, case, self._remembered(self.loop))
        self._paid(replayed.cost, "Replayed a regression candidate.")
        return replayed

    def note_undone(self, pattern: str) -> None:
        self._note(Repair(id=new_id(), pattern=pattern, skill=self.evidence.skill, result="undone"))

    def _remedy(self, diagnosis: Diagnosis, *, reuse: bool) -> PendingRepair:
        if diagnosis.action == "auto" or not self.loop:
            return plain_repair(diagnosis, self.skill)
        if reuse and (offered := self.store.offered(diagnosis, self.skill)):
            return offered
        pending = suggested(self.loop, self.skill, diagnosis, self.evidence, self._remembered(self.loop))
        self._paid(pending.cost, f"Drafted a repair for {diagnosis.pattern}.")
        if not pending.problem:
            self.store.offer(pending)
        return pending

    def _remembered(self, loop: Loop) -> list[Entry]:
        return list(State(loop, self.records).remembered.values())

    def _paid(self, cost: Cost, reason: str) -> None:
        """So that `status` and the monthly cap count it."""
        if cost != Cost():
            self._note(Run(id=new_id(), mode="heal", outcome="nothing-to-do", reason=reason, cost=cost))

    def _note(self, record: Repair | Run) -> None:
        self.ledger.append([record])
        self.records.append(record)


def skills_to_repair(repo: Repo, name: str | None, skill: Path | None) -> list[SkillUnderRepair]:
    """The skill at that path, or else that loop's, or else all of the repository's."""
    names = [name] if name else loop_names(repo.path)
    loops = [load_loop(repo.path, each) for each in names]
    owners = {folder: loop for loop in loops if (folder := _folder(repo, repo.path / loop.skill_dir))}
    if skill:
        folder = _given_folder(repo, skill)
        return [SkillUnderRepair(repo, folder, owners.get(folder))]
    if name and not owners:
        raise UsageError(f"{loops[0].skill_dir} leads out of the repository", "heal it where it is kept")
    others = (
        ()
        if name
        else (path.parent for home in SKILL_DIRS for path in sorted((repo.path / home).glob(f"*/{MAIN}")))
    )
    folders = dict.fromkeys([*owners, *filter(None, (_folder(repo, path) for path in others))])
    return [SkillUnderRepair(repo, folder, owners.get(folder)) for folder in folders]


def repair_all(skills: list[SkillUnderRepair], *, apply: bool, everything: bool) -> list[Attempt]:
    """The worst fault, or all by severity. Each is diagnosed afresh, since one repair may cure two."""
    batch, attempts = new_id(), list[Attempt]()
    while not attempts or (everything and not attempts[-1].help):
        tried = {(attempt.skill, attempt.pattern) for attempt in attempts}
        left = [
            (d, p)
            for p in skills
            for d in p.diagnoses()
            if (d.skill, d.pattern) not in tried and p.can_treat(d)
        ]
        if not left:
            break
        diagnosis, skill = min(left, key=lambda pair: pair[0].rank)
        attempts.append(skill.repair(diagnosis, batch, apply=apply))
    return attempts


def undo(repo: Repo, skills: list[SkillUnderRepair], *, everything: bool) -> list[Attempt]:
    """The repairs of the last command that made any, or all of them; newest first."""
    store, known = RepairStore(repo), {skill.folder: skill for skill in skills}
    backups = [backup for backup in store.backups() if backup.skill in known]
    attempts = []
    for backup in (each for each in backups if everything or each.batch == backups[0].batch):
        attempts.append(Attempt(backup.pattern, backup.skill, "undone", store.undo(backup)))
        known[backup.skill].note_undone(backup.pattern)
    return attempts


def _given_folder(repo: Repo, given: Path) -> str:
    """A folder or its SKILL.md, from here or from the root; or a skill's name."""
    places = [given, repo.path / given, *(repo.path / home / given for home in SKILL_DIRS)]
    mains = (place if place.name == MAIN else place / MAIN for place in places)
    if not (main := next((path for path in mains if path.is_file()), None)):
        raise UsageError(f"there is no skill at {given}", f"name a folder that holds a {MAIN}")
    if not (folder := _folder(repo, main.parent)):
        raise UsageError(
            f"{given} is not a folder inside this repository",
            "keep the skill in a folder of its own, and run Setpoint in its repository",
        )
    return folder


def _folder(repo: Repo, path: Path) -> str | None:
    """From the root, with links followed: git commits a file only where it really is."""
    real, root = path.resolve(), repo.path.resolve()
    return real.relative_to(root).as_posix() if root in real.parents else None
