"""People and GitHub, acting at random on one loop. Its promises are checked after every job that writes."""

import itertools
import random
import time
from collections import Counter
from dataclasses import dataclass

from setpoint.errors import OutsideError
from tests.runs.promises import MEMORY, Promises
from tests.world import WorkflowRun

FILES = {f"src/{name}.py": f"print('{name}1')\nprint('{name}2')\nprint('{name}3')\n" for name in "abcdefgh"}
WRITES = [
    *(
        ("POST", path)
        for path in ("/pulls$", "/issues$", "/comments$", "/replies$", "/labels$", "/statuses/")
    ),
    *(("PATCH", path) for path in (r"/pulls/\d+$", r"/issues/\d+$")),
    ("POST", "git-receive-pack"),
]
READS = [
    *(("GET", path) for path in ("/pulls$", "/comments$", "/reviews$", "/permission$", r"/issues/\d+$")),
    *(("GET", path) for path in ("/check-runs$", "/info/refs")),
]


@dataclass(eq=False)
class Attempt:
    """A run whose act and verify jobs are done."""

    run: WorkflowRun
    login: str
    rules: list[str]
    """What its agent asked to remember, until that is published."""
    prompts: list[str]


class Walk:
    def __init__(self, world, seed, monkeypatch):
        self.world, self.github, self.monkeypatch = world, world.github, monkeypatch
        self.random, self.numbers, self.done = random.Random(seed), itertools.count(1), Counter()
        self.login, self.merges, self.answered = "github-actions[bot]", [], set()
        self.latest, self.red = [], []  # what a person may re-run
        pick = self.random.choice
        flow = {"max_open_prs": 2 if seed % 3 else 1, "max_failures": 2, "monthly_usd": pick([8, 500, 500])}
        flow |= {"on_review": True, "fix_ci": pick([1, 2])}
        world.start(FILES, flow=flow, controller={"batch": 2, "cycles": pick([1, 2])})
        world.charge(1.0)
        self.promises = Promises(world)
        print(flow)

    def step(self):
        """Somebody does something, then a run starts."""
        commented_on = self.deed()
        if commented_on and self.chance(0.7):  # else GitHub has dropped the event
            self.run(*commented_on)
        else:
            self.run("dispatch" if self.chance(0.15) else "schedule")

    def settle(self):
        """Left alone, the loop needs runs to answer, update, verify and fix each pull request, and one to
        fill each free slot, with upkeep between. Then it rests."""
        self.answer()
        flow = self.promises.loop.flow
        most = 2 * ((3 + flow.fix_ci) * len(self.promises.open_pulls) + flow.max_open_prs) + 2
        assert any(self.run(calm=True) for _ in range(most)), "the loop does not come to rest"
        self.promises.check_at_rest()

    def chance(self, share):
        return self.random.random() < share

    # Runs

    def run(self, kind="schedule", number=None, *, calm=False):
        """Returns whether it found nothing to do."""
        if not calm and self.chance(0.15):
            self.server_errors(READS)
        try:
            plan = self.world.gate(kind, number)
        except OutsideError as error:
            assert not calm
            print(f"{kind}: the gate fails: {error.message}")
            return False
        finally:
            self.github.come_back()
        print(f"{kind} {plan.id}: {plan.mode}: {plan.reason}")
        if plan.mode == "none":
            return True
        if plan.mode not in ("tend", "recheck") and kind != "dispatch":
            self.promises.check_may_pay(plan)
        job = self.work(plan, self.login, is_sound=calm or self.chance(0.75))
        self.promises.check_prompts(job.prompts)
        if not calm and self.chance(0.3):
            self.deed()
            self.publish(job)
        elif not calm and self.chance(0.55):
            self.publish(job, self.random.choice([self.outage, self.outage, self.server_errors]))
        else:
            run = self.publish(job)
            is_explained = run.outcome in ("proposed", "failed", "rejected") or plan.mode == "fix-ci"
            assert is_explained or not job.prompts, "paid for nothing"
            return not job.prompts and plan.mode == "cycle"
        return False

    def work(self, plan, login, *, is_sound):
        actuator, commands = self.world.actuator, plan.review.commands if plan.mode == "iterate" else ()
        rules = [{"section": "guidance", "text": f"Rule {c.id}.", "source": c.id} for c in commands]
        script = f'echo "# $CALL" >> {plan.review.targets[0].path}' if plan.policy.appends else "fix"
        actuator.does(script if is_sound else "exit 1", remember=rules)
        calls = len(actuator.prompts)
        run = self.world.work(plan)
        return Attempt(run, login, [rule["text"] for rule in rules], actuator.prompts[calls:])

    def publish(self, job, trouble=None):
        promises, plan = self.promises, job.run.plan
        self.monkeypatch.setenv("GITHUB_TOKEN", self.github.token(job.login))
        if trouble:
            trouble()
        try:
            run = self.world.publish(job.run)
        except OutsideError:
            assert trouble
            run = None
        self.github.come_back()
        print(f"  publish {plan.id}: {f'{run.outcome}: {run.reason}' if run else 'interrupted'}")
        if not run or run.outcome in ("proposed", "at-set-point"):  # either may have recorded a success
            promises.failures.clear()
        elif run.failure and job not in promises.published:
            promises.failures.add(job)
        if run:
            promises.published[job] = len(job.prompts)
        if run and run.outcome == "proposed":
            promises.guidance += job.rules
            job.rules = []
        self.latest = [job]
        if not run or run.failure:
            self.red.append(job)
        promises.check()
        return run

    # What GitHub does

    def server_errors(self, routes=(*WRITES, *READS)):
        """For a moment or for the whole job, and perhaps after it has done what was asked."""
        times, after_acting = self.random.choice([1, 2, 1000]), self.chance(0.6)
        for method, path in self.random.sample(routes, 1 if times > 2 else 4):
            print(f"  502 for {method} {path}, {times} times, {after_acting=}")
            self.github.fail(method, path, 502, times, after_acting)

    def outage(self):
        writes, loses_reply = self.random.randrange(8), self.chance(0.5)
        print(f"  GitHub goes down after {writes} writes, {loses_reply=}")
        self.github.go_down(writes, loses_reply)

    # What people do

    def deed(self):
        """Rarely the same twice. Returns the event that it starts, if any, and what that is about."""
        choices = [(self.change_token,), (self.push_to_main,)]
        choices += [(self.answer,)] * 6 * bool(self.world.state().question)
        choices += [(self.revert, merge) for merge in self.merges]
        choices += [(self.publish_again, job) for job in [*self.red[-2:] * 3, *self.latest]]
        choices += [(self.act_again, job) for job in self.red[-1:] if job.prompts] * 2
        for pull in self.github.pulls:
            if pull.state == "open":
                deeds = [self.command, self.conflict, self.merge, self.close, self.red_check] * 2
                deeds += [self.command_on_a_line, self.request_changes, self.ask_for_a_rebase, self.remark]
                deeds += [self.push, self.update_branch, self.force_push, self.edit, self.delete_branch]
                is_moved = pull.base_ref != "main"
                choices += [(deed, pull) for deed in ([self.close] if is_moved else [*deeds, self.retarget])]
            elif not pull.merged_at and pull.head_ref in self.github.branches():
                choices += [(self.reopen, pull)] * 2
        weights = [1 / (1 + self.done[deed]) ** 2 for deed, *_ in choices]
        [(deed, *given)] = self.random.choices(choices, weights)
        self.done[deed] += 1
        print(f"> {deed.__name__}", *(f"#{each.number}" for each in given if hasattr(each, "number")))
        return deed(*given)

    def command(self, pull):
        words = f"always so ({next(self.numbers)})"
        event = self.github.comment(pull.number, "maintainer", f"/iterate {words}")
        self.promises.commands.append((pull, event["comment"]["id"], words))
        return "comment", pull.number

    def command_on_a_line(self, pull):
        words = f"always here ({next(self.numbers)})"
        comment = self.github.review_comment(pull.number, "maintainer", f"/iterate {words}", "src/a.py")
        self.promises.commands.append((pull, comment.id, words))
        return "review", pull.number

    def request_changes(self, pull):
        words = f"not so ({next(self.numbers)})"
        review = self.github.review(pull.number, "maintainer", words, "CHANGES_REQUESTED")
        self.promises.commands.append((pull, review.id, words))
        return "review", pull.number

    def ask_for_a_rebase(self, pull):
        self.push_to_main()
        event = self.github.comment(pull.number, "maintainer", "/iterate rebase")
        self.promises.commands.append((pull, event["comment"]["id"], ""))
        return "comment", pull.number

    def red_check(self, pull):
        self.github.check(pull.head_sha, "failure", log="It fails.")

    def update_branch(self, pull):
        if self.github.test_merge(pull) and not self.github.storage.is_ancestor(pull.base_sha, pull.head_sha):
            self.github.update_branch(pull.number)

    def force_push(self, pull):
        """Drops the last commit, unless that is the only one."""
        storage, last = self.github.storage, pull.head_sha
        if not storage.is_ancestor(parent := storage.resolve(f"{last}^"), "main"):
            self.github.force_push(pull.head_ref, parent)
            self.promises.commits = [each for each in self.promises.commits if each != (pull, last)]
            self.promises.dropped.append((pull, last))

    def retarget(self, pull):
        self.github.commit(base := f"release-{next(self.numbers)}", {"VERSION": "1\n"})
        self.github.retarget(pull.number, base)
        self.promises.moved.append((pull, pull.head_sha))

    def remark(self, pull):
        self.github.comment(pull.number, "maintainer", "Looks good.")
        self.github.comment(pull.number, "outsider", "/iterate at their cost")
        return "comment", pull.number

    def answer(self):
        state = self.world.state()
        if state.question and state.dashboard and state.question.id not in self.answered:
            self.answered.add(state.question.id)
            self.promises.failures.clear()
            self.github.comment(state.dashboard, "maintainer", "1 Try again.")
            return "comment", state.dashboard
        return None

    def push(self, pull):
        commit = self.github.commit(pull.head_ref, {f"notes/{next(self.numbers)}.txt": "A note.\n"})
        self.promises.commits.append((pull, commit))

    def push_to_main(self, files=None):
        files = files or {f"src/new{next(self.numbers)}.py": "print('new')\n"}
        self.promises.commits.append((None, self.github.commit("main", files)))

    def conflict(self, pull):
        paths = [path for path in self.world.changed(pull) if path.startswith("src/")]
        self.push_to_main(dict.fromkeys(paths, f"print({next(self.numbers)})\nprint('more')\n"))

    def edit(self, pull):
        self.promises.edits.append((pull, words := f"Edit {next(self.numbers)}."))
        pull.body = f"{words}\r\n{pull.body}"

    def merge(self, pull):
        if self.github.test_merge(pull):
            self.merges.append(self.github.merge(pull.number, squash=self.chance(0.5)))
            self.promises.commits.append((None, self.merges[-1]))

    def revert(self, merge):
        """Puts back the files as they were before it, so also the guidance."""
        self.merges.remove(merge)
        paths = self.github.storage.git("diff", "--name-only", f"{merge}^", merge).split()
        self.push_to_main({path: self.github.file(f"{merge}^", path) for path in paths})
        if MEMORY in paths:
            self.promises.guidance.clear()

    def close(self, pull):
        self.github.close(pull.number, by=self.random.choice(["maintainer", "stale[bot]"]))

    def reopen(self, pull):
        self.promises.reopened.add(pull.number)
        self.github.reopen(pull.number)

    def delete_branch(self, pull):
        self.github.delete_branch(pull.head_ref)

    def change_token(self):
        """A re-run keeps the token of its first attempt, since it keeps that workflow file."""
        self.login = "maintainer" if self.login.endswith("[bot]") else "github-actions[bot]"

    def publish_again(self, job):
        self.red = [each for each in self.red if each is not job]
        self.publish(job, self.outage if self.chance(0.2) else None)

    def act_again(self, job):
        """A re-run of the act job and those after it, with the plan of the first attempt."""
        time.sleep(1)  # the ledger's times are in seconds
        self.red = [each for each in self.red if each is not job]
        self.publish(self.work(job.run.plan, job.login, is_sound=self.chance(0.5)))
