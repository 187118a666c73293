"""What an actuator says when it has finished."""

from typing import Literal

from setpoint.model.value import Value

FaultKind = Literal[
    "missing", "auth", "rate-limit", "api-error", "cap", "denied", "cut-off", "timeout", "crash"
]


class Fault(Value, frozen=True):
    """Why the actuator's run cannot be used, whatever its exit code said."""

    kind: FaultKind
    message: str
    help: str


class Reply(Value, frozen=True):
    message: str
    fault: Fault | None = None
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    models: tuple[str, ...] = ()
    """The models that answered, in order. More than one means a switch in mid-run."""
    tool: str = ""
    """The program and its version."""
    transcript: str = ""
