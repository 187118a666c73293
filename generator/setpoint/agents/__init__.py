"""Actuators: a coding agent's CLI, or any program. One that fails gives a `Reply` with a `fault`."""

from setpoint.agents.command_actuator import run_program
from setpoint.agents.environment import missing_key
from setpoint.agents.installing import install, installed, package
from setpoint.agents.registry import AGENTS
from setpoint.agents.running import ask, run
from setpoint.agents.sandboxing import model_hosts, sandbox_suits

__all__ = [
    "AGENTS",
    "ask",
    "install",
    "installed",
    "missing_key",
    "model_hosts",
    "package",
    "run",
    "run_program",
    "sandbox_suits",
]
