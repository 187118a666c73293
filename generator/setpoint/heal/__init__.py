"""Diagnose failures against a library of patterns, and repair the skill where it is at fault."""

from setpoint.heal.scheduled import briefed, due

__all__ = ["briefed", "due"]
