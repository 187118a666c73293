"""The interview's questions, as data. Each one's default is what the design holds when it is asked."""

from setpoint import agents
from setpoint.config.load import loop_names
from setpoint.config.schedule import CADENCES
from setpoint.design.answers import Option, Question
from setpoint.design.defaults import switch_to
from setpoint.model.loop import Loop


def _same(key: str, *rows: tuple[str, str]) -> tuple[Option, ...]:
    """Options whose titles are the values themselves."""
    return tuple(Option(value, hint, {key: value}) for value, hint in rows)


def _target(title: str, hint: str, key: str, value: object) -> Option:
    cleared = {f"set_point.{each}": None for each in ("at_most", "at_least", "direction")}
    return Option(title, hint, cleared | {f"set_point.{key}": value})


def _kind_of_target(loop: Loop) -> str:
    point = loop.set_point
    if point.direction:
        return f"direction: {point.direction}"
    if point.at_most == 0:
        return "invariant"
    return "threshold: at most" if point.wants_less else "threshold: at least"


def _name_in_use(loop: Loop) -> str | None:
    return f"there is already a loop named {loop.name}" if loop.name in loop_names(loop.root) else None


def _has_agent(loop: Loop) -> bool:
    return loop.actuator.kind != "command"


NAME = Question("Name", "name", "What is the loop called?", "Its files, label and branches take this name.",
                check=_name_in_use)  # fmt: skip
GOAL = Question(
    "Goal",
    "set_point.goal",
    "What should be true of the code?",
    "One sentence. The agent and reviewers read it.",
)
TARGET = Question(
    "Set point",
    "set_point",
    "When is the loop done?",
    options=(
        _target("invariant", "no findings at all, and it stays that way", "at_most", 0),
        _target("threshold: at most", "stop at a ceiling", "at_most", 10),
        _target("threshold: at least", "stop at a floor, as for coverage", "at_least", 80),
        _target("direction: down", "keep lowering the figure", "direction", "down"),
        _target("direction: up", "keep raising the figure", "direction", "up"),
    ),
    shown=_kind_of_target,
    then=(
        Question(
            "At most", "set_point.at_most", "At most how much?", when=lambda x: bool(x.set_point.at_most)
        ),
        Question(
            "At least", "set_point.at_least", "At least how much?", when=lambda x: bool(x.set_point.at_least)
        ),
    ),
)
_PATTERNS = "Patterns as in .gitignore, with commas between them."
SCOPE = Question("Scope", "scope.change", "Where may the loop edit?", _PATTERNS, several=True)
EXCLUDE = Question(
    "Left out", "scope.exclude", "What is neither counted nor edited?", _PATTERNS, several=True
)

PATTERN = Question(
    "Pattern",
    "sensor.with.pattern",
    "Which text is a finding?",
    r"A Python regular expression, such as \boldClient\(. Each match counts.",
)
COMMAND = Question(
    "Command",
    "sensor.run",
    "Which command measures it?",
    "A shell line that runs at the repository's root and changes no file.",
    then=(
        Question(
            "It prints",
            "sensor.with.format",
            "What does it print?",
            options=_same(
                "sensor.with.format",
                ("lines", "a finding on each, as path:line: message"),
                ("json", "a list of objects with path, line, rule and message"),
                ("sarif", "a SARIF report"),
                ("number", "one figure"),
            ),
        ),
    ),
)
LAUNCHER = Question(
    "Started by",
    "sensor.run",
    "How is the tool started?",
    "Such as `uv run ruff`. Leave it empty to use PATH.",
)

BATCH = Question(
    "Batch",
    "controller.batch",
    "How many findings go into one pull request?",
    "Keep it to what a reviewer can judge in five minutes.",
)
ORDER = Question(
    "Order",
    "controller.order",
    "Which findings come first?",
    options=_same(
        "controller.order",
        ("easiest", "files with the least to fix: small, early wins"),
        ("worst", "files with the most to fix"),
        ("hotspot", "the files that change most often"),
        ("sensor", "in the order that the tool gives"),
    ),
)
_CRITERIA = "Prefer findings that can hurt users, and that are related enough to review together."
CHOOSER = Question(
    "Chosen by",
    "controller.chosen_by",
    "Who picks each batch?",
    options=(
        Option(
            "script",
            "the same pick every time",
            {"controller.chosen_by": "script", "controller.criteria": ""},
        ),
        Option(
            "agent",
            "by your criteria, in plain words; not repeatable",
            {"controller.chosen_by": "agent", "controller.criteria": _CRITERIA},
        ),
    ),
    when=_has_agent,
    then=(
        Question(
            "Criteria",
            "controller.criteria",
            "How should the agent choose?",
            when=lambda loop: loop.controller.chosen_by == "agent",
        ),
    ),
)

