"""Each way in which an agent fails, in words and with its remedy."""

from collections.abc import Sequence

from msgspec.structs import replace

from setpoint.agents.agent import Agent, Problem
from setpoint.agents.installing import package
from setpoint.model.loop import Loop
from setpoint.model.reply import Fault, FaultKind, Reply
from setpoint.system.process import Finished
from setpoint.text.redact import redact
from setpoint.text.words import figure

MORE_TIME = "raise actuator.timeout_minutes, or lower controller.batch"
PRINT_LESS = "find what makes it print so much, such as a command that never ends, and quieten that"

_WHAT_HAPPENED: dict[FaultKind, str] = {
    "missing": "is not installed",
    "auth": "could not sign in",
    "rate-limit": "was stopped by a rate limit or quota",
    "api-error": "got an error from its provider",
    "cap": "reached a cap",
    "denied": "was denied a tool that it needed",
    "cut-off": "was cut off before it finished",
    "timeout": "was stopped at the time limit of {minutes} minutes",
    "crash": "failed",
}
_REMEDIES: dict[FaultKind, str] = {
    "missing": "install it with `npm install --global {package}`",
    "auth": "put a valid key in {secret}; on your own machine you can sign in to `{program}` instead",
    "rate-limit": "try again later, or raise the limit with the provider",
    "api-error": "check actuator.model and the provider's status, then try again",
    "cap": "raise actuator.max_turns or actuator.max_usd, or lower controller.batch",
    "denied": "check the agent's permissions on this machine, and keep files that it protects out of scope",
    "cut-off": "try again; if it recurs, lower controller.batch",
    "timeout": MORE_TIME,
    "crash": "check that `{program}` runs by itself; Setpoint expects {package}",
}


def explain(problem: Problem, agent: Agent, loop: Loop) -> Fault:
    facts = {
        "package": package(loop),
        "program": agent.program,
        "secret": loop.actuator.key_name,
        "minutes": figure(loop.actuator.timeout_minutes),
    }
    what, remedy = (words[problem.kind].format_map(facts) for words in (_WHAT_HAPPENED, _REMEDIES))
    if problem.kind == "auth" and not loop.actuator.key_name:
        remedy = "check that the identity of actuator.sign_in may call this model, and that it lasts the run"
    detail = f": {problem.detail.strip()}" if problem.detail.strip() else ""
    return Fault(problem.kind, f"{agent.title} {what}{detail}", problem.help or remedy)


def redacted(reply: Reply, secrets: Sequence[str]) -> Reply:
    def clean(text: str) -> str:
        # JSON can spell half a surrogate pair, which no file could then hold.
        return redact(text, secrets).encode(errors="replace").decode()

    fault = reply.fault and replace(reply.fault, message=clean(reply.fault.message)[:4000])
    return replace(
        reply, message=clean(reply.message).strip(), fault=fault, transcript=clean(reply.transcript)
    )


def error_tail(done: Finished, secrets: Sequence[str]) -> str:
    """Redacted before it is shortened, since half a key would not be recognised."""
    out, err = (redact(text, secrets).encode() for text in (done.out, done.err))
    return Finished(done.code, out, err, passed_cap_mb=done.passed_cap_mb).tail(8)
