"""What every CI system yields."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_IMAGE = re.compile(r"(?:.*/)?(python|node|golang|go|rust|ruby|openjdk|eclipse-temurin|bun):(\d+(?:\.\d+)*)")
_TOOLCHAINS = {"golang": "go", "openjdk": "java", "eclipse-temurin": "java"}
_STARTS_SERVICE = re.compile(
    r"(?m)docker[ -]compose .*\bup\b|docker run .*(-d|--detach)\b|\b(service|systemctl) .*\bstart\b| &$"
)
_SERVICE_ACTION = re.compile(r"postgres|mysql|mariadb|redis|mongo|elasticsearch|compose-action")


class Step(NamedTuple):
    """Shell text, whole. It may still hold expressions of its CI system."""

    run: str
    cwd: str
    env: dict[str, str]
    source: str
    optional: bool = False
    """Its failure does not fail the job."""


class Action(NamedTuple):
    """A step that runs someone else's code, with those of its inputs that are plain text."""

    name: str
    inputs: dict[str, str]
    source: str


@dataclass
class CiJob:
    gates_changes: bool = True
    """It runs for pull requests or pushes, and not only for releases or on a schedule."""
    has_services: bool = False
    runner: tuple[str, ...] = ()
    steps: list[Step | Action] = field(default_factory=list)

    @property
    def actions(self) -> list[Action]:
        return [step for step in self.steps if isinstance(step, Action)]

    @property
    def commands(self) -> list[Step]:
        return [step for step in self.steps if isinstance(step, Step)]

    @property
    def needs_services(self) -> bool:
        """Whether it declares a database or the like, or starts one itself."""
        return (
            self.has_services
            or any(_STARTS_SERVICE.search(step.run) for step in self.commands)
            or any(_SERVICE_ACTION.search(action.name) for action in self.actions)
        )

    def use_image(self, image: str, source: str) -> None:
        """A language's container image does what a setup action would."""
        if found := _IMAGE.match(image):
            name = _TOOLCHAINS.get(found[1], found[1])
            self.steps.append(Action(f"image/setup-{name}", {f"{name}-version": found[2]}, source))