AGENT = Question(
    "Made by",
    "actuator.kind",
    "What makes the changes?",
    options=(
        *(Option(agent.title, agent.tradeoff, switch_to(kind)) for kind, agent in agents.AGENTS.items()),
        Option(
            "A command",
            "A codemod of yours: no key, no cost.",
            switch_to("command") | {"controller.chosen_by": "script", "actuator.golden": ()},
        ),
    ),
    then=(
        Question(
            "Command",
            "actuator.run",
            "Which command makes them?",
            "It runs at the root. $SETPOINT_TARGETS names a JSON file with the batch.",
            when=lambda loop: not _has_agent(loop),
        ),
        Question(
            "Secret",
            "actuator.secret",
            "Which Actions secret will hold its key?",
            "The secret's name, never the key itself.",
            shown=lambda loop: loop.actuator.key_name,
            when=_has_agent,
        ),
    ),
)
GOLDEN = Question(
    "Example files",
    "actuator.golden",
    "Which files show how it is done here?",
    "The agent imitates them. The default is nearby files that have no findings.",
    several=True,
    when=_has_agent,
)

SETUP = Question("Setup", "setup", "What installs the project in a fresh clone?", "A shell line, or nothing.")
DAMPENER = Question(
    "Dampener",
    "dampener",
    "Tell other pull requests when they add findings?",
    "Without that, teammates can widen the gap as fast as the loop closes it.",
    options=_same(
        "dampener",
        ("advisory", "annotate the new findings; never fail"),
        ("blocking", "fail the check"),
        ("off", "say nothing"),
    ),
)

_CRON = "cron line"
SCHEDULE = Question(
    "Schedule",
    "flow.schedule",
    "How often does it run?",
    options=(
        *_same(
            "flow.schedule", *((cadence, "") for cadence in CADENCES), ("manual", "only when you start it")
        ),
        Option(_CRON, "", {"flow.schedule": "17 5 * * 2,4"}),
    ),
    shown=lambda loop: _CRON if " " in loop.flow.schedule else loop.flow.schedule,
    then=(
        Question(
            "Cron line",
            "flow.schedule",
            "When?",
            "Five fields, in UTC.",
            when=lambda x: " " in x.flow.schedule,
        ),
    ),
)
WIP = Question(
    "Open PRs",
    "flow.max_open_prs",
    "How many of its pull requests may wait for review?",
    "At that number, scheduled runs stop and cost nothing.",
)

RARE = (
    EXCLUDE,
    CHOOSER,
    Question(
        "Codemod",
        "actuator.codemod",
        "Which command fixes the easy ones?",
        "It runs first, and the agent is called only for what it leaves.",
        when=_has_agent,
    ),
    Question(
        "Model", "actuator.model", "Which model?", "Leave it empty for the agent's own.", when=_has_agent
    ),
    Question("Monthly USD", "flow.monthly_usd", "How many dollars may it spend in a month?", when=_has_agent),
    Question("Diff lines", "verify.max_diff_lines", "How many lines may one pull request change?"),
    Question("Label", "flow.label", "Which label marks its pull requests?", shown=lambda x: x.label),
    Question("Title prefix", "flow.title_prefix", "How do their titles start?"),
    Question(
        "Branch prefix",
        "flow.branch_prefix",
        "How do their branches' names start?",
        shown=lambda loop: loop.branch_prefix,
    ),
    Question(
        "Reviewers",
        "flow.reviewers",
        "Who reviews them?",
        "GitHub logins, with commas between.",
        several=True,
    ),
    Question(
        "Disturbances",
        "disturbances",
        "What widens the gap?",
        "For the design doc.",
        shown=lambda loop: " ".join(loop.disturbances),
    ),
)
