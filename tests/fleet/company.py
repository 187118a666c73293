"""A fleet's file, its preset and its repositories, for tests and the benchmark."""

import json
from datetime import timedelta

import msgspec

from setpoint.model.cost import Cost
from setpoint.model.records import Run, now
from tests.project import Project
from tests.rig.github.organization import add_repository

NAME = "new-client"
BRANCH = f"setpoint-fleet/{NAME}"
FOLDER = f".github/loops/{NAME}"
CONFIG, COPY = f"{FOLDER}/loop.yml", f"{FOLDER}/preset.yml"
SKILL, MEMORY = f".claude/skills/{NAME}/SKILL.md", f".github/agent-memory/{NAME}.md"
PRESET = """\
name: new-client
set_point: {goal: All HTTP goes through platform.http., at_most: 0}
sensor:
  kind: regex
  with: {pattern: 'legacy_http\\.'}
controller: {batch: 3}
preset:
  languages: [python]
  skill: {how: Keep the timeout., language: python, after: platform.http.get(url)}
"""


def code(findings):
    return {"src/app.py": "import legacy_http\n\n" + "legacy_http.get('a')\n" * findings}


def run(days_ago, value, usd=None, **fields):
    at = now() - timedelta(days=days_ago)
    fields = {"id": f"run-{days_ago}", "outcome": "nothing-to-do", "acted_at": at} | fields
    return Run(at=at, before=value, cost=Cost(usd=usd), **fields)


def write_ledger(site, records):
    lines = b"".join(msgspec.json.encode(record) + b"\n" for record in records)
    tip = site.branches().get("setpoint-ledger")
    site.storage.commit("refs/heads/setpoint-ledger", tip, {f"{NAME}.jsonl": lines}, "maintainer", "Add")


class Company:
    def __init__(self, folder, github=None):
        self.folder, self.github, self.names = folder, github, []
        self.home = Project(folder / "platform")
        self.home.write({"preset.yml": PRESET})
        self.env = {}
        if github:
            self.env = github.env(github.token("maintainer"))
            del self.env["GITHUB_REPOSITORY"]

    def on_github(self, name, files=None):
        site = add_repository(self.github, f"acme/{name}", code(2) if files is None else files)
        self.names.append(site.repository)
        self.write()
        return site

    def with_loop(self, name, records=(), own=""):
        """A repository that has merged the loop, with just the files that `status` reads."""
        preset = PRESET + "scope: {change: [src/]}\nactuator: {kind: codex}\n"
        site = self.on_github(name, {CONFIG: f"extends: preset.yml\n{own}", COPY: preset})
        if records:
            write_ledger(site, records)
        return site

    def clone(self, name, files=None):
        project = Project(self.folder / name)
        project.commit(code(2) if files is None else files)
        self.names.append(f"../{name}")
        self.write()
        return project

    def write(self, **keys):
        self.home.write(
            {"fleet.yml": json.dumps({"preset": "preset.yml", "repositories": self.names} | keys)}
        )

    def change_preset(self, old, new):
        assert old in self.home.read("preset.yml")
        self.home.write({"preset.yml": self.home.read("preset.yml").replace(old, new)})

    def fleet(self, command, *flags):
        return self.home.setpoint("fleet", command, "fleet.yml", *flags, env=self.env)

    def rows(self, command, *flags, code=0):
        """Each repository's result, by the last part of its name."""
        done = self.fleet(command, *flags, "--json")
        assert done.code == code, done.out + done.err
        return {row["repository"].rpartition("/")[2]: row for row in done.json["repositories"]}

    def only(self, command, *flags, code=0):
        [row] = self.rows(command, *flags, code=code).values()
        return row
