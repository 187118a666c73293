"""The agents, by their `actuator.kind`."""

from setpoint.agents.agent import Agent
from setpoint.agents.claude_code import ClaudeCode
from setpoint.agents.codelayer import CodeLayer
from setpoint.agents.codex import Codex
from setpoint.agents.copilot import Copilot
from setpoint.agents.gemini import Gemini
from setpoint.agents.opencode import OpenCode

AGENTS: dict[str, Agent] = {
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "opencode": OpenCode(),
    "gemini": Gemini(),
    "copilot": Copilot(),
    "codelayer": CodeLayer(),
}
