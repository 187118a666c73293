"""The questions about each kind of sensor, as data."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from setpoint.design.answers import Option, Question, same
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_kinds import kind_of
from setpoint.system.git import Repo


class Start(NamedTuple):
    """A kind's entry in the menu, and the valid settings that its questions then replace."""

    hint: str
    options: Mapping[str, object] = {}
    run: str = ""
    rules: str = ""
    """An example of how a linter names its rules."""


_BY_SYNTAX = {"pattern": "old_client.get($A)", "language": ["python"]}
STARTS = {
    "regex": Start("text that matches a regular expression", {"pattern": r"\b(TODO|FIXME)\b"}),
    "ast-grep": Start("code of a certain shape, in most languages", _BY_SYNTAX),
    "semgrep": Start("the same, and it follows imports; slower", _BY_SYNTAX),
    "ruff": Start("its rules, or its per-file ignores", rules="BLE001, PTH"),
    "mypy": Start("type errors, or its list of ignored modules", rules="no-untyped-def"),
    "pyright": Start("type errors", rules="reportMissingParameterType"),
    "eslint": Start("its rules, or its suppressions", rules="no-console"),
    "biome": Start("its rules", rules="suspicious/noExplicitAny"),
    "tsc": Start("type errors, also under a stricter flag", rules="TS7006"),
    "golangci-lint": Start("its linters", rules="errcheck"),
    "clippy": Start("its lints", rules="clippy::unwrap_used"),
    "coverage": Start("the share of lines that the tests run"),
    "file-length": Start("files that are too long", {"max_lines": 500}),
    "command": Start(
        "findings or a number, from any tool of yours", {"format": "lines"}, "git grep -n FIXME"
    ),
    "agent": Start("what an agent judges; costs money, and is not repeatable"),
}


def _is(*kinds: str) -> Callable[[Loop], bool]:
    return lambda loop: loop.sensor.kind in kinds


def _has(option: str) -> Callable[[Loop], bool]:
    return lambda loop: bool(loop.sensor.options.get(option))


def _absent_config(loop: Loop) -> str | None:
    files = Repo(loop.root).files()
    return next(
        (f'"{each}" matches no file' for each in loop.sensor.config if not covered([each], files)), None
    )


_RULES = tuple(
    Question(
        "Rules",
        "sensor.with.select",
        "Which rules count?",
        f"Such as {start.rules}, with commas between. Leave it empty for all that the project has on.",
        several=True,
        when=_is(kind),
    )
    for kind, start in STARTS.items()
    if start.rules
)


def _hides_by_comment(loop: Loop) -> bool:
    return kind_of(loop.sensor).counts_suppressed and kind_of(loop.sensor).runs == "tool"


def _hides_by_list(loop: Loop) -> bool:
    return kind_of(loop.sensor).counts_ignored


def _hidden(title: str, hint: str, ignored: bool, suppressed: bool) -> Option:
    return Option(
        title,
        hint,
        {"sensor.count_ignored": ignored, "sensor.count_suppressed": suppressed},
        when=lambda loop: _hides_by_list(loop) >= ignored and _hides_by_comment(loop) >= suppressed,
    )


_HIDDEN = Question(
    "Also counts",
    "sensor.count_ignored",
    "Do findings count that the project has hidden?",
    options=(
        _hidden("nothing hidden", "only what the tool reports today", False, False),
        _hidden("ignore lists", "each fix also shortens the list in the tool's config", True, False),
        _hidden("comments", "each fix also removes a comment such as noqa", False, True),
        _hidden("both", "", True, True),
    ),
    when=lambda loop: _hides_by_list(loop) or _hides_by_comment(loop),
)

_SHAPE = Question(
    "Looks for",
    "sensor.with",
    "How do you say what to look for?",
    options=(
        Option("a pattern", "a piece of code with gaps", {"sensor.with": _BY_SYNTAX}),
        Option("rule files", "that are in the repository", {"sensor.with": {"rules": ["rules.yml"]}}),
        Option("its rule", "as it is now", {}, when=lambda _: False),
    ),
    shown=lambda x: "a pattern" if _has("pattern")(x) else "rule files" if _has("rules")(x) else "its rule",
    when=_is("ast-grep", "semgrep"),
    then=(
        Question(
            "Language", "sensor.with.language", "In which language?", several=True, when=_has("pattern")
        ),
        Question(
            "Pattern",
            "sensor.with.pattern",
            "Which code is a finding?",
            "$A stands for one expression. For any number, ast-grep has $$$ and Semgrep has three dots.",
            when=_has("pattern"),
        ),
        Question("Rule files", "sensor.with.rules", "Which files?", several=True, when=_has("rules")),
    ),
)

