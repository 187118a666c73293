"""Apply and undo repairs in a developer's checkout. Backups, drafts and reports stay in `.git`."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from setpoint.config.skill_files import SkillFiles
from setpoint.errors import OutsideError, SetpointError
from setpoint.heal.diagnosis import Diagnosis
from setpoint.heal.repair import PendingRepair
from setpoint.model.value import Value
from setpoint.system import log
from setpoint.system.files import write_whole
from setpoint.system.git import GitError, Repo


class EditedSinceError(SetpointError):
    exit_code = 1


class Backup(Value, frozen=True):
    """The files as they were lie beside it, under `before/`."""

    number: int
    batch: str
    """Shared by the repairs of one command."""
    pattern: str
    skill: str
    written: dict[str, str]
    """The hash of what the repair wrote to each path."""
    created: tuple[str, ...]


class _Offer(Value, frozen=True):
    files: dict[str, bytes]
    version: str
    explanation: str
    replay: str


class RepairStore:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.home = (repo.git_dir / "setpoint/heal").resolve()

    def apply(self, pending: PendingRepair, batch: str) -> str | None:
        """Back up, write and commit. Returns the commit, if one could be made."""
        changes, diagnosis = pending.after.changes(pending.before), pending.diagnosis
        old = {pending.before.path(file): content for file, content in pending.before.files.items()}
        if edited := next((path for path in changes if self._read(path) != old.get(path)), None):
            raise EditedSinceError(f"{edited} was edited while it was being repaired", "run this again")
        number = 1 + max((int(p.name) for p in self.home.glob("backups/*") if p.name.isdigit()), default=0)
        written = {path: _hash(content) for path, content in changes.items()}
        created = tuple(path for path in changes if path not in old)
        backup = Backup(number, batch, diagnosis.pattern, diagnosis.skill, written, created)
        for path in changes.keys() & old.keys():
            write_whole(self._folder(backup) / "before" / path, old[path])
        write_whole(self._folder(backup) / "backup.json", msgspec.json.encode(backup))
        self._offer_path(diagnosis, pending.before).unlink(missing_ok=True)
        subject = f"Repair the skill {pending.before.name}: {diagnosis.pattern}"
        return self._replace(changes, f"{subject}\n\n{diagnosis.diagnosis} Now version {pending.version}.\n")

    def backups(self) -> list[Backup]:
        """Of the repairs that have not been undone, newest first."""
        found = []
        for path in self.home.glob("backups/*/backup.json"):
            try:
                found.append(msgspec.json.decode(path.read_bytes(), type=Backup))
            except msgspec.MsgspecError as error:
                help = f"delete it; the files as they were are in {path.parent / 'before'}"
                raise OutsideError(f"{path} is damaged: {error}", help) from None
        return sorted(found, key=lambda backup: -backup.number)

    def undo(self, backup: Backup) -> str | None:
        """Restore the bytes, unless a file has been edited since. Returns the commit, as `apply` does."""
        kept = self._folder(backup) / "before"
        old = {
            path: None if path in backup.created else (kept / path).read_bytes() for path in backup.written
        }
        for path, digest in backup.written.items():
            if (content := self._read(path)) != old[path] and _hash(content or b"") != digest:
                what = f"{path} has changed since the repair, and undoing it would lose that"
                raise EditedSinceError(what, f"take back what you want by hand; the old files are in {kept}")
        differing = {path: content for path, content in old.items() if self._read(path) != content}
        message = f"Undo the repair of the skill {Path(backup.skill).name}: {backup.pattern}\n"
        commit = self._replace(differing, message) if differing else None
        (self._folder(backup) / "backup.json").rename(self._folder(backup) / "undone.json")
        return commit

    def keep_report(self, pending: PendingRepair, batch: str) -> Path:
        name = f"{pending.before.name}-{pending.diagnosis.pattern}-{_hash(batch.encode())[:7]}.md"
        write_whole(self.home / "reports" / name, pending.report().encode(errors="replace"))
        return self.home / "reports" / name

    def offer(self, pending: PendingRepair) -> None:
        """Keep a draft that passed its replay, so that applying it costs nothing more."""
        offer = _Offer(dict(pending.after.files), pending.version, pending.explanation, pending.replay)
        write_whole(self._offer_path(pending.diagnosis, pending.before), msgspec.json.encode(offer))

    def offered(self, diagnosis: Diagnosis, skill: SkillFiles) -> PendingRepair | None:
        """The draft for this very text and this evidence."""
        try:
            offer = msgspec.json.decode(self._offer_path(diagnosis, skill).read_bytes(), type=_Offer)
        except (FileNotFoundError, msgspec.MsgspecError):
            return None
        after = replace(skill, files=offer.files)
        return PendingRepair(diagnosis, skill, after, "", offer.version, offer.explanation, offer.replay)

    def _offer_path(self, diagnosis: Diagnosis, skill: SkillFiles) -> Path:
        key = ascii((skill.folder, sorted(skill.files.items()), diagnosis.pattern, diagnosis.evidence))
        return self.home / "drafts" / f"{_hash(key.encode())[:16]}.json"

    def _folder(self, backup: Backup) -> Path:
        return self.home / "backups" / str(backup.number)

    def _read(self, path: str) -> bytes | None:
        return (self.repo.path / path).read_bytes() if (self.repo.path / path).is_file() else None

    def _replace(self, files: Mapping[str, bytes | None], message: str) -> str | None:
        """Commits these files alone, and only if they held no work that their owner has yet to commit."""
        repo = self.repo.with_env(GIT_LITERAL_PATHSPECS="1")
        pending = repo.names(
            "status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--", *files
        )
        for path, content in files.items():
            if content is None:
                (repo.path / path).unlink()
            else:
                write_whole(repo.path / path, content)
        if pending:
            log.say(f"Not committed, since {pending[0][3:]} holds work that you have not committed.")
            return None
        if repo.attempt("var", "GIT_COMMITTER_IDENT").returncode:
            repo = repo.as_author("Setpoint", "setpoint@localhost")
        try:
            repo.run("add", "--intent-to-add", "--", *files)
            repo.run("commit", "--quiet", "--only", "--file=-", "--", *files, input=message.encode())
        except GitError as error:
            log.warn(f"the files are written but not committed: {error.message}")
            return None
        return repo.commit_of("HEAD")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
