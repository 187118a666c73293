"""Diagnose failures against a library of patterns, and repair the skill where it is at fault."""

from setpoint.heal.scheduled import due, with_evidence

__all__ = ["due", "with_evidence"]
