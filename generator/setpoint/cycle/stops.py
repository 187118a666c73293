"""The ways in which a run ends badly, each with a record from which a stranger could reproduce it."""

from collections.abc import Sequence

from setpoint import __version__
from setpoint.model.job_values import Plan, Stop
from setpoint.model.records import Failure, Stage, Statement
from setpoint.model.verdict import Verdict

_STATEMENT_CHARACTERS = 8000
# What a failure of each kind suggests without showing it.
_INFERENCES = {
    "base-invalid": "The fault lies in the base or its environment, not in the findings.",
    "rejected": "The skill may lack guidance for these findings, or they may be too hard for one batch.",
    "timeout": "The batch may be too large, or the agent may have been waiting on a command.",
    "cap": "The batch may be too large for the cap.",
    "cut-off": "The agent may have tried to write too much at once.",
    "auth": "The key may have expired or been revoked.",
    "rate-limit": "This may pass by itself.",
    "api-error": "This may pass by itself.",
    "lost": "The job may have run out of time, or failed in one of `github.steps`.",
}


class HaltError(Exception):
    """Ends a job early. Not every stop is a failure: the set point may be reached."""

    def __init__(self, stop: Stop) -> None:
        super().__init__(stop.reason)
        self.stop = stop


def failed(
    plan: Plan,
    stage: Stage,
    kind: str,
    summary: str,
    next_action: str,
    *,
    command: str = "",
    tools: Sequence[str] = (),
    tried: Sequence[str] = (),
) -> Stop:
    """Something outside broke."""
    statements = [Statement("code" if kind == "lost" else "tool", summary[:_STATEMENT_CHARACTERS])]
    failure = _failure(plan, stage, kind, summary, next_action, command, tools, tried, statements)
    return Stop("failed", summary, failure)


def rejected(
    plan: Plan, name: str, verdict: Verdict, *, tools: Sequence[str] = (), tried: Sequence[str] = ()
) -> Stop:
    """The guards said no. That a reviewer asked for something beyond the scope is no failure of the loop."""
    from setpoint.verify.guards.scope import is_only_beyond  # the guards are slow to load

    if plan.review and plan.review.pull and plan.policy.appends and is_only_beyond(verdict.violations):
        return Stop(
            "nothing-to-do", "\n".join(map(str, verdict.violations[:10])), violations=verdict.violations
        )
    summary = "The change was rejected: " + "\n".join(map(str, verdict.violations[:10]))
    statements = [
        Statement("tool" if v.guard == "validation" else "code", str(v)) for v in verdict.violations
    ]
    next_action = f"try `setpoint heal {name}`, or add guidance to the memory file"
    tools = [verdict.tool, *tools]
    failure = _failure(
        plan,
        "verify",
        "rejected",
        summary,
        next_action,
        f"setpoint run {name} --force",
        tools,
        tried,
        statements[:10],
    )
    return Stop(
        "rejected", summary, failure, verdict.violations, verdict.before, verdict.after, verdict.uncounted
    )


def last_error(summary: str) -> str:
    """At most three lines: the first says what failed, and tools put the cause last."""
    lines = [line.rstrip()[:300] for line in summary.splitlines() if line.strip()]
    return "\n".join(lines[:1] + lines[1:][-2:])


def _failure(
    plan: Plan,
    stage: Stage,
    kind: str,
    summary: str,
    next_action: str,
    command: str,
    tools: Sequence[str],
    tried: Sequence[str],
    statements: Sequence[Statement],
) -> Failure:
    asked = (
        [Statement("person", remark.text[:1000]) for remark in plan.review.commands] if plan.review else []
    )
    return Failure(
        stage=stage,
        kind=kind,
        summary=last_error(summary),
        next_action=next_action,
        command=command,
        commit=plan.base,
        tools=tuple(filter(None, (f"setpoint {__version__}", *tools))),
        tried=tuple(tried),
        statements=(*asked, *statements),
        inferences=tuple(filter(None, [_INFERENCES.get(kind)])),
    )
