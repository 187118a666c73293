"""The questions that are asked only on request."""

from setpoint import agents
from setpoint.design.answers import Option, Question, on_or_off, same
from setpoint.design.interview.questions import ALSO, EXCLUDE, has_agent

_CRITERIA = "Prefer findings that can hurt users, and that are related enough to review together."
_CHOOSER = Question(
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
    shown=lambda loop: loop.controller.chosen_by,
    when=has_agent,
    then=(
        Question(
            "Criteria",
            "controller.criteria",
            "How should the agent choose?",
            when=lambda loop: loop.controller.chosen_by == "agent",
        ),
    ),
)

MORE_OPTIONS = (
    EXCLUDE,
    _CHOOSER,
    ALSO,
    Question(
        "Whole",
        "controller.unit",
        "What does a batch never cut in two?",
        options=same("controller.unit", ("finding", ""), ("file", ""), ("folder", "")),
    ),
    Question(
        "Codemod",
        "actuator.codemod",
        "Which command fixes the easy ones?",
        "It runs first, and the agent is called only for what it leaves.",
        when=has_agent,
    ),
    Question(
        "Model", "actuator.model", "Which model?", "Leave it empty for the agent's own.", when=has_agent
    ),
    Question(
        "Sandbox",
        "actuator.sandbox",
        "Does the agent work in a sandbox?",
        options=on_or_off("actuator.sandbox", "it reaches only its model", "it has its key and the network"),
        when=agents.sandbox_suits,
    ),
    Question("Monthly USD", "flow.monthly_usd", "How many dollars may it spend in a month?", when=has_agent),
    Question("Diff lines", "verify.max_diff_lines", "How many lines may one pull request change?"),
    Question(
        "On a review",
        "flow.on_review",
        'Does "request changes" set the agent to work?',
        options=on_or_off("flow.on_review", off="only a comment with /iterate does"),
        when=has_agent,
    ),
    Question("Red checks", "flow.fix_ci", "How often may it try to fix red checks?", when=has_agent),
    Question(
        "Reminder",
        "flow.remind_after_days",
        "After how many days are reviewers reminded?",
        "Leave it empty for never.",
    ),
    Question(
        "Pause after", "flow.max_unmerged", "How many changes in a row may go unmerged before it pauses?"
    ),
    Question(
        "Sign-off",
        "flow.sign_off",
        "Do commits get a Signed-off-by line?",
        options=on_or_off("flow.sign_off"),
    ),
    Question("Signed", "flow.sign", "Must commits show as verified?", options=on_or_off("flow.sign")),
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
