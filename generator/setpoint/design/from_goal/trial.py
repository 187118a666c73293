"""From what the agent said to a draft that passed, or to the reasons why not."""

from collections.abc import Callable

from setpoint.design.from_goal import answer, requirements, safety
from setpoint.design.from_goal.answer import Examples
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.presets.fitting import Draft, TargetRepo

Allows = Callable[[str, Examples], bool]
"""Shows the user a draft's command and the examples that it would meet, and gives their answer."""


class DraftTrial:
    """Without `allows`, a draft may have no command of its own."""

    def __init__(
        self, goal: str, target_repo: TargetRepo, trial_tree: TrialTree, allows: Allows | None
    ) -> None:
        self.goal, self.target_repo, self.trial_tree = goal, target_repo, trial_tree
        self.allows = allows if trial_tree.consent else None
        self.kinds = safety.sensor_kinds(target_repo, trial_tree.consent, bool(self.allows))

    def tried(self, message: str) -> tuple[Draft | None, list[str]]:
        files = self.target_repo.files
        try:
            given = answer.read(message)
            if reasons := list(safety.objections(given, self.kinds, files)):
                return None, reasons
            draft = answer.as_draft(given, self.goal, self.target_repo)
        except UsageError as error:
            return None, [f"{error.message}; {error.help}"]
        own = safety.what_it_runs(given, files)
        if own and not (self.allows and self.allows(own, given.examples)):
            who = "The user did not allow" if self.allows else "Nobody is here to allow"
            return None, [f"{who} `{own}`. Use a sensor with no command or such option of its own."]
        reasons = list(requirements.failures(draft, given.examples.beside, self.target_repo, self.trial_tree))
        return None if reasons else draft, reasons
