"""A repository with a loop, on the fake GitHub, with an actuator that each test scripts."""

import itertools
import json
import sys
from dataclasses import dataclass, replace

from setpoint import render
from setpoint.config.load import load_loop, loop_from_design, parse_design
from setpoint.ledger.state import State
from setpoint.ledger.store import decode
from setpoint.model.job_values import Plan
from setpoint.model.loop import Loop
from setpoint.runs import ci
from setpoint.runs.local import idle_run
from setpoint.system.git import Repo
from tests.project import DESIGN, NAME
from tests.rig.act import run_workflow
from tests.rig.github import views
from tests.rig.github.host import WORKFLOW_SCOPES
from tests.runner import Runner, jobs_of

EVENTS = {
    "schedule": "schedule",
    "dispatch": "workflow_dispatch",
    "comment": "issue_comment",
    "review": "workflow_run",
}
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


@dataclass(frozen=True)
class WorkflowRun:
    """One run, as far as it has come. A job that has not run is None."""

    loop: Loop
    steps: dict
    context: dict
    plan: Plan
    gate: Runner
    act: Runner | None = None
    verify: Runner | None = None


class World:
    def __init__(self, project, github, actuator):
        self.project, self.github, self.actuator = project, github, actuator
        self._ids, self._runs = itertools.count(1), {}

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

    def charge(self, usd):
        """From now on each call of the actuator reports this cost."""
        script = (
            "from msgspec.structs import replace\nfrom setpoint import api\n\n\n"
            f"def act(*given):\n    return replace(api.run_actuator(*given), cost_usd={usd})\n"
        )
        self.github.commit(self.github.default_branch, {f".github/loops/{NAME}/actuator.py": script})
        return self

    def _design(self, sections):
        return (
            DESIGN
            | {"actuator": self.actuator.settings, "controller": {"batch": 2, "order": "worst"}}
            | sections
        )

    # The workflow's jobs, each in a fresh clone. They share only artifacts and outputs.

    def gate(self, kind="schedule", number=None, name=NAME):
        """Start a run. Returns the plan that its gate hands on."""
        github, id = self.github, next(self._ids)
        issue = {"issue": views.issue(github, github.numbered[number])} if number else {}
        payload = github.relay_payload(number, name) if kind == "review" else github.payload(**issue)
        event = self.project.path.parent / f"event-{id}.json"
        event.write_text(json.dumps(payload))
        context = {
            "GITHUB_EVENT_NAME": EVENTS[kind],
            "GITHUB_EVENT_PATH": event,
            "GITHUB_REF": f"refs/heads/{github.default_branch}",
            "GITHUB_RUN_ID": id,
        }
        token = github.token(**dict.fromkeys(WORKFLOW_SCOPES, "read"))
        gate = self._runner(context | {"GITHUB_TOKEN": token})
        loop = load_loop(gate.checkout, name)
        steps = jobs_of(loop)
        plan = gate.take(name, steps["gate"]).uploaded(Plan)
        self._runs[plan.id] = WorkflowRun(loop, steps, context, plan, gate)
        return plan

    def work(self, plan):
        """The jobs between the gate and publishing, each if the workflow would start it."""
        run = self._runs[plan.id]

        def take(job, token="", **needs):
            runner = self._later_runner(run, {"GITHUB_TOKEN": token}, **needs)
            return runner.take(run.loop.name, run.steps[job])

        mode = run.gate.outputs["mode"]
        if mode == "iterate":
            take("acknowledge", self.github.token(contents="read", issues="write", pull_requests="write"))
        act = take("act") if mode not in ("none", "tend", "recheck") else None
        has_patch = mode == "recheck" or (act and act.outputs.get("changed") == "true")
        verify = take("verify", work=act) if has_patch else None
        return replace(run, act=act, verify=verify)

    def publish(self, run, checkout=None):
        """The publish job, with the test's own GITHUB_TOKEN. A second call is a re-run of that job."""
        verify = run.verify
        verdict = {
            "VERIFY_RESULT": "skipped" if not verify else "failure" if verify.failed else "success",
            "VERIFY_COMPLAINT": verify.outputs.get("complaint", "") if verify else "",
        }
        job = self._later_runner(run, verdict, checkout, work=run.act, proof=verify)
        with job.entered():
            return ci.publish(Repo(job.checkout), run.loop.name)

    def run(self, kind="schedule", number=None, name=NAME):
        plan = self.gate(kind, number, name)
        if plan.mode == "none":
            return idle_run(self._runs[plan.id].loop, plan)
        return self.publish(self.work(plan))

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

    def threads(self):
        """The loop's replies to comments on lines, by the thread's first comment."""
        return {c.in_reply_to: c.body for c in self.pull.review_comments if c.user.endswith("[bot]")}

    def verdict(self):
        """The state of the loop's own status on the pull request's head."""
        ours = (
            s
            for s in self.github.statuses[::-1]
            if (s.sha, s.context) == (self.pull.head_sha, f"setpoint/{NAME}")
        )
        return next((status.state for status in ours), None)

    def status(self, **env):
        """What `setpoint status` says in a maintainer's clone."""
        self.project.git("config", "remote.origin.url", str(self.github.storage.path))
        self.project.git("fetch", "-q")
        return self.project.setpoint("status", "--json", env=env).json["loops"][0]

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

    def _runner(self, env, commit=None, checkout=None, **needs):
        folder = self.project.path.parent / f"runner-{next(self._ids)}"
        checkout = checkout or self.github.clone(folder / "checkout", commit)
        return Runner(checkout, folder / "temp", env, **needs)

    def _later_runner(self, run, env, checkout=None, **needs):
        return self._runner(run.context | env, run.gate.outputs["commit"], checkout, plan=run.gate, **needs)
