"""Judge a change by code: compare its findings with the base's, and pass it through the guards."""

from setpoint.verify.change import Change
from setpoint.verify.comparison import Comparison, compare
from setpoint.verify.judgement import judge, judge_static
from setpoint.verify.validation import validate

__all__ = ["Change", "Comparison", "compare", "judge", "judge_static", "validate"]
