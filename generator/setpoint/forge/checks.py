"""A commit's CI results: check runs, statuses, and workflow runs that have no jobs yet."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import requests

from setpoint.forge.connection import Connection
from setpoint.forge.values import BusyError, ForgeError
from setpoint.model.checks import Check, CheckState

_STATES: dict[str, CheckState] = {
    "success": "passed", "neutral": "passed", "skipped": "skipped",
    "failure": "failed", "error": "failed", "timed_out": "failed",
    "cancelled": "stopped", "stale": "stopped", "startup_failure": "stopped",
    "action_required": "approval", "waiting": "approval",
}  # fmt: skip
_SUMMARY_CHARACTERS = 2000
_MOST_ANNOTATIONS = 30
_LOG_LINES, _LINE_CHARACTERS, _MOST_LOG_BYTES = 150, 400, 50_000_000
_DECORATION = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[0-9;]*[A-Za-z]")


def state_of(word: str | None) -> CheckState:
    """For a conclusion or a status, as REST or GraphQL spells it. What is not known is not over."""
    return _STATES.get((word or "").lower(), "pending")


def checks_of(forge: Connection, commit: str) -> list[Check] | None:
    """None if the token may not read them all."""
    try:
        runs = list(forge.pages("read the checks", f"commits/{commit}/check-runs", "check_runs"))
        suites = {run["check_suite"]["id"] for run in runs if run["check_suite"]}
        return [*map(_check_run, runs), *statuses_of(forge, commit), *_jobless(forge, commit, suites)]
    except ForgeError as error:
        if error.status not in (403, 404) or isinstance(error, BusyError):
            raise
        return None


def results_of(forge: Connection, commit: str, like: list[Check]) -> dict[str, CheckState]:
    """By name, with no request for a kind of check that is not among those given."""
    found: list[Check] = []
    if any(check.run for check in like):
        found += map(_check_run, forge.pages("read the checks", f"commits/{commit}/check-runs", "check_runs"))
    if not all(check.run for check in like):
        found += statuses_of(forge, commit)
    return {check.name: check.state for check in sorted(found, key=lambda check: check.state == "failed")}


def statuses_of(forge: Connection, commit: str) -> Iterator[Check]:
    for status in forge.pages("read the statuses", f"commits/{commit}/status", "statuses"):
        summary = status["description"] or ""
        yield Check(status["context"], state_of(status["state"]), status["target_url"] or "", summary=summary)


def details_of(forge: Connection, check: Check) -> str:
    """Its annotations and the end of the failing step's log, as far as they can be had."""
    if not check.run:
        return ""
    notes = forge.read_if_allowed(f"check-runs/{check.run}/annotations", per_page=100) or []
    lines = [
        f"{note['path']}:{note['start_line']}: {(note['message'] or '')[:1000]}"
        for note in sorted(notes, key=lambda note: note["annotation_level"] != "failure")[:_MOST_ANNOTATIONS]
    ]
    if check.is_job:
        with suppress(ForgeError, KeyError):  # logs expire
            job = forge.repository.get_workflow_job(check.run)
            lines += ["", *forge.call("read the job's log", lambda: _failing_step(job.logs_url()))]
    return "\n".join(lines).strip()


def _check_run(run: dict[str, Any]) -> Check:
    output = run["output"]
    return Check(
        run["name"],
        state_of(run["conclusion"] or run["status"]),
        run["html_url"] or "",
        run["id"],
        is_job=(run["app"] or {}).get("slug") == "github-actions",
        summary="\n".join(filter(None, (output["title"], output["summary"])))[:_SUMMARY_CHARACTERS],
    )


def _jobless(forge: Connection, commit: str, suites_with_jobs: set[int]) -> Iterator[Check]:
    """A run that awaits approval, or could not start, shows in no other list."""
    runs = forge.pages("read the workflow runs", "actions/runs", "workflow_runs", head_sha=commit)
    latest = {(run["path"], run["event"]): run for run in sorted(runs, key=lambda run: run["id"])}
    for run in latest.values():
        if run.get("check_suite_id") not in suites_with_jobs:
            name, word = run.get("name") or run["path"], run["conclusion"] or run["status"]
            yield from without_jobs(name, word, run["event"], run["html_url"])


def without_jobs(name: str, word: str, event: str, url: str) -> Iterator[Check]:
    state = state_of(word)
    if state not in ("passed", "skipped") and not event.startswith("pull_request_review"):
        yield Check(name, "stopped" if state == "failed" else state, url)


def _failing_step(address: str) -> list[str]:
    """The address carries its own signature, and gets no token."""
    step, command = deque[str](maxlen=_LOG_LINES), ""
    with requests.get(address, stream=True, timeout=30) as reply:
        reply.raise_for_status()
        log = reply.raw.read(_MOST_LOG_BYTES, decode_content=True).decode(errors="replace")
    for raw in log.splitlines():
        line = _DECORATION.sub("", raw)[:_LINE_CHARACTERS]
        if line.startswith("##[group]Run "):
            if any(each.startswith("##[error]") for each in step):
                break
            step.clear()
            command = line.removeprefix("##[group]")
        elif line == "Post job cleanup.":
            break
        else:
            step.append(line)
    return [command, *step]
