"""What a sensor reports, and what the controller picks from it."""

from collections.abc import Sequence
from typing import Literal, Self

from setpoint.model.cost import Cost
from setpoint.model.loop import Loop, Number
from setpoint.model.value import Value


class Finding(Value, frozen=True, gc=False):
    id: str
    path: str | None
    line: int | None
    rule: str
    message: str
    weight: Number = 1
    """The size of the defect, where a sensor knows one: lines not covered, lines over the limit."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or "the repository"


class Uncounted(Value, frozen=True):
    """What a value leaves out, in a form that is small enough to keep with it. False if nothing."""

    ignored: int | None = None
    unmeasured: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.ignored or self.unmeasured)

    def __str__(self) -> str:
        ignored = f"{self.ignored:,} hidden by the tool's config" if self.ignored else ""
        unmeasured = f"not measured: {', '.join(self.unmeasured)}" if self.unmeasured else ""
        return "; ".join(filter(None, (ignored, unmeasured)))


class Measurement(Value, frozen=True):
    status: Literal["measured", "broken"]
    value: Number | None = None
    gap: Number | None = None
    findings: Sequence[Finding] = ()
    unmeasured: Sequence[str] = ()
    """Files in scope that the tool could not read."""
    reason: str | None = None
    """Why a broken sensor could not measure."""
    tool: str = ""
    """The tool and its version, such as `ruff 0.17.8`."""
    is_count: bool = True
    """Whether the value is the number of findings, and not a figure such as a percentage."""
    ignored: int | None = None
    """Findings that the tool's config hides by file or module. None where the tool cannot tell."""
    cost: Cost = Cost()
    """What measuring cost, if an agent did it."""

    @property
    def uncounted(self) -> Uncounted:
        return Uncounted(self.ignored, tuple(self.unmeasured[:10]))

    @classmethod
    def of(
        cls,
        loop: Loop,
        findings: Sequence[Finding],
        *,
        value: Number | None = None,
        unmeasured: Sequence[str] = (),
        tool: str = "",
    ) -> Self:
        """A successful measurement. Its value is the number of findings unless one is given."""
        number = len(findings) if value is None else value
        gap = loop.set_point.gap(number)
        return cls("measured", number, gap, findings, unmeasured, None, tool, value is None)

    @classmethod
    def broken(cls, reason: str, tool: str = "") -> Self:
        return cls("broken", reason=reason, tool=tool)


class Selection(Value, frozen=True):
    targets: Sequence[Finding]
    reason: str = ""
