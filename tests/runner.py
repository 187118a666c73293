"""The workflow's `ci` steps without act: in this process, each job in a checkout and a folder of its own."""

import contextlib
import io
import os
import re
import shutil
from unittest import mock

import click

from setpoint import cli
from setpoint.errors import SetpointError
from setpoint.render.workflow import workflows


def steps_of(loop, job):
    """The `ci` commands that the rendered workflow gives a job."""
    text = re.split(r"(?m)^  (?=\w+:)", workflows(loop)[loop.workflow_path])
    return re.findall(r'" (?:-I -m setpoint )?ci (\w+) ', next(each for each in text if each.startswith(job)))


class Runner:
    """One job. `artifacts` are earlier jobs, by the name under which this one downloads what they left."""

    def __init__(self, checkout, temp, env=None, **artifacts):
        self.checkout, self.temp, self.env = checkout, temp, env or {}
        self.out = temp / "setpoint/out"
        self.error, self.failed = None, False
        temp.mkdir(parents=True)
        for name, job in artifacts.items():
            if job and job.out.exists():
                shutil.copytree(job.out, temp / "setpoint" / name)

    def take(self, name, *steps):
        """Up to the first that fails, as a runner does."""
        variables = {"RUNNER_TEMP": str(self.temp), "GITHUB_OUTPUT": str(self.temp / "outputs"), **self.env}
        with mock.patch.dict(os.environ, variables), contextlib.chdir(self.checkout):
            for step in steps:
                try:
                    with contextlib.redirect_stdout(io.StringIO()):
                        self.failed = bool(cli.setpoint.main(["ci", step, name], standalone_mode=False))
                except (SetpointError, click.ClickException) as error:
                    self.error, self.failed = error, True
                if self.failed:
                    break
        return self

    @property
    def outputs(self):
        text = (self.temp / "outputs").read_text() if (self.temp / "outputs").exists() else ""
        found = re.findall(r"(?ms)^(\w+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", text)
        return {name: line or block for name, line, _, block in found}
