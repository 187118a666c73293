"""The workflow's `ci` steps without act: in this process, each job in a checkout and a folder of its own."""

import contextlib
import io
import os
import re
import shutil
from unittest import mock

import msgspec

from setpoint import cli
from setpoint.render.workflow import workflows
from setpoint.runs import artifacts

UPLOAD = "upload"
_STEP = re.compile(r'" (?:-I -m setpoint )?ci (\w+) |uses: actions/(upload)-artifact')


def jobs_of(loop):
    """For each job of the rendered workflow: its `ci` commands, and UPLOAD where it hands on its artifact."""
    jobs = re.split(r"(?m)^  (?=\w+:)", workflows(loop)[loop.workflow_path].partition("\njobs:\n")[2])[1:]
    return {job.partition(":")[0]: list(map("".join, _STEP.findall(job))) for job in jobs}


class Runner:
    """One job. `needs` are earlier jobs, by the name under which this one downloads their artifact."""

    def __init__(self, checkout, temp, env=None, **needs):
        self.checkout, self.temp, self.env = checkout, temp, env or {}
        self.artifact, self.failed = temp / "uploaded", False
        temp.mkdir(parents=True)
        for name, job in needs.items():
            if job and job.artifact.exists():
                shutil.copytree(job.artifact, temp / "setpoint" / name)

    @contextlib.contextmanager
    def entered(self):
        """In the job's checkout, with its variables."""
        files = {"GITHUB_OUTPUT": self.temp / "outputs", "GITHUB_STEP_SUMMARY": self.temp / "summary"}
        variables = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": self.temp, **files, **self.env}
        with (
            mock.patch.dict(os.environ, {name: str(value) for name, value in variables.items()}),
            contextlib.chdir(self.checkout),
        ):
            yield

    def take(self, name, steps):
        """After a step that exits with a failure, only the upload still runs. An error is raised."""
        with self.entered(), contextlib.redirect_stdout(io.StringIO()):
            for step in steps:
                if step == UPLOAD and artifacts.folder("out").exists():
                    shutil.copytree(artifacts.folder("out"), self.artifact)
                elif step != UPLOAD and not self.failed:
                    self.failed = bool(cli.setpoint.main(["ci", step, name], standalone_mode=False))
        return self

    def uploaded(self, kind):
        return msgspec.json.decode((self.artifact / "value.json").read_bytes(), type=kind)

    def tamper(self, value):
        """Hand on this value, whatever the job came to."""
        self.artifact.mkdir(exist_ok=True)
        (self.artifact / "value.json").write_bytes(msgspec.json.encode(value))
        return self

    @property
    def outputs(self):
        text = (self.temp / "outputs").read_text() if (self.temp / "outputs").exists() else ""
        found = re.findall(r"(?ms)^(\w+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", text)
        return {name: line or block for name, line, _, block in found}
