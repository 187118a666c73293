"""Asking questions, each of which changes the draft."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from setpoint import render
from setpoint.design import output, prompts
from setpoint.design.answers import Question, changed
from setpoint.design.from_goal import Drafter
from setpoint.design.prompts import Entry
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.model.design import Design
from setpoint.model.loop import Loop
from setpoint.model.skill_text import SkillText
from setpoint.presets.fitting import Draft, TargetRepo

Step = tuple[Entry, Callable[[], None]]


@dataclass
class Asking:
    target_repo: TargetRepo
    trial_tree: TrialTree
    draft: Draft
    is_preset: bool = False
    drafter: Drafter | None = None
    """The agent that made the draft, if one did."""

    @property
    def design(self) -> Design:
        return self.draft.design

    @design.setter
    def design(self, design: Design) -> None:
        self.draft = replace(self.draft, design=design)

    @property
    def skill(self) -> SkillText:
        return self.draft.about.skill

    @skill.setter
    def skill(self, skill: SkillText) -> None:
        self.draft = replace(self.draft, about=replace(self.draft.about, skill=skill))

    @property
    def loop(self) -> Loop:
        return self.trial_tree.loop(self.design)

    def change(self, changes: Mapping[str, object]) -> None:
        self.design = changed(self.design, changes)

    def ask(self, *questions: Question) -> None:
        for question in questions:
            if question.when(self.loop):
                self.design = self._chosen(question) if question.options else self._typed(question)
                output.decided(question.label, question.current(self.loop))
                self.ask(*question.then)

    def steps(self, *questions: Question) -> list[Step]:
        """The questions as entries of a menu, each with its answer."""
        loop = self.loop
        asked = [each for each in questions if each.when(loop)]
        return [(Entry(each.label, each.current(loop)), partial(self.ask, each)) for each in asked]

    def _chosen(self, question: Question) -> Design:
        loop = self.loop
        current = question.current(loop)
        options = [each for each in question.options if each.when(loop) or each.title == current]
        now = [option.title for option in options].index(current)
        entries = [Entry(option.title, option.hint) for option in options]
        index = prompts.choose(question.prompt, entries, now, question.hint)
        return self.design if index == now else changed(self.design, options[index].changes)

    def _typed(self, question: Question) -> Design:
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


def take_one(prompt: str, none: str, steps: Sequence[Step]) -> bool:
    """Offer the steps, after an entry that takes none. Returns whether one was taken."""
    if index := prompts.choose(prompt, [Entry(none), *(entry for entry, _ in steps)]):
        steps[index - 1][1]()
    return bool(index)


def revise(prompt: str, steps: Callable[[], Sequence[Step]]) -> None:
    while take_one(prompt, "Done", steps()):
        pass


def _misfit(loop: Loop, key: str) -> str | None:
    """What `check` would say of that key, such as a path that matches no file."""
    said = (problem.message for problem in render.problems(loop) if problem.path == loop.config_path)
    return next((message for message in said if message.startswith(key)), None)
