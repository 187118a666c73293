"""The agents, by their `actuator.kind`."""

from setpoint.agents.agent import Agent
from setpoint.agents.claude_code import ClaudeCode

AGENTS: dict[str, Agent] = {
    "claude-code": ClaudeCode(),
}
