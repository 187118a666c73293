"""`init --goal`: the user's agent drafts a loop, and code tries the draft."""

from setpoint import agents
from setpoint.design import output
from setpoint.design.from_goal import answer, requirements
from setpoint.design.from_goal.trial import Allows, DraftTrial
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import OutsideError, UsageError
from setpoint.model.cost import Cost
from setpoint.model.design import Actuator, Design, Scope, Sensor, SetPoint
from setpoint.model.reply import Reply
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.sensors import traits
from setpoint.system.scratch import scratch_tree
from setpoint.system.templates import fill
from setpoint.text.markdown import one_line

DRAFTS = 3
_REASON_CHARACTERS = 4000


class Drafter:
    """Asks the agent until a draft passes. It remembers the last, which the user may want changed."""

    def __init__(
        self, goal: str, target_repo: TargetRepo, trial_tree: TrialTree, allows: Allows | None = None
    ) -> None:
        self.goal, self.target_repo, self.trial_tree = goal, target_repo, trial_tree
        self._trial = DraftTrial(goal, target_repo, trial_tree, allows)
        self._complaints: list[str] = []
        self._block = ""
        self.passed: Draft | None = None

    def draft(self, complaint: str = "") -> Draft:
        """One that passed. The user's complaints hold for all later drafts. Raises SetpointError."""
        self._complaints += filter(None, [complaint])
        block, reasons, cost = self._block, list[str](), Cost()
        try:
            for number in range(1, DRAFTS + 1):
                reply = self._ask(block, [*self._complaints, *reasons])
                cost += Cost.of(reply)
                _require_a_draft(reply)
                block = answer.block_of(reply.message)
                draft, reasons = self._trial.tried(reply.message)
                if draft:
                    output.row(f"Draft {number}", traits(self.trial_tree.loop(draft.design)).describe)
                    output.row("Passes", requirements.what_passed(draft, self.trial_tree), "green")
                    self._block, self.passed = block, draft
                    return draft
                output.row(f"Draft {number} fails", "\n".join(one_line(each, 300) for each in reasons), "red")
        finally:
            if cost != Cost():
                output.row("Cost", str(cost))
        raise OutsideError(
            f"none of the agent's {DRAFTS} drafts passed. The last: {one_line(reasons[0], 300)}",
            "name the exact call, import or rule in the goal, or show a commit with --from-commit, "
            "or describe the sensor yourself in the interview",
        )

    def _ask(self, earlier: str, reasons: list[str]) -> Reply:
        repo, kind = self.target_repo.repo, self.target_repo.agent
        prompt = fill(
            "prompts/draft_loop.md.j2",
            goal=self.goal,
            survey=self.target_repo.survey,
            kinds=self._trial.kinds,
            earlier=earlier[: answer.MOST_CHARACTERS],
            reasons=[each[:_REASON_CHARACTERS] for each in reasons],
        )
        stand_in = Design(
            name="draft",
            set_point=SetPoint(),
            scope=Scope(()),
            sensor=Sensor("agent"),
            actuator=Actuator(kind),
        )
        # A checkout of its own, so that nothing that it might write is there when the draft is tried.
        with (
            output.busy(f"{agents.AGENTS[kind].title} reads the repository and drafts the loop"),
            scratch_tree(repo, repo.commit_of("HEAD")) as tree,
        ):
            # Codex reads files only through its shell, which its own sandbox keeps from writing.
            return agents.ask(self.trial_tree.loop(stand_in), tree.path, prompt, only_reads=kind != "codex")


def _require_a_draft(reply: Reply) -> None:
    """Asking again would help with neither of these."""
    if reply.fault:
        help = "install it, or name another with --agent" if reply.fault.kind == "missing" else ""
        raise OutsideError(f"there is no draft: {reply.fault.message}", help or reply.fault.help)
    if why := answer.refusal(reply.message):
        raise UsageError(
            f"the agent finds no way to measure that goal: {one_line(why, 500)}",
            "say what should be gone from the code, or which number should move",
        )
