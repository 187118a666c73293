"""Send the team server what the ledger holds and it has not had. A `Done` record marks each delivery."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal

from setpoint.errors import SetpointError
from setpoint.feedback import server
from setpoint.feedback.privacy import without_secrets
from setpoint.feedback.skill_scopes import refusal
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Correction, Done, Run
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.system.process import secret_values

MOST_PER_CALL = 50
_SECONDS_PER_CALL = 10
_HOSTED = re.compile(r"(?:\w+://[^/]+/|[^/]+:)(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_SUFFIXES = {
    "python": ".py .pyi", "javascript": ".js .jsx .mjs .cjs", "typescript": ".ts .tsx .mts .cts", "go": ".go",
    "rust": ".rs", "java": ".java", "kotlin": ".kt .kts", "ruby": ".rb", "c": ".c", "c++": ".cc .cpp",
    "c#": ".cs", "php": ".php", "swift": ".swift", "shell": ".sh",
}  # fmt: skip


def report_to_server(loop: Loop, records: Sequence[AnyRecord]) -> list[Done]:
    """The marks for what was delivered. Never raises: the rest waits in the ledger for a later call."""
    delivered: list[Done] = []
    if not (feedback := loop.feedback) or loop.name not in feedback.skills:
        return delivered
    try:
        if why := refusal(loop.name, feedback.scope, loop.root):
            log.warn(f"the skill {loop.name} is not reported: {why}")
            return delivered
        deadline = time.monotonic() + _SECONDS_PER_CALL
        # The newest, so that bodies which the server always refuses cannot hold up the others.
        for id, body in list(_unsent(loop, feedback.scope, records))[-MOST_PER_CALL:]:
            try:
                server.post(feedback.server_url, body, id)
                delivered.append(Done(id=id))
            except server.BodyRefusedError as error:
                log.warn(f"one report stays in the ledger: {error.message}")
            if time.monotonic() > deadline:
                break
    except (SetpointError, OSError) as error:
        log.warn(f"feedback waits in the ledger for a later run: {error}")
    return delivered


def _unsent(
    loop: Loop, scope: str, records: Sequence[AnyRecord]
) -> Iterator[tuple[str, server.Invocation | server.CorrectionNotice]]:
    waiting: dict[str, Run | Correction] = {}
    for record in records:
        if isinstance(record, Run) and record.acted_at and record.feedback_scope == scope:
            # A run that was published at the second try has two records, which differ after the colon.
            waiting[f"sent:use:{record.id.rpartition(':')[0] or record.id}"] = record
        elif isinstance(record, Correction) and (record.skill, record.feedback_scope) == (loop.name, scope):
            waiting[f"sent:{record.id}"] = record
    for record in records:
        waiting.pop(record.id, None)
    if not waiting:
        return
    about, secrets = (loop.name, _repository_name(loop), _tech_stack(records)), secret_values(loop)
    for id, each in waiting.items():
        at = server.utc(each.at)
        if isinstance(each, Run):
            yield id, server.Invocation(*about, server.utc(each.acted_at or each.at), at, _status(each))
        else:
            output, text = without_secrets(each.ai_output, secrets), without_secrets(each.text, secrets)
            yield (
                id,
                server.CorrectionNotice(*about, output, text, each.confidence, each.needs_batch_review, at),
            )


def _status(run: Run) -> Literal["success", "failed", "unknown"]:
    if run.outcome == "proposed":
        return "success"
    is_outage = run.failure and run.failure.stage == "publish"
    return "failed" if run.outcome in ("rejected", "failed") and not is_outage else "unknown"


def _repository_name(loop: Loop) -> str:
    """Stands in for the working directory, whose path would name the user and say less."""
    if name := os.environ.get("GITHUB_REPOSITORY"):
        return name
    origin = Repo(loop.root).attempt("remote", "get-url", "origin").stdout.decode(errors="replace").strip()
    return found[1] if (found := _HOSTED.fullmatch(origin)) else without_secrets(loop.root.name)


def _tech_stack(records: Sequence[AnyRecord]) -> list[str]:
    """The languages of the files that the loop has worked on."""
    targets = (target for record in records if isinstance(record, Run) for target in record.targets)
    seen = {PurePosixPath(target.path).suffix for target in targets if target.path}
    return sorted(name for name, suffixes in _SUFFIXES.items() if seen & set(suffixes.split())) or ["unknown"]
