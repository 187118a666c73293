"""What `init` was asked for."""

from dataclasses import dataclass

from setpoint.model.design import ActuatorKind


@dataclass(frozen=True)
class Request:
    """The flags of `init`. Of `source`, `preset`, `goal` and `commit`, at most one is set."""

    source: tuple[bytes, str] | None = None
    """The content and the name of a whole `loop.yml`."""
    preset: str | None = None
    yes: bool = False
    design_only: bool = False
    name: str | None = None
    agent: ActuatorKind | None = None
    goal: str | None = None
    commit: str | None = None
    has_terminal: bool = False

    @property
    def asks(self) -> bool:
        return self.has_terminal and self.source is None and self.preset is None and not self.yes
