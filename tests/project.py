"""A real git repository for a test to work in, and the CLI run against it."""

import contextlib
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from unittest import mock

import pytest

from setpoint import cli
from setpoint.config.load import load_loop
from setpoint.system.git import Repo

NAME = "no-print"
DESIGN = {
    "name": NAME,
    "set_point": {"goal": "Library code logs; it never prints.", "at_most": 0},
    "scope": {"change": ["src/"]},
    "sensor": {"kind": "regex", "with": {"pattern": r"\bprint\("}},
    "actuator": {"kind": "command", "run": "true"},
}
SCRIPTS = {
    "sensor": "def measure(loop, tree):\n    return api.run_sensor(loop, tree)\n",
    "controller": (
        "def choose(loop, measurement, history):\n"
        "    candidates = [f for f in measurement.findings if history.is_open(f)]\n"
        "    return api.Selection(api.rank(candidates, loop, history)[: history.batch_size])\n"
    ),
    "actuator": "def act(*given):\n    return api.run_actuator(*given)\n",
}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


class Project:
    def __init__(self, path, branch="main"):
        self.path = path
        self.repo = Repo(path)
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch", branch)
        with (path / ".git/config").open("a") as config:
            config.write("[user]\nname = maintainer\nemail = maintainer@example.com\n")

    def git(self, *args):
        return self.repo.text(*args)

    def write(self, files):
        """Text or bytes for each path; None deletes it."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def add_loop(self, **sections):
        """Write loop.yml and bare scripts, and nothing generated. A given section replaces DESIGN's."""
        design = DESIGN | sections
        folder = f".github/loops/{design['name']}"
        self.write({f"{folder}/loop.yml": json.dumps(design, indent=2)})
        self.write(
            {f"{folder}/{part}.py": f"from setpoint import api\n\n\n{code}" for part, code in SCRIPTS.items()}
        )
        return self.loop(design["name"])

    def loop(self, name=NAME):
        return load_loop(self.path, name)

    def setpoint(self, *args, stdin="", env=None):
        """The command line, in this process: a new Python would spend most of its time importing."""
        with (
            mock.patch.dict(os.environ, env or {}),
            contextlib.chdir(self.path),
            _replaced("stdin", stdin),
            _replaced("stdout") as out,
            _replaced("stderr") as err,
            mock.patch.object(cli, "gc"),  # what `main` does with these two would outlast the call
            mock.patch.object(cli, "signal"),
            pytest.raises(SystemExit) as ended,
        ):
            cli.main(list(map(str, args)))
        assert "Traceback" not in err[0], err[0]
        return Result(ended.value.code, out[0], err[0])


@contextlib.contextmanager
def _replaced(name, text=""):
    """A standard stream on a file, for child processes too. The list that it yields gets the file's text."""
    number, written = ("stdin", "stdout", "stderr").index(name), []
    errors = "backslashreplace" if name == "stderr" else "surrogateescape"
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        file.write(text)
        file.seek(0)
        original = os.dup(number)
        os.dup2(file.fileno(), number)
        try:
            with (
                open(
                    number, "w" if number else "r", encoding="utf-8", errors=errors, closefd=False
                ) as stream,
                mock.patch.object(sys, name, stream),
            ):
                yield written
        finally:
            os.dup2(original, number)
            os.close(original)
        file.seek(0)
        written.append(file.read())
