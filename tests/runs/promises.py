"""What a loop promises whatever happens to it. Checked against GitHub and a walk's own books."""

import json
from collections import Counter

from setpoint.forge.marker import read_marker
from setpoint.ledger.state import spent
from tests.project import NAME

MEMORY = f".github/agent-memory/{NAME}.md"


class Promises:
    def __init__(self, world):
        self.world, self.github, self.loop = world, world.github, world.project.loop()
        # What people did
        self.commits, self.commands, self.edits, self.reopened = [], [], [], set()
        self.guidance, self.dropped, self.moved = [], [], []
        # What the runs did. Each call of the agent costs a dollar.
        self.published = {}  # attempt -> its calls, once a publish job has reached its end
        self.failures = set()
        self._ledger, self._seen = b"", set()

    @property
    def open_pulls(self):
        return [pull for pull in self.github.pulls if pull.state == "open"]

    def check(self):
        ledger = self.github.storage.read("setpoint-ledger", f"{NAME}.jsonl") or b""
        self._nothing_is_lost(ledger)
        self._nothing_is_doubled([json.loads(line) for line in ledger.splitlines()])
        counted, paid = spent(self.world.state().runs), len(self.world.actuator.prompts)
        assert sum(self.published.values()) <= counted, "a payment is not counted"
        assert counted <= paid, "a payment is counted twice"

    def check_prompts(self, prompts):
        assert len(prompts) <= self.loop.controller.cycles, "a run has paid for more than its cycles"
        assert all(rule in prompt for prompt in prompts for rule in self.guidance), "guidance is lost"

    def check_may_pay(self, plan):
        """For a run that nobody started by hand, when its gate has decided to call the agent."""
        flow = self.loop.flow
        assert len(self.failures) < flow.max_failures, "paid after too many failures"
        assert sum(self.published.values()) < flow.monthly_usd, "paid beyond the monthly cap"
        if not plan.review:
            assert len(self.open_pulls) < flow.max_open_prs, "paid beyond the WIP bound"
        elif plan.mode == "iterate":
            pull = self.github.numbered[plan.review.pull]
            assert any(not _replies(pull, c.id) for c in plan.review.commands), "paid twice for a command"
        elif plan.mode == "fix-ci":
            tries = [job for job in self.published if job.run.plan.mode == "fix-ci"]
            spent = sum(job.run.plan.review.pull == plan.review.pull for job in tries)
            assert spent < flow.fix_ci, "paid beyond the tries for red checks"
            assert plan.review.head in {run.sha for run in self.github.check_runs}, "no check is red"
        else:
            assert not self.github.test_merge(self.github.numbered[plan.review.pull]), "redone for nothing"

    def check_at_rest(self):
        is_paused, prompts = self.world.state().pause, self.world.actuator.prompts
        for pull, id, words in self.commands:
            if pull.state == "open" and pull.base_ref == "main" and not is_paused:
                assert _replies(pull, id), f"a command on #{pull.number} has no reply"
            for reply in _replies(pull, id):
                assert "has ended" in reply.body or any(words in each for each in prompts), "no agent saw it"

    def _nothing_is_lost(self, ledger):
        for pull, commit in self.commits:
            tip = pull.head_sha if pull else "main"
            assert self.github.storage.is_ancestor(commit, tip), "a person's commit is lost"
        for pull, commit in self.dropped:
            assert not self.github.storage.is_ancestor(commit, pull.head_sha), "a dropped commit is back"
        assert all(pull.head_sha == head for pull, head in self.moved), "a moved pull request was touched"
        assert all(words in pull.body for pull, words in self.edits), "a person's edit is lost"
        assert ledger.startswith(self._ledger), "the ledger was rewritten"
        self._ledger = ledger

    def _nothing_is_doubled(self, records):
        github = self.github
        _once("a ledger record", [record["id"] for record in records])
        _once("a commit's record", [c for record in records for c in record.get("commits", ())])
        _once("a branch's pull request", [pull.head_ref for pull in github.pulls])
        _once("an issue", [issue.title for issue in github.issues])
        _once("a commit status", [status.sha for status in github.statuses])
        for item in github.numbered.values():
            markers = filter(None, (read_marker(comment.body) for comment in item.comments))
            _once(f"a comment on #{item.number}", list(map(str, markers)))
        _once("a reply", [id for pull, id, _ in self.commands for _ in _replies(pull, id)])
        rivals = [pull for pull in self.open_pulls if pull.number not in self.reopened]
        for new in (pull for pull in rivals if pull.number not in self._seen):
            others = {path for pull in rivals if pull is not new for path in self.world.changed(pull)}
            assert others.isdisjoint(set(self.world.changed(new)) - {MEMORY}), "a change is proposed twice"
        self._seen = set(github.numbered)


def _replies(pull, id):
    said = (*pull.comments, *pull.review_comments)
    return [c for c in said if str(id) in read_marker(c.body).get("answered", "").split(",")]


def _once(what, values):
    doubled = [value for value, times in Counter(values).items() if times > 1]
    assert not doubled, f"{what} is doubled: {doubled}"
