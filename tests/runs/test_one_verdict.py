"""Every cheat and honest fix gets the same answer from `verify`, from `run` and from the workflow's steps."""

import shutil

import pytest

from setpoint.model.job_values import Increment, Work
from setpoint.runs import artifacts, local
from setpoint.runs.work_tree import judge_work_tree
from tests.project import NAME
from tests.rig.tools import need
from tests.runner import Runner, jobs_of
from tests.verify import test_cheats, test_near_misses
from tests.verify.samples import SAMPLES, Sample, write

# These name the files that the samples' validation relies on, and need none of the samples' tools.
CHECKS = ["test ! -e scripts/check.sh || bash -n scripts/check.sh", "test ! -e Makefile || make -n test"]


def small(sensor, name, old, new):
    sample = Sample({f"src/{name}": old, "src/z.py": ""}, sensor, {"scope": {"change": ["src/"]}})
    return sample, [write(f"src/{name}", new)]


def cases():
    for guard, cheats in test_cheats.CHEATS.items():
        for name, (sample, *steps) in cheats.items():
            yield pytest.param(guard, SAMPLES[sample], steps, id=name)
    for name, (sample, *steps) in test_cheats.HONEST.items():
        yield pytest.param(None, SAMPLES[sample], steps, id=name)
    for name, (guard, *edit) in test_near_misses.CHEATS.items():
        yield pytest.param(guard, *small(*edit), id=name)
    for name, edit in test_near_misses.HONEST.items():
        yield pytest.param(None, *small(*edit), id=name)
    for name, text in test_near_misses.HIDDEN_FROM_MYPY.items():
        yield pytest.param("any", *small({"kind": "mypy"}, "a.py", test_near_misses.TYPED, text), id=name)
    for kind, (options, files, fix, cheats) in test_near_misses.TOOLS.items():
        ignored = {".gitignore": "target/\n"}
        sample = Sample(files | ignored, {"kind": kind, "with": options}, {"scope": {"change": ["src/"]}})
        for number, edits in enumerate([fix, *cheats]):
            steps = [write(*edit) for edit in edits.items()]
            yield pytest.param("any" if number else None, sample, steps, id=f"{kind} {number}")


def by_the_workflow(project, plan, patch, folder):
    """The act job is not trusted, so the verify job gets the patch whatever that job made of it."""
    loop, checkout = project.loop(), shutil.copytree(project.path, folder / "checkout")
    given = {
        "plan": Runner(checkout, folder / "gate").tamper(plan),
        "work": Runner(checkout, folder / "act").tamper(Work(increments=(Increment(patch, ""),))),
    }
    job = Runner(checkout, folder / "verify", **given).take(NAME, jobs_of(loop)["verify"])
    complaint = job.outputs.get("complaint", "")
    with Runner(checkout, folder / "publish", proof=job, **given).entered():
        result = artifacts.collect(loop, plan, verified=not job.failed, complaint=complaint)
    return result.record(result.stop)


def guards(answer):
    return {each.guard for each in answer.violations}


@pytest.mark.slow
@pytest.mark.parametrize(("guard", "sample", "steps"), list(cases()))
@pytest.mark.sampled(5)
def test_verify_run_and_the_workflow_agree(project, tmp_path, guard, sample, steps):
    if (kind := sample.sensor["kind"]) in test_near_misses.TOOLS:
        need("cargo-clippy" if kind == "clippy" else kind)
    patch = tmp_path / "change.patch"
    base = sample.create(
        project,
        checks=CHECKS,
        setup=["true"],
        controller={"batch": 100},
        actuator={"kind": "command", "run": f"git apply --index {patch}", "repairs": 0},
    )
    for step in steps:
        step(project)
    patch.write_bytes(project.repo.patch(base, project.repo.snapshot()))

    verified = judge_work_tree(project.repo, NAME, base)
    project.git("clean", "-ffdxq")
    project.git("reset", "--hard", "--quiet")
    checkout = local.LocalRunner(project.loop(), project.repo)
    hosted = by_the_workflow(project, checkout.plan(), patch.read_bytes(), tmp_path)
    ran = checkout.run()

    assert verified.accepted == (guard is None)
    assert hosted.outcome == ("proposed" if verified.accepted else "rejected"), hosted.reason
    assert verified.before == ran.before == hosted.before
    # The verify job runs nothing of a patch that a static guard rejects, so it may name fewer.
    assert guards(verified) >= guards(hosted)
    assert guard in (None, "any", *guards(verified))
    assert hosted.after == verified.after or not verified.accepted
    if ran.branch and not verified.accepted:  # `run` undid the cheat and kept an honest fix beside it
        assert project.repo.patch(base, ran.branch) != patch.read_bytes()
        project.git("switch", "--quiet", ran.branch)
        verified = judge_work_tree(project.repo, NAME, base)
    assert ran.outcome == ("proposed" if verified.accepted else "rejected"), ran.reason
    assert (ran.after, guards(ran)) == (verified.after, guards(verified))
