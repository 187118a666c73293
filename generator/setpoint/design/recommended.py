"""What a new loop starts with, where leaving the key out has to mean what it always did."""

from msgspec.structs import replace

from setpoint import agents
from setpoint.control import sizing
from setpoint.design import output
from setpoint.design.answers import changed
from setpoint.design.trial_tree import TrialTree
from setpoint.model.design import Design
from setpoint.presets.fitting import Draft
from setpoint.text.words import count, figure, some

_FIX_CI_TRIES = 2
_REMIND_AFTER_DAYS = 7


def with_settings(draft: Draft) -> Draft:
    """Those that suit its actuator. Nothing here lets the loop merge."""
    design = draft.design
    has_agent = design.actuator.kind != "command"  # a codemod can read neither a review nor a log
    settings: dict[str, object] = {
        "actuator.sandbox": agents.sandbox_suits(design),
        "verify.review": can_review(design),
        "flow.on_review": has_agent and design.flow.iterate,
        "flow.fix_ci": _FIX_CI_TRIES if has_agent else 0,
        "flow.remind_after_days": _REMIND_AFTER_DAYS,
    }
    return _unless_given(draft, settings)


def can_review(design: Design) -> bool:
    """Whether its actuator is an agent that can be kept from running and editing."""
    return design.actuator.kind not in ("command", "codelayer")


def with_batch(draft: Draft, trial_tree: TrialTree) -> Draft:
    """Sized from the count, if there is one."""
    measured = None if "controller.batch" in draft.given else trial_tree.measure(draft.design)
    if not measured or not measured.is_count or not measured.findings:
        return draft
    proposed = sizing.propose(draft.design, measured)
    if proposed.controller == draft.design.controller:
        return draft
    output.row("Proposed", proposed.reason)
    settings = {
        f"controller.{key}": getattr(proposed.controller, key) for key in ("batch", "batch_range", "unit")
    }
    return _unless_given(draft, settings | {"verify.max_diff_lines": proposed.max_diff_lines})


def with_noise(draft: Draft, trial_tree: TrialTree) -> Draft:
    """`repeats` and `min_change`, for a command's number that differs from run to run."""
    sensor = draft.design.sensor
    # A lagging number is not compared before and after a change, so its noise is no matter.
    if sensor.options.get("format") != "number" or sensor.lagging or "sensor.min_change" in draft.given:
        return draft
    if not trial_tree.measure(draft.design) or not (noise := trial_tree.noise(draft.design)):
        return draft
    readings = f"{len(noise.readings)} readings of the same code"
    spread = f"{figure(min(noise.readings))} to {figure(max(noise.readings))}"
    output.row("Noise", f"{spread} in {readings}" if noise.is_noisy else f"none in {readings}")
    if noise.min_change:
        least = f"a change of under {figure(noise.min_change)} is no progress"
        output.row("Proposed", f"The median of {noise.repeats} readings counts, and {least}.")
    return _unless_given(draft, {"sensor.repeats": noise.repeats, "sensor.min_change": noise.min_change})


def show(design: Design) -> None:
    """What was switched on without a question."""
    flow = design.flow
    rules = {
        f'titles start with "{flow.title_prefix}"': flow.title_prefix,
        "commits are signed off": flow.sign_off,
        "commits are signed": flow.sign,
        f"a fix may also edit {some(design.scope.also)}": design.scope.also,
    }
    duties = {
        "answers requested changes": flow.on_review,
        "fixes red checks": flow.fix_ci,
        f"reminds reviewers after {count(flow.remind_after_days or 0, 'day')}": flow.remind_after_days,
        f"pauses after {flow.max_unmerged} unmerged": True,
        "never merges": not flow.auto_merge,
    }
    if design.actuator.sandbox:
        output.row("Sandbox", "the agent reaches only its model, and holds no real key")
    for label, facts in (("House rules", rules), ("On its PRs", duties)):
        if said := [fact for fact in facts if facts[fact]]:
            output.row(label, "; ".join(said))


def _unless_given(draft: Draft, settings: dict[str, object]) -> Draft:
    open_keys = {key: value for key, value in settings.items() if key not in draft.given}
    return replace(draft, design=changed(draft.design, open_keys))
