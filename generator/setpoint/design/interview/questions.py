"""The interview's questions, as data. Each one's default is what the design holds when it is asked."""

import math

from setpoint import agents
from setpoint.config.load import loop_names
from setpoint.config.schedule import CADENCES
from setpoint.design.answers import Option, Question, on_or_off, same
from setpoint.design.defaults import switch_to
from setpoint.design.recommended import can_review
from setpoint.model.design import Design, Number
from setpoint.model.loop import Loop


def is_figure(design: Design) -> bool:
    """Whether the value is a number of the sensor's own, and no count of findings."""
    return design.sensor.kind == "coverage" or design.sensor.options.get("format") == "number"


def has_agent(loop: Loop) -> bool:
    return loop.actuator.kind != "command"


def _target(title: str, hint: str, key: str, value: object) -> Option:
    def suits(loop: Loop) -> bool:
        if key == "at_least" or value == "up":  # a count of findings should never rise
            return is_figure(loop) or loop.sensor.options.get("format") == "json"
        return loop.sensor.kind != "coverage"

    cleared = {f"set_point.{each}": None for each in ("at_most", "at_least", "direction")}
    return Option(title, hint, cleared | {f"set_point.{key}": value}, suits)


def _kind_of_target(loop: Loop) -> str:
    point = loop.set_point
    if point.direction:
        return f"direction: {point.direction}"
    if point.at_most == 0:
        return "invariant"
    return "threshold: at most" if point.wants_less else "threshold: at least"


def target(now: Number | None, design: Design) -> Question:
    """The thresholds that it suggests are a step from the value now."""
    ceiling, floor = (max(math.floor(now * 0.8), 1), math.ceil(now * 1.1)) if now else (10, 80)
    floor = min(floor, 100) if design.sensor.kind == "coverage" else floor
    return Question(
        "Set point",
        "set_point",
        "When is the loop done?",
        options=(
            _target("invariant", "no findings at all, and it stays that way", "at_most", 0),
            _target("threshold: at most", "stop at a ceiling", "at_most", ceiling),
            _target("threshold: at least", "stop at a floor, as for coverage", "at_least", floor),
            _target("direction: down", "keep lowering the figure", "direction", "down"),
            _target("direction: up", "keep raising the figure", "direction", "up"),
        ),
        shown=_kind_of_target,
        then=(
            Question(
                "At most", "set_point.at_most", "At most how much?", when=lambda x: bool(x.set_point.at_most)
            ),
            Question(
                "At least",
                "set_point.at_least",
                "At least how much?",
                when=lambda x: x.set_point.at_least is not None,
            ),
        ),
    )


def _name_in_use(loop: Loop) -> str | None:
    return f"there is already a loop named {loop.name}" if loop.name in loop_names(loop.root) else None


NAME = Question("Name", "name", "What is the loop called?", "Its files, label and branches take this name.",
                check=_name_in_use)  # fmt: skip
GOAL = Question(
    "Goal",
    "set_point.goal",
    "What should be true of the code?",
    "One sentence. The agent and reviewers read it.",
)
_PATTERNS = "Patterns as in .gitignore, with commas between them."
SCOPE = Question("Scope", "scope.change", "Where may the loop edit?", _PATTERNS, several=True)
MEASURED = Question(
    "Measured", "scope.measure", "Which code is measured?", _PATTERNS, several=True,
    when=lambda loop: bool(loop.scope.measure),
)  # fmt: skip
ALSO = Question(
    "Also edits",
    "scope.also",
    "What may be edited beside a fix, but is not counted?",
    _PATTERNS,
    several=True,
)
EXCLUDE = Question(
    "Left out", "scope.exclude", "What is neither counted nor edited?", _PATTERNS, several=True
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
    options=same(
        "controller.order",
        ("easiest", "files with the least to fix: small, early wins"),
        ("worst", "files with the most to fix"),
        ("hotspot", "the files that change most often"),
        ("sensor", "in the order that the tool gives"),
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
    shown=lambda loop: agents.AGENTS[loop.actuator.kind].title if has_agent(loop) else "A command",
)
CODEMOD = Question(
    "Command",
    "actuator.run",
    "Which command makes them?",
    "It runs at the root. $SETPOINT_TARGETS names a JSON file with the batch.",
    when=lambda loop: not has_agent(loop),
)
SECRET = Question(
    "Secret",
    "actuator.secret",
    "Which Actions secret will hold its key?",
    "The secret's name, never the key itself.",
    shown=lambda loop: loop.actuator.key_name,
    when=has_agent,
)
GOLDEN = Question(
    "Example files",
    "actuator.golden",
    "Which files show how it is done here?",
    "The agent imitates them. The default is nearby files that have no findings.",
    several=True,
    when=has_agent,
)

SETUP = Question("Setup", "setup", "What installs the project in a fresh clone?", "A shell line, or nothing.")
REVIEW = Question(
    "Second agent",
    "verify.review",
    "Should a second agent read each change before you do?",
    "It can only veto. It looks for the fakes that no guard can see.",
    options=on_or_off("verify.review", "recommended; one more call of the agent for each change"),
    when=can_review,
)
DAMPENER = Question(
    "Dampener",
    "dampener",
    "Tell other pull requests when they add findings?",
    "Without that, teammates can widen the gap as fast as the loop closes it.",
    options=same(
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
        *same(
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
