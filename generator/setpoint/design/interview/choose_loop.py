"""Where the design starts: a goal in the user's words, a preset, an example commit or a sensor."""

from dataclasses import replace

from setpoint import agents
from setpoint.design import defaults, output, prompts
from setpoint.design.from_commit import check_revision, draft_from_commit
from setpoint.design.from_goal import Drafter
from setpoint.design.from_goal.answer import Examples
from setpoint.design.interview import choose_sensor
from setpoint.design.interview.asking import Asking
from setpoint.design.prompts import Entry
from setpoint.design.request import Request
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import SetpointError, UsageError
from setpoint.presets.fitting import TargetRepo
from setpoint.presets.suggestions import Suggestion, ranked
from setpoint.text.words import count

_LISTED = 8
_HELD = 2
_OWN = (
    Entry("A sensor of your own", "a pattern, a linter's rule, or any command"),
    Entry("A commit to repeat", "one that did the job in one place"),
)


def goal_of(request: Request) -> str:
    """Empty if the user would rather choose from a list."""
    output.heading("The loop")
    goal = request.goal or ""
    if not goal and not request.commit:
        hint = (
            'Your own goal, such as "Nothing uses the old HTTP client". '
            "Leave it empty to choose from the loops that are worth running here."
        )
        goal = prompts.type_in("What do you want to be true of the code?", "", hint, lambda _: None)
    if goal:
        output.decided("Goal", goal)
    return goal


def first_draft(target_repo: TargetRepo, trial_tree: TrialTree, request: Request, goal: str) -> Asking:
    if request.commit:
        return Asking(target_repo, trial_tree, draft_from_commit(request.commit, target_repo, trial_tree))
    if not goal:
        return _from_a_list(target_repo, trial_tree)
    if chosen := target_repo if request.goal else _with_drafting_agent(target_repo):
        drafter = Drafter(goal, chosen, trial_tree, _allows)
        try:
            return Asking(chosen, trial_tree, drafter.draft(), drafter=drafter)
        except SetpointError as error:
            output.warn(f"{error.message}\nhelp: {error.help}")
            if not prompts.confirm("Describe the sensor yourself?", default=True):
                raise KeyboardInterrupt from None
    return choose_sensor.own_loop(target_repo, trial_tree, goal)


def _with_drafting_agent(target_repo: TargetRepo) -> TargetRepo | None:
    kinds = sorted(defaults.installed_agents(), key=lambda kind: kind != target_repo.agent)
    if not kinds:
        output.note("No coding agent is installed to draft the loop, so the questions are for you.")
        return None
    hint = "reads the code and drafts it, on your own account"
    entries = [
        *(Entry(agents.AGENTS[kind].title, hint) for kind in kinds),
        Entry("I do", "by a few questions"),
    ]
    index = prompts.choose("Who designs the sensor and the skill?", entries)
    return replace(target_repo, agent=kinds[index]) if index < len(kinds) else None


def _allows(command: str, examples: Examples) -> bool:
    """The examples are shown too, since the command may run them."""
    for title, text in (("Bad example", examples.bad), ("Good example", examples.good)):
        if text:
            output.verbatim(title, text)
    output.warn("the draft has a command of its own. It would run now with your rights, and in every run.")
    output.verbatim("Command", command)
    allowed = prompts.confirm("May it run?", default=False)
    output.decided("May run it", "yes" if allowed else "no")
    return allowed


def _from_a_list(target_repo: TargetRepo, trial_tree: TrialTree) -> Asking:
    proposals = defaults.counted(target_repo, trial_tree)
    found = defaults.with_findings(proposals, trial_tree)[:_LISTED]
    others = [
        *(each for each in ranked(proposals) if not each.count),
        *defaults.worth_holding(proposals)[:_HELD],
    ]
    if not found:
        output.note("No preset has findings here. Say how to find what you want gone.")
    entries = [*map(_entry, found), *_OWN, *map(_entry, others)]
    while True:
        index = prompts.choose("What should this loop work on?", entries)
        output.decided("Loop", entries[index].title)
        if proposal := [*found, None, None, *others][index]:
            return Asking(target_repo, trial_tree, defaults.load(target_repo, proposal.name), is_preset=True)
        if index == len(found):
            return choose_sensor.own_loop(target_repo, trial_tree, "")
        if asking := _from_a_commit(target_repo, trial_tree):
            return asking


def _from_a_commit(target_repo: TargetRepo, trial_tree: TrialTree) -> Asking | None:
    hint = "Its hash, or a range such as main..mine. Leave it empty to go back."
    if revision := prompts.type_in("Which commit?", "", hint, lambda _: None):
        try:
            check_revision(target_repo.repo, revision)
            return Asking(target_repo, trial_tree, draft_from_commit(revision, target_repo, trial_tree))
        except UsageError as error:
            output.warn(f"{error.message}\nhelp: {error.help}")
    return None


def _entry(proposal: Suggestion) -> Entry:
    if proposal.count is None:
        size = "not counted yet"
    elif not proposal.count:
        size = f"none {'seen' if proposal.estimated else 'now'}; keep it so"
    else:
        pulls = count(-(-proposal.count // proposal.batch), "pull request")
        size = f"{'~' * proposal.estimated}{count(proposal.count, 'finding')} in {pulls}"
    return Entry(proposal.title, "; ".join(filter(None, (size, proposal.evidence))))
