"""Judge a person's work tree as the verify job would: on fresh checkouts, touching nothing of theirs."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from setpoint import scripts
from setpoint.model.load import load_loop, load_memory
from setpoint.model.loop import Loop
from setpoint.model.patterns import matches
from setpoint.model.verdict import Verdict, Violation
from setpoint.system import log, workspace
from setpoint.system.git import PLAIN_DIFF, Repo
from setpoint.system.process import secret_values
from setpoint.system.scratch import check_out, loop_at, scratch_tree
from setpoint.verify.calibration import Calibration
from setpoint.verify.change import Change
from setpoint.verify.judgement import believed, inspect, judge
from setpoint.verify.validation import validate


def judge_work_tree(repo: Repo, name: str, base: str) -> Verdict:
    """By the base's loop, or the work tree's if it has none. Raises if the base cannot be measured."""
    with loop_at(repo, base, name) as committed:
        loop, head = committed or load_loop(repo.path, name), repo.snapshot()
        if not committed:
            head = _without_loops(loop, repo, base, head)
        head = repo.commit(head, base, "Work tree")
        change = Change(
            loop, repo, base, head, excluded=load_memory(loop).excluded, secrets=secret_values(loop)
        )
        with _installed(loop, repo, base) as tree:
            log.say("Measuring the base")
            before = believed(scripts.measure(loop, tree.path), loop, "the base")
        try:
            with _installed(loop, repo, head) as tree:
                log.say("Measuring the change")
                if "instrument" not in loop.verify.relax:
                    calibration = Calibration.at(loop, repo, base)
                    calibration.impose(calibration.differences(head), tree.path)
                verdict = judge(change, before, scripts.measure(loop, tree.path))
                return _validated(verdict, loop, tree) if verdict.accepted else verdict
        except workspace.SetupError as error:
            return _rejected(
                replace(inspect(change), before=before.value), Violation("validation", None, error.message)
            )


def _without_loops(loop: Loop, repo: Repo, base: str, head: str) -> str:
    """Files that `init` wrote and nobody has committed yet are no part of the change."""
    own = [f":(exclude,literal){path}" for path in repo.changed(base, head) if matches(loop.own_files, path)]
    return repo.applied(base, repo.run("diff-tree", "-r", "--binary", *PLAIN_DIFF, base, head, "--", *own))


@contextmanager
def _installed(loop: Loop, repo: Repo, commit: str) -> Iterator[Repo]:
    with scratch_tree(repo, commit) as tree:
        workspace.lend_uncommitted(loop, tree)
        workspace.prepare(loop, tree)
        workspace.settle(tree)
        yield tree


def _validated(verdict: Verdict, loop: Loop, tree: Repo) -> Verdict:
    if not loop.verify.commands or "validation" in loop.verify.relax:
        return verdict
    check_out(tree, "HEAD")
    violation = validate(loop, tree.path)
    return (
        _rejected(verdict, violation)
        if violation
        else replace(verdict, passed=(*verdict.passed, "validation"))
    )


def _rejected(verdict: Verdict, violation: Violation) -> Verdict:
    return replace(verdict, accepted=False, violations=(*verdict.violations, violation))
