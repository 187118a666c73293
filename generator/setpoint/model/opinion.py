"""What the reviewing agent of `verify.review` thinks of a change."""

from setpoint.model.cost import Cost
from setpoint.model.design import Design
from setpoint.model.value import Value


class Opinion(Value, frozen=True):
    """A model's judgement, and no measurement. The reasons for a veto are among the verdict's violations."""

    vetoed: bool
    summary: str = ""
    by: str = ""
    """The agent, and the model if it names one."""
    earlier_vetoes: int = 0
    """How often it sent this run's change back before."""
    cost: Cost = Cost()
    """Of all its reviews in the run."""


def repair_rounds(design: Design) -> int:
    """How often in a run a veto goes back to the actuator. Each round is two more jobs of the workflow."""
    return min(design.actuator.repairs, 3) if design.reviewer else 0
