"""What a preset says beyond its design, and the presets that come with Setpoint."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from ruamel.yaml import YAML

from setpoint.model.design import Controller, Sensor, SetPoint, Texts
from setpoint.model.skill_text import SkillText
from setpoint.model.survey import SUFFIXES, Language, LanguageName, Survey
from setpoint.model.value import Value
from setpoint.system.files import templates_dir


class PresetInfo(Value, frozen=True):
    """The `preset` section."""

    title: str = ""
    languages: tuple[LanguageName, ...] = ()
    """Whose files it counts. Default: every language that the scan knows."""
    needs: Texts = ()
    """Tools that the repository must have for it to be proposed."""
    counts: Literal["code", "tests", "coverage"] = "code"
    """`code` counts and edits the product, `tests` counts the tests, `coverage` edits only the tests."""
    leave_out: Texts = ()
    """Patterns that join `scope.exclude` where the repository has such files."""
    value: Annotated[int, msgspec.Meta(ge=1)] = 3
    """What a fix is worth, from 1 for tidiness to 5 for a likely bug."""
    estimate: str = ""
    """A regular expression for lines that are probably findings."""
    rules: Texts = ()
    """Linters' rules for the same thing, without their plugin's name. A config shows if they are wanted."""
    golden: str = ""
    """A regular expression for code that does the thing properly, to find files worth imitating."""
    skill: SkillText = SkillText()

    def languages_in(self, survey: Survey) -> list[Language]:
        """Largest first."""
        return [each for each in survey.languages if each.name in (self.languages or SUFFIXES)]


class Listing(Value, frozen=True):
    """As much of a built-in preset as a proposal needs."""

    name: str
    set_point: SetPoint
    sensor: dict[str, Any]
    preset: PresetInfo
    controller: Controller = Controller()

    @property
    def estimate(self) -> str:
        pattern: str = self.sensor["with"]["pattern"] if self.sensor["kind"] == "regex" else ""
        return self.preset.estimate or pattern


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted((templates_dir() / "presets").glob("*.yml"))}


@cache
def listings() -> tuple[Listing, ...]:
    """Our own files need no forgiving reader, and the C parser is ten times as quick."""
    yaml = YAML(typ="safe")
    return tuple(msgspec.convert(yaml.load(path.read_bytes()), Listing) for path in built_in().values())


def about_sensor(sensor: Sensor) -> PresetInfo:
    """What a built-in preset knows about this very sensor's findings, if one has the same sensor."""
    given = (sensor.kind, {key: value for key, value in sensor.options.items() if key != "sample"})
    same = (each for each in listings() if (each.sensor["kind"], each.sensor.get("with", {})) == given)
    return next((each.preset for each in same), PresetInfo())
