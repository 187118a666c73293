"""Claude Code."""

import json
import os
import re
from collections.abc import Mapping
from types import MappingProxyType

from setpoint.agents.agent import (
    OUT_OF_TOKENS,
    Agent,
    AgentOutput,
    Home,
    Launch,
    Problem,
    Task,
    api_problem,
    option,
    vertex_url,
)
from setpoint.agents.events import Event, Events, total
from setpoint.model.design import Actuator

_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_FROM_ROOT = re.compile(r"^(Read|Glob|Grep|\w*Edit|Write)\(/(?!/)")
_INPUT_TOKENS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_",),
    "CLAUDE_CODE_USE_VERTEX": ("GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_"),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_",),
}


class ClaudeCode(Agent):
    title = "Claude Code"
    tradeoff = "Reports its cost, and enforces turn and spend caps itself."
    program = "claude"
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    keys = (
        "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK",
        "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
    )  # fmt: skip
    # Not all of CLAUDE_CODE_*: inside another Claude Code, some would tie the agent to that conversation.
    variables = (
        "ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "CLAUDE_CODE_MAX_*",
        "CLAUDE_CODE_DISABLE_*", "CLAUDE_CODE_CLIENT_CERT", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING",
        "API_TIMEOUT_MS", "BASH_*_TIMEOUT_MS", "MAX_THINKING_TOKENS", "ANTHROPIC_CUSTOM_HEADERS",
        "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
    )  # fmt: skip
    caps = ("max_turns", "max_usd")
    keyless = tuple(_CLOUDS)
    rules_kept = (".claude/settings.json", ".claude/settings.local.json")
    home = Home("CLAUDE_CONFIG_DIR", ".claude", ("settings.json", "CLAUDE.md"))
    login_hosts = ("claude.ai", "platform.claude.com")
    quiet = MappingProxyType({"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        if env.get("CLAUDE_CODE_USE_BEDROCK"):
            region = env.get("AWS_REGION") or "us-east-1"
            # It asks the second which inference profiles there are.
            usual = [f"https://{name}.{region}.amazonaws.com" for name in ("bedrock-runtime", "bedrock")]
            return [url] if (url := env.get("ANTHROPIC_BEDROCK_BASE_URL")) else usual
        if env.get("CLAUDE_CODE_USE_VERTEX"):
            return [
                env.get("ANTHROPIC_VERTEX_BASE_URL") or vertex_url(env.get("CLOUD_ML_REGION") or "us-east5")
            ]
        if env.get("CLAUDE_CODE_USE_FOUNDRY"):
            resource = env.get("ANTHROPIC_FOUNDRY_RESOURCE")
            url = env.get("ANTHROPIC_FOUNDRY_BASE_URL") or (
                resource and f"https://{resource}.services.ai.azure.com"
            )
            return [url] if url else []
        return [env.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"]

    def lost_rules(self, settings: Event) -> list[str]:
        return [key for key in ("hooks", "sandbox") if settings.get(key)]

    def key_variables(self, actuator: Actuator, env: Mapping[str, str], key: str) -> tuple[str, ...]:
        # `claude setup-token` makes these, and they are refused as API keys.
        return ("CLAUDE_CODE_OAUTH_TOKEN",) if key.startswith("sk-ant-oat") else self.keys

    def launch(self, task: Task) -> Launch:
        # `bypassPermissions` is refused as root.
        editing = ["--permission-mode=acceptEdits", "--allowedTools=Bash,Read,Edit,Write"]
        reading = ["--permission-mode=dontAsk", "--tools=Read,Grep,Glob"]
        reading += [] if task.only_reads else ["--allowedTools=Read,Grep,Glob"]  # also outside the tree
        args = [
            *("--print", "--output-format=stream-json", "--verbose", "--no-session-persistence"),
            # Unlike --bare and --safe-mode, these also keep the tree's settings from changing the base URL.
            *("--setting-sources=user", "--strict-mcp-config"),
            *option("--settings", _deny_rules(task)),
            *(editing if task.may_edit else reading),
            *option("--model", task.actuator.model),
            *option("--max-turns", task.actuator.max_turns),
            *option("--max-budget-usd", task.actuator.max_usd),
        ]
        cloud = tuple(prefix for switch in _CLOUDS if task.env.get(switch) for prefix in _CLOUDS[switch])
        credentials = {name: value for name, value in os.environ.items() if name.startswith(cloud)}
        return Launch(args, credentials | {"DISABLE_AUTOUPDATER": "1"})

    def read(self, events: Events, task: Task) -> AgentOutput:
        result = events.last("result")
        main = [event for event in events.of("assistant") if not event.text("parent_tool_use_id")]
        denied = [denial.text("tool_name") for denial in result.each("permission_denials")]
        return AgentOutput(
            message="" if result.get("is_error") else result.text("result"),
            complete=bool(result.value),
            problem=_failure(result) if result.value else _refused_key(events.last("system")),
            denied_edits=[tool for tool in denied if tool in _EDIT_TOOLS],
            denied_tools=denied,
            cost_usd=result.amount("total_cost_usd"),
            input_tokens=total(result.each("modelUsage"), *_INPUT_TOKENS),
            output_tokens=total(result.each("modelUsage"), "outputTokens"),
            # The CLI's own notices come from a model named `<synthetic>`.
            models=[model for event in main if not (model := event.text("message.model")).startswith("<")],
        )


def _deny_rules(task: Task) -> str | None:
    """Nobody is there to ask, so a rule to ask first also denies."""
    lists = (file.each(f"permissions.{kind}") for file in task.settings for kind in ("deny", "ask"))
    given = dict.fromkeys(rule.text() for each in lists for rule in each if rule.text())
    # One slash means the project's root only in the project's own file. Two mean the machine's.
    root = re.sub(r"[][*?\\]", r"\\\g<0>", str(task.tree))
    rules = [_FROM_ROOT.sub(lambda tool: f"{tool[1]}(/{root}/", rule) for rule in given]
    return json.dumps({"permissions": {"deny": rules}}) if rules else None


def _failure(result: Event) -> Problem | None:
    detail = result.text("result") or "; ".join(error.text() for error in result.each("errors"))
    if result.text("subtype").startswith("error_max_"):
        return Problem("cap", detail)
    if result.text("stop_reason") == "max_tokens" or (result.get("is_error") and "output token" in detail):
        return OUT_OF_TOKENS
    if not result.get("is_error"):
        return None
    if "/login" in detail:
        return Problem("auth", detail)
    if result.text("subtype") == "success":  # as it is after any API error
        return api_problem(result.integer("api_error_status"), detail)
    return Problem("crash", detail)


def _refused_key(retry: Event) -> Problem | None:
    """It would retry for three minutes. One retry is let through, since that may renew a login."""
    status = retry.integer("error_status")
    if status in (401, 403) and (retry.integer("attempt") or 0) > 1:
        return Problem("auth", f"HTTP {status}")
    return None
