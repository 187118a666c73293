"""The interview from its first question to its last. It changes a design, and writes nothing."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from setpoint import render, sensors
from setpoint.design import defaults, output, prompts
from setpoint.design.answers import Question, changed
from setpoint.design.interview import choose_checks, forecast_question, welcome
from setpoint.design.interview import questions as q
from setpoint.design.prompts import Entry
from setpoint.design.trial_run import trial
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.model.design import Design
from setpoint.model.loop import Loop
from setpoint.model.sensor_kinds import kind_of
from setpoint.presets.fitting import Draft, TargetRepo

Step = tuple[Entry, Callable[[], None]]


def interview(target_repo: TargetRepo, trial_tree: TrialTree, flags: dict[str, object]) -> Draft:
    """`flags` are answers from the command line, which become defaults. Quitting raises KeyboardInterrupt."""
    trial_tree.consent = welcome.welcome(target_repo)
    draft, is_own = welcome.choose_loop(target_repo, trial_tree)
    conversation = _Interview(target_repo, trial_tree, replace(draft, design=changed(draft.design, flags)))
    if is_own:
        conversation.describe_sensor()
    return conversation.run()


class _Interview:
    def __init__(self, target_repo: TargetRepo, trial_tree: TrialTree, draft: Draft) -> None:
        self.target_repo, self.trial_tree, self.about = target_repo, trial_tree, draft.about
        self.design: Design = draft.design
        self.from_scan, self.equipped_for = draft.from_scan, draft.design.scope
        self.forecast: forecast_question.MeasuredPast | None = None

    @property
    def loop(self) -> Loop:
        return self.trial_tree.loop(self.design)

    @property
    def draft(self) -> Draft:
        return Draft(self.design, self.about, self.from_scan)

    def run(self) -> Draft:
        sections: dict[str, Callable[[], None]] = {
            "Set point": partial(self.ask, q.NAME, q.GOAL, q.TARGET, q.SCOPE),
            "Sensor": self.sensor,
            "Controller": partial(self.ask, q.BATCH, q.ORDER),
            "Actuator": self.actuator,
            "Validation": self.validation,
            "Disturbances": partial(self.ask, q.DAMPENER),
            "Cadence": self.cadence,
        }
        for number, (title, section) in enumerate(sections.items(), 1):
            output.heading(title, f"{number}/{len(sections)}")
            section()
        if prompts.confirm("More options, such as label, model or codemod?", default=False):
            self.revise("Which option?", lambda: self.steps(*q.RARE))
        return self.review()

    def sensor(self) -> None:
        while True:
            traits = sensors.traits(self.loop)
            output.row("Measures", traits.describe)
            output.note(traits.tradeoff)
            trial(self.trial_tree, self.design)
            own = kind_of(self.design.sensor).runs in ("nothing", "shell")
            steps = [
                (Entry("Leave some files out"), partial(self.ask, q.EXCLUDE)),
                *[(Entry("Start the tool another way"), partial(self.ask, q.LAUNCHER))] * (not own),
                *(
                    (Entry(f"Give {title.lower()}"), partial(self.own_sensor, title))
                    for title in welcome.OWN_SENSORS
                ),
            ]
            if not self.take_one("Is that what you want to count?", "Yes", steps):
                return

    def own_sensor(self, title: str) -> None:
        sensor = welcome.OWN_SENSORS[title]
        if sensor["kind"] != self.design.sensor.kind:
            self.design = changed(self.design, {"sensor": sensor})
        self.describe_sensor()

    def describe_sensor(self) -> None:
        self.ask(q.PATTERN if self.design.sensor.kind == "regex" else q.COMMAND)

    def actuator(self) -> None:
        self.ask(q.AGENT)
        self.design = defaults.with_golden(self.draft, self.target_repo, self.trial_tree)
        self.ask(q.GOLDEN)

    def validation(self) -> None:
        if self.design.scope.change != self.equipped_for.change:
            self.design, self.equipped_for = self.target_repo.equipped(self.draft).design, self.design.scope
        self.design = changed(
            self.design,
            {"verify.commands": choose_checks.choose_checks(self.design, self.target_repo.survey)},
        )
        self.design = defaults.without_idle_setup(self.design, self.target_repo)
        self.ask(q.SETUP)
        self.design = changed(
            self.design,
            {"verify.commands": choose_checks.passing_checks(self.draft, self.target_repo, self.trial_tree)},
        )

    def cadence(self) -> None:
        self.forecast = forecast_question.offer(self.trial_tree, self.design)
        self.ask(q.SCHEDULE, q.WIP)

    def review(self) -> Draft:
        while True:
            if self.forecast:
                self.design = forecast_question.noted(self.trial_tree, self.design, self.forecast)
            output.heading("The design")
            output.document(render.design_doc(self.loop))
            output.plain()
            entries = [Entry("Yes"), Entry("Change an answer"), Entry("Quit", "and write nothing")]
            match prompts.choose("Is this the loop that you want?", entries):
                case 0:
                    return self.draft
                case 1:
                    self.revise("Which answer?", self.all_steps)
                case _:
                    raise KeyboardInterrupt

    def all_steps(self) -> list[Step]:
        checks = ", ".join(command.run for command in self.design.verify.commands)
        return [
            *self.steps(q.NAME, q.GOAL, q.TARGET, q.SCOPE),
            (Entry("Sensor", sensors.traits(self.loop).describe), self.sensor),
            *self.steps(q.BATCH, q.ORDER, q.AGENT, q.GOLDEN),
            (Entry("Validation", checks), self.validation),
            *self.steps(q.DAMPENER, q.SCHEDULE, q.WIP),
            (Entry("More options"), lambda: self.revise("Which option?", lambda: self.steps(*q.RARE))),
        ]

    def steps(self, *questions: Question) -> list[Step]:
        loop = self.loop
        asked = [each for each in questions if each.when(loop)]
        return [(Entry(each.label, each.current(loop)), partial(self.ask, each)) for each in asked]

    def revise(self, prompt: str, steps: Callable[[], list[Step]]) -> None:
        while self.take_one(prompt, "Done", steps()):
            pass

    def take_one(self, prompt: str, none: str, steps: Sequence[Step]) -> bool:
        """Offer the steps, after an entry that takes none. Returns whether one was taken."""
        if index := prompts.choose(prompt, [Entry(none), *(entry for entry, _ in steps)]):
            steps[index - 1][1]()
        return bool(index)

    def ask(self, *questions: Question) -> None:
        for question in questions:
            if question.when(self.loop):
                self.design = self.chosen(question) if question.options else self.typed(question)
                output.decided(question.label, question.current(self.loop))
                self.ask(*question.then)

    def chosen(self, question: Question) -> Design:
        entries = [Entry(option.title, option.hint) for option in question.options]
        now = [entry.title for entry in entries].index(question.current(self.loop))
        index = prompts.choose(question.prompt, entries, now, question.hint)
        return self.design if index == now else changed(self.design, question.options[index].changes)

    def typed(self, question: Question) -> Design:
        now = " ".join(question.current(self.loop).splitlines()).strip()

        def design_for(text: str) -> Design:
            # The text form of a value may hold less than the value does, so an untouched one is left alone.
            return self.design if text and text == now else question.answered(self.design, text)

        def problem(text: str) -> str | None:
            try:
                loop = self.trial_tree.loop(design_for(text))
            except UsageError as error:
                return f"{error.message}; {error.help}"
            return question.check(loop) or (_misfit(loop, question.key) if text != now else None)

        return design_for(prompts.type_in(question.prompt, now, question.hint, problem))


def _misfit(loop: Loop, key: str) -> str | None:
    """What `check` would say of that key, such as a path that matches no file."""
    said = (problem.message for problem in render.problems(loop) if problem.path == loop.config_path)
    return next((message for message in said if message.startswith(key)), None)