_COMMAND = Question(
    "Command",
    "sensor.run",
    "Which command measures it?",
    "A shell line that runs at the repository's root and changes no file.",
    when=_is("command"),
    then=(
        Question(
            "It prints",
            "sensor.with.format",
            "What does it print?",
            options=same(
                "sensor.with.format",
                ("lines", "a finding on each, as path:line: message"),
                ("number", "one figure, such as a size or a time"),
                ("json", "a list of objects with path, line, rule and message"),
                ("sarif", "a SARIF report"),
                ("checkstyle", "a Checkstyle XML report"),
            ),
            shown=lambda loop: loop.sensor.options.get("format", "lines"),
        ),
        Question(
            "It moves",
            "sensor.lagging",
            "When does a fix show in the number?",
            options=(
                Option("at once", "it is worked out from the code", {"sensor.lagging": False}),
                Option("after the merge", "as with errors in production", {"sensor.lagging": True}),
            ),
            when=lambda loop: loop.sensor.options.get("format") == "number" or loop.sensor.lagging,
        ),
        Question(
            "Its config",
            "sensor.config",
            "Which files steer that tool?",
            "Its settings and ignore lists, with commas between. The agent may not edit them.",
            several=True,
            check=_absent_config,
        ),
        Question(
            "Its markers",
            "sensor.markers",
            "Which comments silence it?",
            "Regular expressions such as doctor-disable, with commas between. The agent may not add one.",
            several=True,
        ),
    ),
)

WHAT_IT_LOOKS_FOR = (
    Question(
        "Pattern",
        "sensor.with.pattern",
        "Which text is a finding?",
        r"A Python regular expression, such as \boldClient\(. Each match counts.",
        when=_is("regex"),
    ),
    Question("Longest", "sensor.with.max_lines", "How many lines may a file have?", when=_is("file-length")),
    _SHAPE,
    *_RULES,
    Question(
        "Stricter by",
        "sensor.with.args",
        "Which flags does it get, beyond the project's config?",
        "Such as --strict, with commas between. Leave it empty for none.",
        several=True,
        when=_is("mypy", "tsc"),
    ),
    Question(
        "Projects",
        "sensor.with.project",
        "Which tsconfig files?",
        shown=lambda loop: loop.sensor.options.get("project", "tsconfig.json"),
        several=True,
        when=_is("tsc"),
    ),
    _HIDDEN,
    _COMMAND,
    Question(
        "Tests",
        "sensor.run",
        "Which command runs the tests with coverage?",
        "Leave it empty for pytest under coverage.py.",
        when=_is("coverage"),
    ),
    Question(
        "Report",
        "sensor.with.report",
        "Which report does it write?",
        "Such as coverage/lcov.info. Leave it empty if it writes to $SETPOINT_REPORT.",
        when=lambda loop: loop.sensor.kind == "coverage" and bool(loop.sensor.run),
    ),
    Question(
        "Criteria",
        "sensor.with.criteria",
        "What should the agent report?",
        "In plain words. Leave it empty for whatever falls short of the goal.",
        when=_is("agent"),
    ),
)

LAUNCHER = Question(
    "Started by",
    "sensor.run",
    "How is the tool started?",
    "Such as `uv run ruff`. Leave it empty to use PATH.",
    when=lambda loop: kind_of(loop.sensor).runs == "tool" and loop.sensor.kind != "coverage",
)
EXIT_CODES = Question(
    "Exit codes",
    "sensor.with.exit_codes",
    "With which exit codes, besides 0, has it measured?",
    "With commas between.",
    several=True,
    when=_is("command"),
)


def _is_noisy(loop: Loop) -> bool:
    return loop.sensor.repeats > 1 or loop.sensor.min_change is not None


REPEATS = Question(
    "Readings", "sensor.repeats", "How often is it measured?", "The median counts.", when=_is_noisy
)
MIN_CHANGE = Question(
    "Least change", "sensor.min_change", "What is the least change that counts?",
    "A number, or a share such as 2%.", when=_is_noisy,
)  # fmt: skip
