"""The loop's workflows. The templates substitute; what each job may hold is decided here."""

import io
import json
import math
import re
import shlex
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from setpoint import agents
from setpoint.config.schedule import cron_line
from setpoint.model.actions import PINS, UV_VERSION, pinned
from setpoint.model.design import Command, Token
from setpoint.model.loop import Loop
from setpoint.model.opinion import repair_rounds
from setpoint.model.sensor_kinds import kind_of
from setpoint.render import sources
from setpoint.render.runtime import installations
from setpoint.sensors.needs import reads_only_source
from setpoint.system.project_setup import SETUP_MINUTES
from setpoint.system.templates import fill

# zizmor reads only YAML's comments, so one in a step's script moves to its `run` key.
_ZIZMOR_REMARK = re.compile(r"(?m)^([- ] run: \|-?)\n((?:    .*\n)*?    .*)( # zizmor: ignore\[[\w,-]+\])$")
_DEFAULT_TOKEN = {"GITHUB_TOKEN": "${{ github.token }}"}
_LONGEST_JOB_MINUTES = 360


def workflows(loop: Loop) -> dict[str, str]:
    """The text for each workflow's path."""
    texts = {loop.workflow_path: _loop_workflow(loop)}
    if loop.flow.listens:
        texts[loop.relay_path] = fill("workflows/relay.yml.j2", **_common(loop), relay=_relay(loop))
    if loop.dampener != "off":
        texts[loop.dampener_path] = _dampener_workflow(loop)
    return texts


def _loop_workflow(loop: Loop) -> str:
    github, actuator = loop.github, loop.actuator
    key = [actuator.key_name] if actuator.key_name else []
    agent_measures = kind_of(loop.sensor).runs == "agent"
    sensors_key = key if agent_measures else []
    setup_for_sensor = () if reads_only_source(loop) else loop.setup
    settings = {
        "environment": github.environment,
        "cache-mode": github.cache_mode,
        "env": github.env,
        "services": github.services,
    }
    setup = SETUP_MINUTES * len(loop.setup)
    checks = setup + loop.sensor.timeout_minutes + loop.verify.timeout_minutes * len(loop.verify.commands)
    tries = loop.controller.cycles * (actuator.repairs + 1 + bool(actuator.codemod))
    return fill(
        "workflows/loop.yml.j2",
        **_common(loop),
        cron=cron_line(loop),
        is_a_run="(github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')",
        is_for_us=_is_for_us(loop),
        relay=_relay(loop),
        default_token=_DEFAULT_TOKEN,
        agent=_to_install(loop),
        sign_in_steps=_lines(list(actuator.sign_in)),
        agent_measures=agent_measures,
        job_settings=_lines({name: value for name, value in settings.items() if value}),
        own_steps=_lines(list(github.steps)),
        secrets={
            "setup": _secrets(loop.setup),
            "sensor": _secrets([loop.sensor.run], sensors_key),
            "actuator": _secrets([actuator.run, actuator.codemod], key),
            "baseline": _secrets(loop.verify.commands),
            # `setup` runs again on the patched tree: before validation, and before a sensor that needs it.
            "proof": _secrets([*setup_for_sensor, loop.sensor.run], sensors_key),
            "validation": _secrets([*loop.setup, *loop.verify.commands]),
        },
        minutes={
            "act": _limit(loop, checks + tries * (actuator.timeout_minutes + checks)),
            "verify": _limit(
                loop, checks + (loop.controller.cycles + 1) * (setup + loop.sensor.timeout_minutes)
            ),
        },
        publisher=_publisher(loop),
        **_review_jobs(loop, settings),
    )


def _review_jobs(loop: Loop, settings: dict[str, Any]) -> dict[str, Any]:
    """The jobs that make a patch, and the job that reviews each. A workflow cannot go round."""
    if not (reviewer := loop.reviewer):
        return {"acts": ["act"], "reviews": []}
    rounds = range(1, repair_rounds(loop) + 1)
    return {
        "acts": ["act", *("repair" if number == 1 else f"repair_{number}" for number in rounds)],
        "reviews": ["review", *(f"review_{number + 1}" for number in rounds)],
        "review": {
            "agent": agents.package(replace(loop, actuator=reviewer)),
            "secrets": _secrets([], filter(None, [reviewer.key_name])),
            "signs_in": bool(reviewer.sign_in),
            "settings": _lines(
                {name: value for name, value in settings.items() if value and name != "services"}
            ),
            "minutes": min(math.ceil(reviewer.timeout_minutes) + 15, _LONGEST_JOB_MINUTES),
        },
    }


def _dampener_workflow(loop: Loop) -> str:
    github = loop.github
    settings = {
        "env": {name: value for name, value in github.env.items() if not _holds_secret(value)},
        "services": {name: value for name, value in github.services.items() if not _holds_secret(value)},
    }
    return fill(
        "workflows/dampener.yml.j2",
        **_common(loop),
        job_settings=_lines({name: value for name, value in settings.items() if value}),
        own_steps=_lines([step for step in github.steps if not _holds_secret(step)]),
        minutes=_limit(loop, 2 * loop.sensor.timeout_minutes),
    )


