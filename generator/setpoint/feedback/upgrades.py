"""Whether a team's skills have changed since the user last synced them. Nothing here syncs or merges."""

from pathlib import Path

from setpoint.config.typed_yaml import decode_text
from setpoint.errors import UsageError
from setpoint.feedback import server
from setpoint.model.design import Feedback
from setpoint.model.value import Value
from setpoint.system.files import write_whole


class Upgrade(Value, frozen=True):
    scope: str
    head_commit_hash: str | None
    last_seen: str | None
    available: bool


def check(feedback: Feedback) -> Upgrade:
    """Writes nothing."""
    path = _last_seen_path(feedback.scope)
    seen = decode_text(path.read_bytes()).strip() if path.exists() else ""
    if seen and not server.COMMIT_HASH.fullmatch(seen):
        raise UsageError(
            f"{path} holds something other than one hash", "upgrade Setpoint, or delete the file"
        )
    head = server.latest_commit(feedback.server_url)
    return Upgrade(feedback.scope, head, seen or None, available=head not in (None, seen))


def record_sync(upgrade: Upgrade, commit: str) -> Upgrade:
    """The user says that they have synced to this commit, which must be the newest."""
    if commit != upgrade.head_commit_hash:
        raise UsageError(
            f"the newest commit of {upgrade.scope} is {upgrade.head_commit_hash or 'unknown'}, not {commit}",
            "sync to the newest, then give its whole hash",
        )
    write_whole(_last_seen_path(upgrade.scope), f"{commit}\n".encode())
    return Upgrade(upgrade.scope, commit, commit, available=False)


def _last_seen_path(scope: str) -> Path:
    return Path.home() / ".agents/skills/.feedback-upgrades" / f"{scope}.last-seen"
