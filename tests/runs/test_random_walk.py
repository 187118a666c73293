"""A seeded walk through what people and GitHub do to a loop, between its runs and in the middle of them."""

import random
import re

import pytest

from tests.project import NAME

FILES = {f"src/{name}.py": f"print('{name}1')\nprint('{name}2')\nprint('{name}3')\n" for name in "abcdef"}
MEMORY = f".github/agent-memory/{NAME}.md"


class Walk:
    def __init__(self, world, seed, monkeypatch):
        self.world, self.github, self.monkeypatch = world, world.github, monkeypatch
        self.random, self.story = random.Random(seed), []
        self.commands, self.commits, self.edits, self.guidance = [], [], [], []
        flow = {"max_open_prs": self.random.choice([1, 2])}
        world.start(FILES, flow=flow, controller={"batch": 2, "cycles": self.random.choice([1, 2])})

    def step(self):
        self.event()
        self.run(self.random.choice(["schedule"] * 4 + ["dispatch"]), disturbed=self.random.random() < 0.3)

    def event(self):
        choices = [(self.change_token, None), (self.answer, None)]
        for pull in self.github.pulls:
            if pull.state == "open":
                deeds = [self.command, self.command, self.push, self.conflict, self.edit, self.merge]
                choices += [(deed, pull) for deed in (*deeds, self.close, self.delete_branch)]
            elif not pull.merged_at and pull.head_ref in self.github.branches():
                choices.append((self.reopen, pull))
        deed, pull = self.random.choice(choices)
        self.story.append(f"{deed.__name__} {pull.number if pull else ''}")
        deed(pull) if pull else deed()

    def run(self, kind="schedule", *, disturbed=False, sound=False):
        world, calls = self.world, len(self.world.actuator.prompts)
        plan = world.gate(kind)
        if plan.mode == "none":
            return plan.mode
        commands = plan.review.commands if plan.review else ()
        rules = [{"section": "guidance", "text": f"Rule {c.id}.", "source": c.id} for c in commands]
        script = 'echo "# $CALL" >> src/f.py' if plan.mode == "iterate" else "fix"
        world.actuator.does(script if sound or self.random.random() < 0.7 else "exit 1", remember=rules)
        result = world.work(plan)
        for prompt in world.actuator.prompts[calls:]:
            assert all(rule in prompt for rule in self.guidance), self.story
        if disturbed:
            self.event()
        run = world.publish(result)
        self.story.append(f"{run.mode}: {run.outcome}")
        if len(world.actuator.prompts) > calls and not disturbed:
            assert run.outcome in ("proposed", "failed", "rejected"), self.story
        if run.outcome == "proposed":
            self.guidance += [rule["text"] for rule in rules]
        return plan.mode if run.outcome == "proposed" or plan.mode == "tend" else "none"

    def settle(self):
        """Left alone, the loop comes to rest, with every command answered and nothing of a person's lost."""
        self.answer()
        assert "none" in (self.run(sound=True) for _ in range(12)), self.story
        for pull, id in self.commands:
            replies = [c for c in pull.comments if re.search(rf"answered=[\d,]*{id}", c.body)]
            is_due = pull.state == "open" and not self.world.state().pause
            assert is_due <= len(replies) <= 1, self.story
        for pull, commit in self.commits:
            assert self.github.storage.is_ancestor(commit, pull.head_sha), self.story
        assert all(words in pull.body for pull, words in self.edits), self.story

    # What people do

    def command(self, pull):
        event = self.github.comment(pull.number, "maintainer", "/iterate always so")
        self.commands.append((pull, event["comment"]["id"]))

    def push(self, pull):
        self.commits.append((pull, self.github.commit(pull.head_ref, {"notes.txt": str(len(self.story))})))

    def conflict(self, pull):
        for path in set(self.world.changed(pull)) - {MEMORY}:
            self.github.commit("main", {path: f"print({len(self.story)})\nprint('more')\n"})

    def edit(self, pull):
        self.edits.append((pull, f"Edit {len(self.story)}."))
        pull.body = f"{self.edits[-1][1]}\r\n{pull.body}"

    def merge(self, pull):
        if self.github.test_merge(pull):
            self.github.merge(pull.number, squash=self.random.random() < 0.5)

    def close(self, pull):
        self.github.close(pull.number, by=self.random.choice(["maintainer", "stale[bot]"]))

    def reopen(self, pull):
        self.github.reopen(pull.number)

    def delete_branch(self, pull):
        self.github.delete_branch(pull.head_ref)

    def change_token(self):
        login = self.random.choice(["maintainer", "github-actions[bot]"])
        self.monkeypatch.setenv("GITHUB_TOKEN", self.github.token(login))

    def answer(self):
        if self.world.state().question:
            self.github.comment(self.world.dashboard.number, "maintainer", "1 Try again.")


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "steps"), [(20, 7)])
def test_loop_loses_nothing_and_comes_to_rest(world, monkeypatch, seed, steps):
    walk = Walk(world, seed, monkeypatch)
    for _ in range(steps):
        walk.step()
    walk.settle()