def _common(loop: Loop) -> dict[str, Any]:
    # The project's PYTHONPATH would let a patched file stand in for one of Setpoint's modules.
    isolated = any(name.startswith("PYTHON") for name in loop.github.env)
    program = 'python" -I -m setpoint' if isolated else 'setpoint"'
    labels = [
        label if re.fullmatch(r"[a-z][\w.-]*", label) else json.dumps(label) for label in loop.github.runner
    ]
    # A file that is linked to uv's cache could be changed through it, from inside the sandbox.
    unlinked = ["--link-mode=copy"] if loop.actuator.sandbox else []
    return {
        "loop": loop,
        "runner": labels[0] if len(labels) == 1 else f"[{', '.join(labels)}]",
        "uv_version": UV_VERSION,
        "projects_uv": sources.uv_version_file(loop),
        "installations": [shlex.join([*unlinked, *arguments]) for arguments in installations(loop)],
        "index": _lines({"env": index} if (index := sources.index_variables(loop)) else {}),
        "sources": sources.checkout_inputs(loop),
        "uses": lambda action: f"{pinned(action)} # {PINS[action][1]}",
        "setpoint": lambda command: f"""'"$RUNNER_TEMP/runtime/bin/{program} {command} {loop.name}'""",
    }


def _to_install(loop: Loop) -> str:
    return " and ".join(filter(None, [agents.package(loop), "the sandbox" if loop.actuator.sandbox else ""]))


def _is_for_us(loop: Loop) -> str:
    """A cheap first look at a comment. The gate makes the real decision."""
    on_dashboard = f"contains(github.event.issue.body, 'setpoint:loop={loop.name};')"
    if not loop.flow.iterate:
        return f"(!github.event.issue.pull_request && {on_dashboard})"
    on_pull = "github.event.issue.pull_request && contains(github.event.comment.body, '/iterate')"
    return f"({on_pull} || !github.event.issue.pull_request && {on_dashboard})"


def _relay(loop: Loop) -> dict[str, str]:
    """Any workflow can take the relay's name, and a fork can use the loop's branch names."""
    run = "github.event.workflow_run"
    return {
        "name": f"Loop: {loop.name} (review relay)",
        "prefix": "'" + loop.branch_prefix.replace("'", "''") + "'",
        "branches": json.dumps(re.sub(r"[+!]", r"\\\g<0>", loop.branch_prefix) + "**"),
        "is_ours": f"({run}.path == '{loop.relay_path}' && {run}.conclusion == 'success'"
        f" && {run}.head_repository.full_name == github.repository)",
    }


def _publisher(loop: Loop) -> dict[str, Any]:
    token = loop.github.token or Token()
    rights = ["actions"] * loop.flow.fill + ["contents", "issues", "pull-requests", "statuses"]
    # Beside a token of the loop's own, the workflow's only records that the other is missing or expired.
    spare = {"SETPOINT_SPARE_TOKEN": "github.token"} if loop.github.token else {}
    granted = ", ".join(f"{right}: write" for right in (["contents", "issues"] if spare else rights))
    env = _DEFAULT_TOKEN
    if token.secret:
        env = {"GITHUB_TOKEN": _expression(f"secrets.{token.secret}")}
    elif token.app_key_secret:
        outputs = {"GITHUB_TOKEN": "token", "SETPOINT_APP_SLUG": "app-slug"}
        env = {name: _expression(f"steps.app.outputs.{output}") for name, output in outputs.items()}
    verdict = {"VERIFY_RESULT": "needs.verify.result", "VERIFY_COMPLAINT": "needs.verify.outputs.complaint"}
    environment = loop.github.token and loop.github.environment  # only if the token may be kept there
    return {
        "permissions": f"{{{granted}}}",
        "settings": _lines({"environment": environment} if environment else {}),
        "app": bool(token.app_key_secret),
        "rights": rights,
        "env": env | {name: _expression(value) for name, value in (spare | verdict).items()},
    }


def _secrets(commands: Iterable[Command | None], more: Iterable[str] = ()) -> dict[str, str]:
    names = [*more, *(name for command in commands if command for name in command.secrets)]
    return {name: _expression(f"secrets.{name}") for name in names}


def _expression(text: str) -> str:
    return "${{ " + text + " }}"


def _holds_secret(value: object) -> bool:
    return bool(re.search(r"\$\{\{[^}]*\bsecrets\b", json.dumps(value)))


def _limit(loop: Loop, minutes: float) -> int:
    """Beyond the steps' own limits, so that those end a run first and say why."""
    return min(math.ceil(minutes) + SETUP_MINUTES * len(loop.setup) + 15, _LONGEST_JOB_MINUTES)


def _lines(value: dict[str, Any] | list[Any]) -> list[str]:
    """The user's own YAML, with the release named beside each action that Setpoint pins."""
    if not value:
        return []
    yaml, stream = YAML(), io.StringIO()
    yaml.width = 4096
    copy = json.loads(json.dumps(value))  # shares nothing, so that no anchor is written
    walk_tree(copy)  # text of several lines becomes a block
    yaml.dump(copy, stream)
    releases = {f"uses: {pinned(action)}": f" # {release}" for action, (_, release) in PINS.items()}
    text = _ZIZMOR_REMARK.sub(r"\1\3\n\2", stream.getvalue())
    return [line + releases.get(line.lstrip("- "), "") for line in text.rstrip("\n").split("\n")]
