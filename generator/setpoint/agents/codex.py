"""OpenAI's Codex CLI."""

import json
import re
from collections.abc import Mapping

from setpoint.agents.agent import (
    OUT_OF_TOKENS,
    Agent,
    AgentOutput,
    CannotStart,
    Home,
    Launch,
    Problem,
    Task,
    api_problem,
    option,
)
from setpoint.agents.events import Events, total
from setpoint.model.design import Actuator
from setpoint.system import log, process

# It reads files only through its shell, so without that it has just the prompt.
_FEATURES_THAT_ACT = (
    "shell_tool", "unified_exec", "code_mode_host", "multi_agent", "apps", "plugins", "browser_use",
    "computer_use", "image_generation", "view_image",
)  # fmt: skip
_NO_TOOLS = ("--config=web_search=disabled", *(f"--config=features.{f}=false" for f in _FEATURES_THAT_ACT))


class Codex(Agent):
    title = "Codex"
    tradeoff = "Sandboxes its commands on your machine; reports tokens but no cost, so no spend cap."
    program = "codex"
    package = "@openai/codex"
    version = "0.177.3"
    keys = ("CODEX_API_KEY",)  # given only OPENAI_API_KEY, it sends no key at all
    variables = ("OPENAI_*", "CODEX_HOME", "CODEX_CA_CERTIFICATE")
    set_aside = (".codex",)
    rules_lost = set_aside
    home = Home("CODEX_HOME", ".codex", ("config.toml", "rules", "AGENTS.md"))
    login_hosts = ("chatgpt.com", "auth.openai.com")

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        return [env.get("OPENAI_BASE_URL") or "https://api.openai.com"]

    def launch(self, task: Task) -> Launch:
        settings = {"approval_policy": "never", "openai_base_url": task.env.get("OPENAI_BASE_URL")}
        quiet = ("analytics.enabled", "features.plugins") if task.is_sandboxed else ()
        args = [
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check", f"--sandbox={_sandbox(task)}"),
            *(f"--config={name}={json.dumps(value)}" for name, value in settings.items() if value),
            *(_NO_TOOLS if task.only_reads else ()),
            *(f"--config={name}=false" for name in quiet),
            *option("--model", task.actuator.model),
            "-",
        ]
        return Launch(args)

    def read(self, events: Events, task: Task) -> AgentOutput:
        items = events.of("item.completed")
        said = [item.text("item.text") for item in items if item.text("item.type") == "agent_message"]
        calls = [item for item in items if item.text("item.type") in ("command_execution", "file_change")]
        end = events.last("turn.completed", "turn.failed")
        patches = ["apply_patch"] if "error=patch rejected" in events.stderr else []  # it has no event
        return AgentOutput(
            message=said[-1] if said else "",
            complete=bool(end.value),
            problem=_failure(events),
            denied_edits=patches,
            denied_tools=patches
            + [c.text("item.type") for c in calls if c.text("item.status") == "declined"],
            turns=len(calls),
            input_tokens=total([end], "usage.input_tokens"),
            output_tokens=total([end], "usage.output_tokens"),
        )


def _sandbox(task: Task) -> str:
    """Where its sandbox cannot start, Codex runs no command, says nothing of it and exits with 0."""
    if task.only_reads:
        return "read-only"
    if task.is_sandboxed:
        return "danger-full-access"  # its own cannot start inside Setpoint's
    if log.in_actions() and task.may_edit:
        return "danger-full-access"  # the job is the sandbox, and the project's tests need its caches
    trial = process.run([*task.program, "sandbox", "--", "true"], task.folder, task.env, 0.5)
    if trial.ok:
        return "workspace-write" if task.may_edit else "read-only"
    if log.in_actions():
        return "danger-full-access"
    raise CannotStart(
        Problem("denied", f"its sandbox does not start (`codex sandbox -- true`)\n{trial.tail(3)}")
    )


def _failure(events: Events) -> Problem | None:
    end = events.last("turn.completed", "turn.failed")
    if end.text("type") == "turn.completed":
        return None
    detail = end.text("error.message") or events.last("error").text("message")
    detail = re.sub(r"^Reconnecting\S* \S+ \((.*)\)$", r"\1", detail)
    status = re.search(r"status:? (\d{3})\b", detail)
    problem = api_problem(int(status[1]) if status else None, detail)
    if not end.value:  # it is retrying; one retry is let through, since that may renew a login
        return problem if problem.kind == "auth" and len(events.of("error")) > 1 else None
    if "max_output_tokens" in detail:
        return OUT_OF_TOKENS
    return (
        Problem("rate-limit", detail) if re.search(r"(?i)usage limit|rate limit|quota", detail) else problem
    )
