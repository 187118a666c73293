"""The sandbox around the actuator and whatever runs its edits: Anthropic's sandbox-runtime."""

from setpoint.system.sandbox.finding import PACKAGE, VERSION, SandboxError, around, find, is_used, require
from setpoint.system.sandbox.launching import launch
from setpoint.system.sandbox.limits import Limits, allowed_hosts

__all__ = [
    "PACKAGE",
    "VERSION",
    "Limits",
    "SandboxError",
    "allowed_hosts",
    "around",
    "find",
    "is_used",
    "launch",
    "require",
]
