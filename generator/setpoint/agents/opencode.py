"""OpenCode."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from setpoint.agents.agent import (
    OUT_OF_TOKENS,
    Agent,
    AgentOutput,
    CannotStart,
    Launch,
    Problem,
    Task,
    api_problem,
    option,
    provider_urls,
)
from setpoint.agents.events import Event, Events, total
from setpoint.model.design import Actuator
from setpoint.system.files import write_whole

_EDIT_TOOLS = ("edit", "write", "multiedit", "apply_patch")
_DENIAL = re.compile(r"rejected permission|rule which prevents|unavailable tool")
_KEYS = {
    "google": "GOOGLE_GENERATIVE_AI_API_KEY",
    "amazon-bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "togetherai": "TOGETHER_API_KEY",
    "fireworks-ai": "FIREWORKS_API_KEY",
}


class OpenCode(Agent):
    title = "OpenCode"
    tradeoff = "Works with most providers (`model: provider/name`) and reports its cost; slow to start."
    program = "opencode"
    package = "opencode-ai"
    version = "1.19.5"
    keys = ("ANTHROPIC_API_KEY",)
    variables = (
        "OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", "OPENCODE_MODELS_*", "ANTHROPIC_BASE_URL",
        "OPENAI_BASE_URL", "AWS_REGION",
    )  # fmt: skip
    caps = ("max_turns", "max_usd")
    # It runs the plugins that these hold or name, whatever the switches say.
    set_aside = (".opencode", "opencode.json", "opencode.jsonc")
    rules_kept = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
    rules_lost = (".opencode/agent*", ".opencode/plugin*")
    quiet = MappingProxyType({"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1"})

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        provider, slash, _ = (actuator.model or "").partition("/")
        if not slash:
            (key,) = self.key_variables(actuator, env, "")
            provider = {name: each for each, name in _KEYS.items()}.get(key) or key.partition("_")[0].lower()
        return provider_urls(provider, env)

    def state_folders(self, env: Mapping[str, str], home: Path) -> list[Path]:
        # Its settings stay read-only, so it installs no plugins there. It fails if it cannot create this.
        ignore = Path(env.get("XDG_CONFIG_HOME") or home / ".config", "opencode/.gitignore")
        if not ignore.exists():
            write_whole(ignore, b"node_modules\n")
        places = {"XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state"}
        return [Path(env.get(name) or home / usual, "opencode") for name, usual in places.items()]

    def lost_rules(self, settings: Event) -> list[str]:
        return [key for key in ("agent", "tools", "plugin") if settings.get(key)]

    def key_variables(self, actuator: Actuator, env: Mapping[str, str], key: str) -> tuple[str, ...]:
        provider, slash, _ = (actuator.model or "").partition("/")
        if slash:
            return (_KEYS.get(provider) or f"{provider.upper().replace('-', '_')}_API_KEY",)
        # With no model named, it picks among the providers that have a key.
        secret = actuator.secret or ""
        return (secret,) if secret in ("OPENAI_API_KEY", "OPENROUTER_API_KEY", *_KEYS.values()) else self.keys

    def launch(self, task: Task) -> Launch:
        # Formatters and language servers would be the tree's own programs.
        config: dict[str, object] = {"formatter": False, "lsp": False, "snapshot": False, "share": "disabled"}
        if rules := _deny_rules(task):
            config["permission"] = rules
        try:
            config |= json.loads(task.env.get("OPENCODE_CONFIG_CONTENT") or "{}")
        except (ValueError, TypeError):
            raise CannotStart(Problem("crash", "OPENCODE_CONFIG_CONTENT is not a JSON object")) from None
        env = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
        }
        if task.only_reads:
            reading = dict.fromkeys(("read", "grep", "glob"), "allow")
            env["OPENCODE_PERMISSION"] = json.dumps({"*": "deny", "edit": "deny", "bash": "deny"} | reading)
        elif not task.may_edit:
            env["OPENCODE_PERMISSION"] = json.dumps({"edit": "deny", "bash": "deny", "task": "deny"})
        # Without a title it pays for one, and leaves that out of the cost.
        args = ["run", "--format=json", "--auto", "--title=Setpoint", *option("--model", task.actuator.model)]
        return Launch(args, env)

    def read(self, events: Events, task: Task) -> AgentOutput:
        steps, reason = events.of("step_finish"), events.last("step_finish").text("part.reason")
        error = events.last("error", "step_finish")
        problem = OUT_OF_TOKENS if reason == "length" else None
        if error.text("type") == "error":
            detail = error.text("error.data.message") or error.text("error.name")
            problem = api_problem(error.integer("error.data.statusCode"), detail)
            if error.text("error.name") == "ProviderAuthError":
                problem = Problem("auth", detail)
            elif error.text("error.name") == "UnknownError" and not steps:
                problem = Problem("api-error", f"{detail} It says so if the model is unknown or has no key.")
        denied = [
            # A tool that the settings forbid is not offered, and a call to it is recorded as `invalid`.
            call.text("part.state.input.tool") or call.text("part.tool")
            for call in events.of("tool_use")
            if _DENIAL.search(call.text("part.state.error") + call.text("part.state.input.error"))
        ]
        return AgentOutput(
            message=events.last("text").text("part.text"),
            complete=reason == "stop",
            problem=problem,
            denied_edits=[tool for tool in denied if tool in _EDIT_TOOLS],
            denied_tools=denied,
            turns=len(steps),
            cost_usd=round(sum(step.amount("part.cost") or 0 for step in steps), 6) if steps else None,
            input_tokens=total(
                steps, "part.tokens.input", "part.tokens.cache.read", "part.tokens.cache.write"
            ),
            output_tokens=total(steps, "part.tokens.output", "part.tokens.reasoning"),
        )


def _deny_rules(task: Task) -> dict[str, object]:
    """Each tool's rules whole, with their exceptions, if any of them denies."""
    rules: dict[str, object] = {}
    for file in task.settings:
        given = file.get("permission")
        by_tool = given if isinstance(given, dict) else {"*": given}
        is_strict = by_tool.get("*") == "deny"
        rules |= {tool: rule for tool, rule in by_tool.items() if is_strict or '"deny"' in json.dumps(rule)}
    return rules
