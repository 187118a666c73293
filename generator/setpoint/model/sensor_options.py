"""What `sensor.with` may hold, for each kind of sensor."""

from typing import Any, Literal

from setpoint.model.design import Count, Texts
from setpoint.model.value import Value


class Sample(Value, frozen=True):
    """A known-bad file. A zero is believed only if the sensor reports this file in a copy of the tree."""

    path: str
    text: str


class Options(Value, frozen=True, kw_only=True):
    sample: Sample | None = None


class Linter(Options, frozen=True, kw_only=True):
    """`select` names the rules that count (default: the project's own); `args` go to the tool as they are."""

    select: Texts = ()
    args: Texts = ()


class Regex(Options, frozen=True, kw_only=True):
    """A Python regular expression. Each match is a finding."""

    pattern: str


class Ruff(Linter, frozen=True, kw_only=True):
    """`ignore` takes rules out of `select`."""

    ignore: Texts = ()


class Tsc(Linter, frozen=True, kw_only=True):
    """`project` names one or more tsconfig files."""

    project: Texts = ("tsconfig.json",)


class Structural(Linter, frozen=True, kw_only=True):
    """Either a `pattern` with its `language` (one or several), or the rule files in `rules`."""

    pattern: str = ""
    language: Texts = ()
    rules: Texts = ()


class AstGrep(Structural, frozen=True, kw_only=True):
    """`rule` is a rule object in place of `pattern`. `selector` picks one kind of node from a pattern."""

    rule: dict[str, Any] = {}
    selector: str = ""


class Coverage(Options, frozen=True, kw_only=True):
    """`report` is the file that `run` writes: coverage.py JSON, LCOV, Cobertura, JaCoCo or a Go profile."""

    report: str = ""


class FileLength(Options, frozen=True, kw_only=True):
    """Each file of more than `max_lines` lines is a finding."""

    max_lines: Count = 500


class CommandOutput(Options, frozen=True, kw_only=True):
    """What the command prints, and the exit codes with which it has measured."""

    format: Literal["lines", "json", "sarif", "checkstyle", "number"] = "lines"
    exit_codes: tuple[int, ...] = ()


class Agent(Options, frozen=True, kw_only=True):
    """`criteria` says in plain words what a finding is. Default: whatever falls short of the goal."""

    criteria: str = ""
