"""Runs a workflow of the fake GitHub's repository under act, in host mode and offline."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ruamel.yaml import YAML

from tests.rig import runner, tools
from tests.rig.github.records import next_id

TIME_LIMIT = 600
CHATTER = ("LocalRepositoryCache ", "Couldn't get a valid docker connection")
HOST_MODE = [
    *("--json", "--no-skip-checkout", "--no-cache-server", "--container-daemon-socket", "-"),
    *("--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
    # Else act would read such files of the repository's as its own settings.
    *(f"--{kind}-file={os.devnull}" for kind in ("env", "input", "secret", "var")),
]


@dataclass
class Run:
    id: int
    jobs: dict[str, str]  # success, failure or skipped
    log: str = field(repr=False)  # every line, behind its job's name
    summary: str = field(repr=False)  # the steps' summaries, joined
    commands: list[tuple[str, str]] = field(repr=False)  # workflow commands obeyed, such as ("error", "text")
    artifacts: dict[str, dict[str, bytes]] = field(repr=False)  # name -> path -> content
    tokens: dict[str, str] = field(repr=False)  # each job's GITHUB_TOKEN, to look for in `github.requests`


def _payload(github, event, trigger, given, inputs, ref):
    payload = github.payload(**given or {})
    if event == "schedule":
        payload.setdefault("schedule", trigger[0]["cron"])
    elif event == "workflow_dispatch":
        declared = trigger.get("inputs", {})
        assert (inputs or {}).keys() <= declared.keys(), f"the workflow's inputs are only {list(declared)}"
        values = {name: each["default"] for name, each in declared.items() if "default" in each} | (
            inputs or {}
        )
        as_text = {
            name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()
        }
        payload |= {"ref": ref, "inputs": as_text}
    elif event == "workflow_run":
        assert payload["workflow_run"]["name"] in trigger["workflows"], "the workflow ignores that one's runs"
        branch = payload["workflow_run"]["head_branch"]
        assert any(fnmatchcase(branch, each) for each in trigger["branches"]), f"it ignores {branch}"
    elif "types" in trigger:
        assert payload["action"] in trigger["types"], f"the workflow ignores {event} {payload['action']}"
    return payload


def _trigger(workflow, event):
    triggers = workflow["on"]
    if not isinstance(triggers, dict):
        triggers = dict.fromkeys([triggers] if isinstance(triggers, str) else triggers)
    assert event in triggers, f"the workflow does not run on {event}"
    return triggers[event] or {}


def _execute(command, cwd, env):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **pipes) as act:
        try:
            return act.communicate(timeout=TIME_LIMIT)[0].decode(errors="replace")
        finally:
            if act.poll() is None:
                os.killpg(act.pid, signal.SIGKILL)


def _read_run(run_id, output, tokens, artifacts):
    lines = [
        json.loads(line) if line.startswith('{"') else {"msg": line} for line in output.split("\n") if line
    ]
    lines = [line for line in lines if not line["msg"].startswith(CHATTER)]
    log = "".join(f"[{line.get('jobID', 'act')}] {line['msg'].rstrip()}\n" for line in lines)
    results = {line["jobID"]: line["jobResult"] for line in lines if "jobResult" in line}
    # A job that act could not start has no result either, and must not pass for a skipped one.
    broken = [line for line in lines if line["msg"].startswith("Error:") and "jobID" not in line]
    assert not broken or "failure" in results.values(), f"act could not run the workflow:\n{log}"
    return Run(
        id=run_id,
        jobs=dict.fromkeys(tokens, "skipped") | results,
        log=log,
        summary="\n".join(line["content"] for line in lines if line.get("command") == "summary"),
        commands=[(line["command"], line.get("arg", "")) for line in lines if "raw" in line],
        artifacts={
            folder.name: {
                str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()
            }
            for folder in artifacts.glob("*/*")
        },
        tokens=tokens,
    )


def _options(flag, values):
    return [part for name, value in values.items() for part in (flag, f"{name}={value}")]


def run_workflow(github, name, event, payload=None, inputs=None, secrets=None, env=None, ref=None):
    """Run `.github/workflows/NAME` for one event, and print its log (which pytest shows on a failure).

    `payload` comes from `github.comment(...)` or `github.pull_payload(...)`. The workflow is read from the
    default branch; for a dispatch, from the branch `ref`; for a pull request, from its test merge. `secrets`
    add to those of `github`, and `env` reaches every step. Each job's token has the job's `permissions`.
    """
    act, run_id = tools.need("act"), next_id()
    folder = github.folder / f"run-{run_id}"
    folder.mkdir()
    secrets = github.organization_secrets | github.secrets | (secrets or {})
    from_fork = False
    if event == "merge_group":
        ref, sha = payload["merge_group"]["head_ref"], payload["merge_group"]["head_sha"]
    elif event.startswith("pull_request"):
        pull = github.numbered[payload["pull_request"]["number"]]
        ref, sha = f"refs/pull/{pull.number}/merge", github.test_merge(pull)
        assert sha, "GitHub starts no run for a pull request that conflicts"
        from_fork = pull.head_repository != github.repository
    else:
        branch = ref or github.default_branch
        ref, sha = f"refs/heads/{branch}", github.branches()[branch]

    text = github.file(sha, f".github/workflows/{name}")
    assert text, f"{ref} has no workflow {name}"
    workflow = YAML(typ="safe").load(text)
    payload = _payload(github, event, _trigger(workflow, event), payload, inputs, ref)
    jobs = list(workflow["jobs"].values())
    steps = [step for job in jobs for step in job["steps"] if "uses" in step]
    actions = {step["uses"]: runner.write_standin(step, folder / "actions") for step in steps}
    search_path, earlier_tokens = runner.preinstall(folder / "bin"), set(github.tokens)
    tokens = runner.equip_jobs(github, workflow, folder / "homes", search_path, read_only=from_fork)
    minted = github.tokens.keys() - earlier_tokens
    secrets = ({} if from_fork else secrets) | {
        runner.token_secret(job): each for job, each in tokens.items()
    }

    # act reads its settings and the repository's name from where it starts, so it gets an empty folder.
    (start := folder / "start").mkdir()
    (folder / name).write_text(json.dumps(workflow, ensure_ascii=False))
    (folder / "event.json").write_text(json.dumps(payload))
    context = {key: value for key, value in github.env(token="").items() if value} | {
        "GITHUB_RUN_ID": run_id,
        "GITHUB_REF": ref,
        "SHA_REF": sha,
        "GITHUB_WORKFLOW_REF": f"{github.repository}/.github/workflows/{name}@{ref}",
    }
    command = [
        *(act, event, "--workflows", folder / name, "--eventpath", folder / "event.json", *HOST_MODE),
        *("--action-cache-path", folder / "jobs", "--actor", payload["sender"]["login"]),
        *_options("--platform", {job["runs-on"]: "-self-hosted" for job in jobs}),
        *_options("--local-repository", actions),
        *_options("--secret", {"GITHUB_TOKEN": "unused", **secrets}),
        *_options("--var", github.organization_variables | github.variables),
        *_options(
            "--env", context | tools.OFFLINE_UV | runner.standin_env(folder / "artifacts") | (env or {})
        ),
    ]
    own = {"HOME": str(start), "TMPDIR": str(folder), "PATH": search_path, "LANG": "C.UTF-8"}
    quiet = {"ACT_DISABLE_VERSION_CHECK": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_PAGER": "cat"}
    output = _execute(command, start, own | quiet)
    (folder / "act.jsonl").write_text(output)
    for token in minted:
        del github.tokens[token]
    run = _read_run(run_id, output, tokens, folder / "artifacts")
    print(run.log)
    return run
