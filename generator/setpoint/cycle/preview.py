"""The command with which an agent asks what the sensor and the guards will say of its edits.

It runs as the agent does, in its sandbox if there is one, and so writes nothing into `.git`. It decides
nothing: the agent could change it.
"""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from setpoint import user_scripts
from setpoint.agents.prompt import PREVIEW_COMMAND
from setpoint.config.load import load_loop
from setpoint.cycle.act_tree import ActTree
from setpoint.cycle.job import Job
from setpoint.cycle.side_effects import without_side_effects
from setpoint.model.job_values import Plan
from setpoint.model.measurement import Finding, Measurement
from setpoint.model.sensor_kinds import kind_of
from setpoint.model.value import Value
from setpoint.model.verdict import Verdict
from setpoint.system.files import write_whole
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder
from setpoint.system.templates import fill

_START = "import sys; sys.path[:] = {!r}; from setpoint import cli; cli.main()"


class Question(Value, frozen=True):
    """All that judging takes, besides the edits. Kept with `json`, which takes names that are not UTF-8."""

    root: str
    name: str
    plan: Plan
    base: str
    targets: Sequence[Finding]
    before: Measurement
    at_origin: Measurement | None


@dataclass(frozen=True)
class _InPlace(Job):
    def measure(self, commit: str, *, configured_as: str | None = None) -> Measurement:
        """The files as the agent has them, with what is installed there."""
        return user_scripts.measure(self.loop, self.tree.path)


def offer(tree: ActTree, targets: Sequence[Finding]) -> None:
    """Put the command into the tree. It starts this very Setpoint, which need not be on PATH."""
    script, root = tree.repo.path.absolute() / PREVIEW_COMMAND, str(tree.loop.root.absolute())
    question = Question(root, tree.loop.name, tree.job.plan, tree.base, targets, tree.before, tree.at_origin)
    write_whole(_question_file(tree.repo), json.dumps(msgspec.to_builtins(question)).encode())
    python = [sys.executable, "-I", "-B", "-c", _START.format([p for p in sys.path if Path(p).is_absolute()])]
    line = shlex.join([*python, "-C", str(script.parents[1]), "ci", "preview"])
    write_whole(script, os.fsencode(f"#!/bin/sh\nexec {line}\n"))
    script.chmod(0o755)


def answer(repo: Repo) -> tuple[Verdict, str]:
    """The verdict on the work tree, short of validation, and the same in words."""
    asked = msgspec.convert(json.loads(_question_file(repo).read_bytes()), Question)
    loop = load_loop(Path(asked.root), asked.name)
    needs = loop.sensor.run.secrets if loop.sensor.run else ()
    can_measure = kind_of(loop.sensor).runs != "agent" and all(map(os.environ.get, needs))
    with scratch_folder() as objects:
        tree = repo.with_env(
            GIT_OBJECT_DIRECTORY=str(objects),
            GIT_ALTERNATE_OBJECT_DIRECTORIES=str(repo.git_dir.resolve() / "objects"),
        )
        job = _InPlace(loop, tree, asked.plan)
        head, _ = without_side_effects(job, asked.base, tree.snapshot(), asked.targets)
        change = job.change(asked.base, head, asked.targets)
        if can_measure:
            verdict, after = job.judge(change, asked.before, asked.at_origin)
        else:
            verdict, after = job.judge_static(change), asked.before
    now = {finding.id: finding for finding in after.findings}
    left = [(old, now[new]) for old, new in verdict.remaining.items() if new in now]
    return verdict, fill(
        "prompts/preview.txt.j2", loop=loop, verdict=verdict, left=left, measured=can_measure
    )


def _question_file(repo: Repo) -> Path:
    return repo.path / f"{PREVIEW_COMMAND}.json"
