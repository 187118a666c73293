"""GitHub Copilot CLI."""

import json
from collections.abc import Mapping

from setpoint.agents.agent import Agent, AgentOutput, Home, Launch, Problem, Task, api_problem, option
from setpoint.agents.events import Event, Events, total
from setpoint.model.design import Actuator

_EDIT_TOOLS = ("create", "edit", "apply_patch", "str_replace_editor")

_ONLY_READING = ("--available-tools=view,grep,glob", "--disallow-temp-dir")


class Copilot(Agent):
    title = "Copilot CLI"
    tradeoff = "Billed to a Copilot seat, through a personal token; reports tokens but no cost."
    program = "copilot"
    package = "@github/copilot"
    version = "1.0.102"
    keys = ("COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN")
    variables = (
        "COPILOT_PROVIDER_*", "COPILOT_PROVIDER_HEADERS", "COPILOT_MODEL", "COPILOT_HOME", "COPILOT_OFFLINE",
        "COPILOT_GH_HOST", "GH_HOST",
    )  # fmt: skip
    # It obeys these in a folder that the developer has ever trusted.
    set_aside = (
        ".mcp.json", ".claude/settings*.json", ".github/hooks", ".github/extensions", ".github/copilot",
        ".github/mcp.json", ".github/lsp.json",
    )  # fmt: skip
    rules_lost = (".claude/settings*.json", ".github/hooks", ".github/copilot")
    home = Home("COPILOT_HOME", ".copilot", ("settings.json",))
    unneeded_hosts = (
        "collector.github.com",
        "copilot-telemetry.githubusercontent.com",
        "default.exp-tas.com",
    )

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        if url := env.get("COPILOT_PROVIDER_BASE_URL"):
            return [url]
        host = env.get("COPILOT_GH_HOST") or env.get("GH_HOST") or "github.com"
        models = "*.githubcopilot.com" if host == "github.com" else f"copilot-api.{host}"
        return [f"https://api.{host}", f"https://{models}"]

    def key_variables(self, actuator: Actuator, env: Mapping[str, str], key: str) -> tuple[str, ...]:
        return self.keys[1:] if env.get("COPILOT_PROVIDER_BASE_URL") else self.keys[:1]

    def launch(self, task: Task) -> Launch:
        args = [
            *("--output-format=json", "--allow-all-tools", "--no-ask-user", "--no-auto-update"),
            *(_ONLY_READING if task.only_reads else ["--allow-all-paths"]),
            "--disable-builtin-mcps",  # they would act on GitHub with the agent's token
            f"--secret-env-vars={','.join(self.keys)}",
            f"--usage-output-file={task.folder / 'usage.json'}",
            *([] if task.may_edit else ["--deny-tool=write", "--deny-tool=shell"]),
            *option("--model", task.actuator.model),
        ]
        return Launch(args)

    def read(self, events: Events, task: Task) -> AgentOutput:
        said = [event for event in events.of("assistant.message") if not event.text("data.parentToolCallId")]
        names = {
            e.text("data.toolCallId"): e.text("data.toolName") for e in events.of("tool.execution_start")
        }
        ended = events.of("tool.execution_complete")
        denied = [
            names.get(e.text("data.toolCallId"), "") for e in ended if e.text("data.error.code") == "denied"
        ]
        usage = _usage(task).each("modelMetrics")
        return AgentOutput(
            message=said[-1].text("data.content") if said else "",
            complete=bool(events.of("result")),
            problem=_failure(events),
            denied_edits=[tool for tool in denied if tool in _EDIT_TOOLS],
            denied_tools=denied,
            turns=len(said),
            input_tokens=total(usage, "usage.inputTokens"),
            output_tokens=total(usage, "usage.outputTokens"),
            models=[event.text("data.model") for event in said],
        )

    def transcript(self, events: Events) -> str:
        return "".join(event.line() for event in events.all if not event.get("ephemeral"))


def _usage(task: Task) -> Event:
    try:
        return Event(json.loads((task.folder / "usage.json").read_bytes()))
    except (OSError, ValueError):  # it is written last
        return Event()


def _failure(events: Events) -> Problem | None:
    if not events.all and "authentication" in events.stderr.lower():
        return Problem("auth", events.stderr.strip().partition("\n")[0])
    error = events.last("session.error", "assistant.message")
    if error.text("type") != "session.error":
        return None
    detail, kind = " ".join(error.text("data.message").split()), error.text("data.errorType")
    if kind == "authentication":
        return Problem("auth", detail)
    return (
        Problem("rate-limit", detail)
        if kind in ("rate_limit", "quota")
        else api_problem(error.integer("data.statusCode"), detail)
    )
