"""Feedback for a skill's owner: classified corrections, the team server, and private incident reports."""

from setpoint.feedback.claims import reporting_scope
from setpoint.feedback.classifier import corrections
from setpoint.feedback.outbox import report_to_server

__all__ = ["corrections", "report_to_server", "reporting_scope"]
