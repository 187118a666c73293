"""Gives a workflow's jobs what GitHub would and act does not: a token, a home and a PATH of their own."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

from tests.rig import standins, tools
from tests.rig.github.host import WORKFLOW_SCOPES

APP_SLUG = "loop-app"
ID_TOKEN = "made-up-token-for-asking-for-tokens"
APP_BOT = f"{APP_SLUG}[bot]"
STANDINS = shlex.join([sys.executable, "-I", "-S", standins.__file__])
GITHUB_TOKEN = re.compile(r"\b(secrets\.GITHUB_TOKEN|github\.token)\b")
VENV = Path(sys.prefix)
NPM = shutil.which("npm", path=tools.PATH) or "npm"
# A workflow must install these itself, as on a hosted runner.
NOT_PREINSTALLED = {*tools.ONLY_WHEN_ISOLATED, "setpoint", "uv", "uvx", "npm"}
SHIMS = {
    # Setpoint hands npm few variables, so the shim carries its own. A job's folder is first on its PATH.
    "npm": f'RIG_TOOLS={tools.TOOLS} RIG_NPM={NPM} RIG_BIN="${{PATH%%:*}}" exec {STANDINS} npm "$@"',
    # act gives steps a terminal, and GitHub does not.
    "bash": '[ -t 1 ] || exec /bin/bash "$@"; set -o pipefail; /bin/bash "$@" </dev/null 2>&1 | cat',
}


def preinstall(folder):
    """Put in `folder` the programs that every job finds. Returns the jobs' search path."""
    folder.mkdir()
    ours = [tools.TOOLS / "bin", VENV / "bin"]
    programs = {program.name: program for each in ours for program in each.iterdir()}
    for name in programs.keys() - NOT_PREINSTALLED:
        (folder / name).symlink_to(
            programs[name]
        )  # a Python linked from here sees none of the venv's packages
    for name, script in SHIMS.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    return ":".join([str(folder), *(each for each in tools.PATH.split(":") if Path(each) not in ours)])


def standin_env(artifacts):
    return {
        "RIG_ARTIFACTS": str(artifacts),
        "RIG_TOOLS": str(tools.TOOLS),
        "RIG_VENV": str(VENV),
    }


def write_standin(step, folder):
    """Write the action that stands in for a step's `uses`, and return where it is."""
    name = step["uses"].partition("@")[0]
    assert name in standins.ACTIONS, f"tests/rig/standins.py has no stand-in for {name}"
    _, inputs, outputs = standins.ACTIONS[name]
    unknown = step.get("with", {}).keys() - inputs
    assert not unknown, f"{name} has no input {sorted(unknown)}"
    run = {
        "id": "it",
        "shell": "bash",
        "run": f"{STANDINS} {name}",
        "env": {"RIG_INPUTS": "${{ toJSON(inputs) }}"},
    }
    action = {
        "name": name,
        "description": "A stand-in",
        "inputs": {each: {"description": each} for each in inputs},
        "outputs": {
            each: {"description": each, "value": f"${{{{ steps.it.outputs.{each} }}}}"} for each in outputs
        },
        "runs": {"using": "composite", "steps": [run]},
    }
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "action.yml").write_text(json.dumps(action))
    return folder / name


def _rights(permissions, read_only):
    if isinstance(permissions, str):
        permissions = dict.fromkeys(WORKFLOW_SCOPES, permissions.removesuffix("-all"))
    held = {scope.replace("-", "_"): level for scope, level in permissions.items() if level != "none"}
    return {"metadata": "read", **(dict.fromkeys(held, "read") if read_only else held)}


def _equip_step(github, step):
    name, inputs = step.get("uses", "").partition("@")[0], step.get("with", {})
    if name == "actions/checkout":
        step["with"] = {"token": "${{ github.token }}", **inputs}
    elif name == "actions/create-github-app-token":
        asked = {
            key.removeprefix("permission-"): inputs[key] for key in inputs if key.startswith("permission-")
        }
        token = github.token(APP_BOT, **_rights(asked or "write-all", read_only=False))
        step["env"] = {**step.get("env", {}), "RIG_APP_TOKEN": token, "RIG_APP_SLUG": APP_SLUG}


def equip_jobs(github, workflow, folder, search_path, read_only):
    """Rewrite the jobs in place. Returns each job's token; the job reads it from `token_secret(job)`."""
    tokens, shared_env = {}, workflow.pop("env", {})
    for name, job in workflow["jobs"].items():
        home = folder / name
        (home / "bin").mkdir(parents=True)
        own = {"HOME": str(home), "RIG_BIN": str(home / "bin"), "PATH": f"{home / 'bin'}:{search_path}"}
        job["env"] = {**own, **shared_env, **job.get("env", {})}
        for step in job["steps"]:
            _equip_step(github, step)
        permissions = job.get("permissions", workflow.get("permissions", {"contents": "read"}))
        if isinstance(permissions, dict) and permissions.get("id-token") == "write":
            job["env"]["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = ID_TOKEN
        tokens[name] = github.token(**_rights(permissions, read_only))
        workflow["jobs"][name] = json.loads(
            GITHUB_TOKEN.sub(f"secrets.{token_secret(name)}", json.dumps(job))
        )
    return tokens


def token_secret(job):
    return f"TOKEN_OF_{job.upper().replace('-', '_')}"
