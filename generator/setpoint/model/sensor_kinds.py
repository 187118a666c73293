"""What is true of each kind of sensor, whatever a loop's options. Its adapter is `sensors/tools/KIND.py`."""

from typing import Literal

import msgspec

from setpoint.model import sensor_options
from setpoint.model.design import Sensor
from setpoint.model.survey import LanguageName
from setpoint.model.value import Value

_SCRIPTED: tuple[LanguageName, ...] = ("javascript", "typescript")


class KindTraits(Value, frozen=True):
    options: type[sensor_options.Options]
    """What `sensor.with` may hold."""
    runs: Literal["nothing", "tool", "shell", "agent"] = "tool"
    """A tool is one that Setpoint knows, and that parses the code."""
    languages: tuple[LanguageName, ...] = ()
    """Empty for one that reads many."""
    counts_suppressed: bool = False
    """It can be made to report what comments hide from it, or nothing hides from it."""
    counts_ignored: bool = False
    """Setpoint can read its config's lists of ignored files, and tell whether an edit only shortens them."""
    whole_file: bool = False
    """A finding is about a file, and not about a line."""
    builds: bool = False
    """It builds the project, and a commit builds only with its own manifests."""
    checks_types: bool = False
    """A Python type checker, which passes over code that it takes for unreachable or untyped."""
    gets_sample: bool = False
    """`init` gives it a preset's bad example, with which to confirm a zero."""
    pin: str = ""
    """The requirement that uv can fetch, at the release that the tests run, for one that needs no project."""
    package: str = ""
    """A regular expression for its name in a manifest, if that is not the kind."""


KINDS: dict[str, KindTraits] = {
    "regex": KindTraits(sensor_options.Regex, "nothing", counts_suppressed=True),
    "ruff": KindTraits(
        sensor_options.Ruff,
        languages=("python",),
        counts_suppressed=True,
        counts_ignored=True,
        gets_sample=True,
        pin="ruff==0.17.8",
    ),
    "mypy": KindTraits(sensor_options.Linter, languages=("python",), counts_ignored=True, checks_types=True),
    "pyright": KindTraits(sensor_options.Linter, languages=("python",), checks_types=True),
    "eslint": KindTraits(
        sensor_options.Linter, languages=_SCRIPTED, counts_suppressed=True, counts_ignored=True
    ),
    "biome": KindTraits(sensor_options.Linter, languages=_SCRIPTED, package="@biomejs/biome"),
    "tsc": KindTraits(sensor_options.Tsc, languages=("typescript",), package="typescript"),
    "ast-grep": KindTraits(
        sensor_options.AstGrep,
        gets_sample=True,
        pin="ast-grep-cli==0.51.3",
        package="(@ast-grep/cli|ast-grep-cli)",
    ),
    "semgrep": KindTraits(sensor_options.Structural, counts_suppressed=True, pin="semgrep==1.189.0"),
    "golangci-lint": KindTraits(sensor_options.Linter, languages=("go",)),
    "clippy": KindTraits(sensor_options.Linter, languages=("rust",), counts_suppressed=True, builds=True),
    "coverage": KindTraits(sensor_options.Coverage, whole_file=True, builds=True),
    "file-length": KindTraits(sensor_options.FileLength, "nothing", counts_suppressed=True, whole_file=True),
    "command": KindTraits(sensor_options.CommandOutput, "shell"),
    "agent": KindTraits(sensor_options.Agent, "agent"),
}


def kind_of(sensor: Sensor) -> KindTraits:
    return KINDS[sensor.kind]


def options_of(sensor: Sensor) -> sensor_options.Options:
    return msgspec.convert(sensor.options, kind_of(sensor).options)
