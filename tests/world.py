"""A repository with a loop, on the fake GitHub, with an actuator that each test scripts."""

import itertools
import json
import sys

from setpoint import render
from setpoint.config.load import load_loop, loop_from_design, parse_design
from setpoint.cycle.pipeline import run_jobs
from setpoint.cycle.result import Result
from setpoint.forge.client import Forge
from setpoint.ledger.state import State
from setpoint.ledger.store import decode
from setpoint.model.job_values import Proof, Work
from setpoint.pulls.publish import publish_in_workflow
from setpoint.runs.actuator_step import actuate
from setpoint.runs.gate import gate
from setpoint.runs.local import idle_run
from setpoint.runs.trigger import Trigger
from setpoint.system.git import Repo
from tests.project import DESIGN, NAME
from tests.rig.act import run_workflow

FILES = {
    "src/a.py": "print('a')\n",
    "src/b.py": "print('b1')\nprint('b2')\n",
    "src/legacy/c.py": "print('c1')\nprint('c2')\nprint('c3')\n",
    "README.md": "A project.\n",
}
FIXER = """
import json, os, pathlib
for target in json.load(open(os.environ["SETPOINT_TARGETS"]))["targets"]:
    path = pathlib.Path(target["path"])
    lines = path.read_bytes().split(b"\\n")
    lines[target["line"] - 1] = lines[target["line"] - 1].replace(b"print(", b"log(")
    path.write_bytes(b"\\n".join(lines))
"""


class Actuator:
    """A `command` actuator. Its script may call `fix`, which fixes the targets, and read `$CALL`."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "prompts").mkdir(parents=True)
        (folder / "fix.py").write_text(FIXER)
        self.settings = {"kind": "command", "run": f"bash {folder}/act.sh", "repairs": 0}
        self.does("fix")

    def does(self, script, says="Replaced the prints.", **report):
        block = f"\n\n```setpoint\n{json.dumps(report)}\n```\n" if report else ""
        (self.folder / "message").write_text(says + block)
        (self.folder / "act.sh").write_text(
            f"set -e\nCALL=$(ls {self.folder}/prompts | wc -l)\ncat > {self.folder}/prompts/$CALL\n"
            f"fix() {{ {sys.executable} -S {self.folder}/fix.py; }}\n{script}\ncat {self.folder}/message\n"
        )

    @property
    def prompts(self):
        paths = sorted((self.folder / "prompts").iterdir(), key=lambda path: int(path.name))
        return [path.read_text() for path in paths]


class World:
    def __init__(self, project, github, actuator):
        self.project, self.github, self.actuator = project, github, actuator
        self._ids = itertools.count(1)

    def start(self, files=FILES, *, rendered=False, **sections):
        """Push the files and a loop that fixes two findings a run. Only a rendered loop has a workflow."""
        self.project.write(files)
        if rendered:
            self.install(**sections)
        else:
            self.project.add_loop(**self._design(sections))
        self.project.commit()
        self.github.adopt(self.project.path)
        return self

    def install(self, **sections):
        design = parse_design(json.dumps(self._design(sections)).encode(), "loop.yml")
        render.install(loop_from_design(design, self.project.path))

    def _design(self, sections):
        return (
            DESIGN
            | {"actuator": self.actuator.settings, "controller": {"batch": 2, "order": "worst"}}
            | sections
        )

    # The jobs, each in a fresh clone as on a runner

    def gate(self, kind="schedule", number=None, name=NAME):
        loop, forge = self._runner(name)
        trigger = Trigger(
            kind, f"run-{next(self._ids)}", default_branch=self.github.default_branch, number=number
        )
        return gate(loop, forge, trigger, forge.remote.repo.resolve("HEAD"))

    def work(self, plan, name=NAME):
        loop, forge = self._runner(name)
        if plan.mode == "tend":
            return Result(loop, plan, Work(), Proof())
        return run_jobs(loop, forge.remote.repo, plan, actuate)

    def publish(self, result):
        return publish_in_workflow(result, Repo(self._clone()))

    def run(self, kind="schedule", number=None, name=NAME):
        plan = self.gate(kind, number, name)
        if plan.mode == "none":
            return idle_run(self.project.loop(name), plan)
        return self.publish(self.work(plan, name))

    def say(self, text, by="maintainer", on=None):
        """Comment, and run as that comment would."""
        number = on or self.pull.number
        self.github.comment(number, by, text)
        return self.run("comment", number)

    def workflow(self, event="schedule", name=NAME, **options):
        return run_workflow(self.github, f"loop-{name}.yml", event, **options)

    # What came of it

    @property
    def pull(self):
        return self.github.pulls[-1]

    @property
    def dashboard(self):
        [issue] = [each for each in self.github.issues if "kind=dashboard" in each.body]
        return issue

    def replies(self, item=None):
        return [c.body for c in (item or self.pull).comments if c.user.endswith("[bot]")]

    def changed(self, pull=None):
        pull = pull or self.pull
        return sorted(
            self.github.storage.git("diff", "--name-only", f"{pull.base_sha}...{pull.head_sha}").split()
        )

    def loop_branches(self):
        return [branch for branch in self.github.branches() if branch.startswith("loop/")]

    def state(self, name=NAME):
        data = self.github.storage.read("setpoint-ledger", f"{name}.jsonl") or b""
        return State(self.project.loop(name), decode(data, "ledger"))

    def _runner(self, name):
        clone = self._clone()
        return load_loop(clone, name), Forge(Repo(clone))

    def _clone(self):
        return self.github.clone(self.project.path.parent / f"runner-{next(self._ids)}")
