"""The interview from its first question to its last. It changes a design, and writes nothing."""

from collections.abc import Callable
from functools import partial

from setpoint import agents, render, sensors
from setpoint.control import sizing
from setpoint.design import defaults, output, prompts, recommended
from setpoint.design.cloud_settings import without_cloud
from setpoint.design.interview import (
    choose_checks,
    choose_loop,
    choose_sensor,
    forecast_question,
    sign_in,
    skill_questions,
    welcome,
)
from setpoint.design.interview import questions as q
from setpoint.design.interview.asking import Asking, Step, revise
from setpoint.design.interview.more_options import MORE_OPTIONS
from setpoint.design.prompts import Entry
from setpoint.design.request import Request
from setpoint.design.trial_tree import TrialTree
from setpoint.model.path_patterns import covered
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.text.words import count, figure


def interview(target_repo: TargetRepo, trial_tree: TrialTree, request: Request) -> Draft:
    """The flags answer their questions, or become their defaults. Quitting raises KeyboardInterrupt."""
    trial_tree.consent = welcome.welcome(target_repo)
    goal = choose_loop.goal_of(request)
    asking = choose_loop.first_draft(target_repo, trial_tree, request, goal)
    if request.name:
        asking.change({"name": request.name})
    asking.draft = recommended.with_settings(asking.draft)
    return _Interview(asking, has_goal=bool(goal)).run()


class _Interview:
    def __init__(self, asking: Asking, has_goal: bool) -> None:
        self.asking, self.ask, self.has_goal = asking, asking.ask, has_goal
        self.target_repo, self.trial_tree = asking.target_repo, asking.trial_tree
        self.equipped_for = asking.design.scope.change
        self.forecast: forecast_question.MeasuredPast | None = None

    def run(self) -> Draft:
        sections: dict[str, Callable[[], None]] = {
            "Set point": self.set_point,
            "Sensor": partial(choose_sensor.confirm, self.asking),
            "Controller": self.controller,
            "Actuator": self.actuator,
            "Validation": self.validation,
            "Disturbances": partial(self.ask, q.DAMPENER),
            "Cadence": self.cadence,
        }
        for number, (title, section) in enumerate(sections.items(), 1):
            output.heading(title, f"{number}/{len(sections)}")
            section()
        if prompts.confirm("More options, such as these, a label, a model or a codemod?", default=False):
            self.more_options()
        return self.review()

    def set_point(self) -> None:
        self.ask(q.NAME, *[q.GOAL] * (not self.has_goal))
        self.target()
        self.scope()

    def target(self) -> None:
        # Nobody can name a threshold for a number that they have not seen.
        design = self.asking.design
        measured = (self.trial_tree.measure if q.is_figure(design) else self.trial_tree.earlier)(design)
        if measured and not measured.is_count:
            output.row("Now", figure(measured.value))
        self.ask(q.target(measured.value if measured else None, design))

    def scope(self) -> None:
        self.ask(q.SCOPE, q.MEASURED)
        # Whoever names the tests wants them counted, which they are not while they stand in `also`.
        scope, files = self.asking.design.scope, self.target_repo.files
        named = (covered([pattern], files) for pattern in scope.measure or scope.change)
        wanted = {path for paths in named if paths == covered(scope.also, paths) for path in paths}
        self.asking.change({"scope.also": [each for each in scope.also if not covered([each], wanted)]})

    def controller(self) -> None:
        modest = self.asking.design
        self.asking.draft = recommended.with_batch(self.asking.draft, self.trial_tree)
        proposed = self.asking.design.controller.batch
        self.ask(q.BATCH)
        if (typed := self.asking.design.controller.batch) < proposed:
            self.asking.design = modest  # what was proposed with the batch would let it grow again
        if typed != proposed:
            self.asking.change({"controller.batch": typed, "controller.batch_range": None})
        self.ask(q.ORDER)
        measured = self.trial_tree.measure(self.asking.design)
        if measured and (needed := sizing.pull_requests_needed(self.asking.design, measured)):
            output.row("It takes", f"about {count(needed, 'pull request')}")
            if warning := sizing.too_many(needed):
                output.warn(warning)

    def actuator(self) -> None:
        self.agent()
        self.asking.design = defaults.with_golden(self.asking.draft, self.target_repo, self.trial_tree)
        self.ask(q.GOLDEN)
        if q.has_agent(self.asking.loop) and not self.asking.is_preset:
            (skill_questions.confirm if self.asking.skill.how else skill_questions.write)(self.asking)

    def agent(self) -> None:
        before = self.asking.design.actuator.kind
        self.ask(q.AGENT)
        if self.asking.design.actuator.kind != before:
            self.asking.design = without_cloud(self.asking.design)
            self.asking.draft = recommended.with_settings(self.asking.draft)
        self.ask(q.CODEMOD)
        sign_in.choose(self.asking)

    def validation(self) -> None:
        asking = self.asking
        if asking.design.scope.change != self.equipped_for:
            asking.draft, self.equipped_for = (
                self.target_repo.equipped(asking.draft),
                asking.design.scope.change,
            )
        asking.change(
            {"verify.commands": choose_checks.choose_checks(asking.design, self.target_repo.survey)}
        )
        asking.design = defaults.without_idle_setup(asking.design, self.target_repo)
        self.ask(q.SETUP)
        passing = choose_checks.passing_checks(asking.draft, self.target_repo, self.trial_tree)
        asking.change({"verify.commands": passing})
        self.ask(q.REVIEW)

    def cadence(self) -> None:
        self.forecast = forecast_question.offer(self.trial_tree, self.asking.design)
        self.ask(q.SCHEDULE, q.WIP)
        recommended.show(self.asking.design)

    def more_options(self) -> None:
        revise("Which option?", lambda: self.asking.steps(*MORE_OPTIONS))
        if self.asking.design.actuator.sandbox and not agents.sandbox_suits(self.asking.design):
            self.asking.change({"actuator.sandbox": False})
            output.warn("the sandbox is now off, since the host of that model is not known")

    def review(self) -> Draft:
        while True:
            if self.forecast:
                self.asking.design = forecast_question.noted(
                    self.trial_tree, self.asking.design, self.forecast
                )
            output.heading("The design")
            output.document(render.design_doc(self.asking.loop))
            output.plain()
            entries = [Entry("Yes"), Entry("Change an answer"), Entry("Quit", "and write nothing")]
            match prompts.choose("Is this the loop that you want?", entries):
                case 0:
                    return self.asking.draft
                case 1:
                    revise("Which answer?", self.all_steps)
                case _:
                    raise KeyboardInterrupt

    def all_steps(self) -> list[Step]:
        asking, loop, steps = self.asking, self.asking.loop, self.asking.steps
        checks = ", ".join(command.run for command in loop.verify.commands)
        return [
            *steps(q.NAME, q.GOAL),
            (Entry("Set point", str(loop.set_point)), self.target),
            (Entry("Scope", q.SCOPE.current(loop)), self.scope),
            (Entry("Sensor", sensors.traits(loop).describe), partial(choose_sensor.confirm, asking)),
            *steps(q.BATCH, q.ORDER),
            (Entry("Made by", q.AGENT.current(loop)), self.agent),
            *steps(q.GOLDEN),
            *[(Entry("Skill"), partial(skill_questions.confirm, asking))] * q.has_agent(loop),
            (Entry("Validation", checks), self.validation),
            *steps(q.REVIEW, q.DAMPENER, q.SCHEDULE, q.WIP),
            (Entry("More options"), self.more_options),
        ]
