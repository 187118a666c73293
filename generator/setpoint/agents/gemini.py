"""Google's Gemini CLI."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

from setpoint.agents.agent import (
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
from setpoint.agents.events import Event, Events
from setpoint.model.design import Actuator

_EDIT_TOOLS = ("write_file", "replace")
_DENIALS = ("tool_not_registered", "policy_violation")

_ONLY_READING = """rule = [
  {toolName = "*", decision = "deny", priority = 998},
  {toolName = ["read_file", "list_directory", "grep_search", "glob"], decision = "allow", priority = 999},
]"""


class Gemini(Agent):
    title = "Gemini CLI"
    tradeoff = "Takes very large prompts; reports tokens but no cost, so no spend cap."
    program = "gemini"
    package = "@google/gemini-cli"
    version = "0.72.0"
    keys = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    variables = (
        "GOOGLE_GEMINI_*", "GOOGLE_GENAI_*", "GOOGLE_VERTEX_*", "GOOGLE_CLOUD_*", "GEMINI_MODEL",
        "GEMINI_CLI_HOME", "GOOGLE_APPLICATION_CREDENTIALS",
    )  # fmt: skip
    keyless = ("GOOGLE_GENAI_USE_VERTEXAI",)
    # It edits only in a folder that it trusts, and there these can start programs and set variables.
    set_aside = (".gemini", ".env")
    rules_lost = (".gemini/settings.json", ".gemini/policies")
    home = Home("GEMINI_CLI_HOME", "", (".gemini/settings.json", ".gemini/policies"), inner=".gemini")
    login_hosts = ("cloudcode-pa.googleapis.com", "oauth2.googleapis.com")
    unneeded_hosts = ("play.googleapis.com",)
    tunnels_http = True

    def model_urls(self, actuator: Actuator, env: Mapping[str, str]) -> list[str]:
        if env.get("GOOGLE_GENAI_USE_VERTEXAI"):
            return [
                env.get("GOOGLE_VERTEX_BASE_URL") or vertex_url(env.get("GOOGLE_CLOUD_LOCATION") or "global")
            ]
        return [env.get("GOOGLE_GEMINI_BASE_URL") or "https://generativelanguage.googleapis.com"]

    def launch(self, task: Task) -> Launch:
        args = [
            "--output-format=stream-json",
            "--skip-trust",
            f"--approval-mode={'yolo' if task.may_edit else 'default'}",
        ]
        if task.only_reads:
            (task.folder / "policy.toml").write_text(_ONLY_READING)
            args.append(f"--policy={task.folder / 'policy.toml'}")
        env = {"GEMINI_CLI_NO_RELAUNCH": "true"}
        if "GEMINI_API_KEY" in task.env and not task.env.get("GOOGLE_GENAI_USE_VERTEXAI"):
            env["GEMINI_CLI_AUTH_OVERRIDE"] = "gemini-api-key"  # with a base URL it would not assume so
        return Launch([*args, *option("--model", task.actuator.model)], env)

    def read(self, events: Events, task: Task) -> AgentOutput:
        result = events.last("result")
        steps = list(_in_whole_messages(events.of("message", "tool_use", "tool_result")))
        speeches = [step.text("content") for step in steps if step.text("role") == "assistant"]
        names = {call.text("tool_id"): call.text("tool_name") for call in events.of("tool_use")}
        denied = [names.get(e.text("tool_id"), "") for e in steps if e.text("error.type") in _DENIALS]
        kinds = [step.text("type") for step in events.of("tool_use", "tool_result")]
        return AgentOutput(
            message=speeches[-1] if speeches else "",
            complete=bool(result.value),
            problem=_failure(events),
            denied_edits=[tool for tool in denied if tool in _EDIT_TOOLS],
            denied_tools=denied,
            turns=sum(pair == ("tool_use", "tool_result") for pair in pairwise(kinds)),
            input_tokens=result.integer("stats.input_tokens"),
            output_tokens=result.integer("stats.output_tokens"),
            models=_main_model(result),
        )

    def transcript(self, events: Events) -> str:
        return "".join(event.line() for event in _in_whole_messages(events.all))


def _in_whole_messages(events: list[Event]) -> Iterator[Event]:
    """What the model says arrives in pieces."""
    for spoken, group in groupby(events, lambda event: event.text("role") == "assistant"):
        run = list(group)
        text = "".join(piece.text("content") for piece in run)
        yield from [Event({"type": "message", "role": "assistant", "content": text})] if spoken else run


def _main_model(result: Event) -> list[str]:
    """The one that read the most. The statistics also list those that only routed or summarised."""
    usage = result.get("stats.models")
    names = usage if isinstance(usage, dict) else {}
    tokens = {name: count for name in names if (count := Event(names[name]).integer("input_tokens"))}
    return sorted(tokens, key=tokens.__getitem__)[-1:]


def _failure(events: Events) -> Problem | None:
    result = events.last("result")
    if not result.value and re.search(r"(?i)auth method|must specify the \w+ environment", events.stderr):
        return Problem("auth", "it has no key and no login")
    if result.text("status") != "error":
        return None
    detail = result.text("error.message") or events.last("error").text("message")
    if result.text("error.type") == "FatalTurnLimitedError":
        return Problem("cap", detail)
    if re.search(r"API key not valid|API key expired|API_KEY_INVALID", detail):  # sent with status 400
        return Problem("auth", detail)
    status = re.findall(r"\b(?:status|code): (\d{3})\b", events.stderr)  # only its stack trace has it
    return api_problem(int(status[-1]) if status else None, detail)
