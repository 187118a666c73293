"""Feedback for a skill's owner: classified corrections, the team server, and private incident reports."""

from setpoint.feedback.classifier import corrections
from setpoint.feedback.outbox import report_to_server
from setpoint.feedback.skill_scopes import reporting_scope

__all__ = ["corrections", "report_to_server", "reporting_scope"]
