"""Diagnose failures against a library of patterns, and repair the skill where it is at fault."""

from setpoint.heal.unattended import briefed, due, skill_violations

__all__ = ["briefed", "due", "skill_violations"]
