"""For a security review: what each job of a loop runs, holds and can reach. Read off the workflows."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from setpoint import agents
from setpoint.model.loop import Loop
from setpoint.render.workflow import workflows
from setpoint.system.sandbox import allowed_hosts
from setpoint.text.markdown import code

_SECRET = re.compile(r"\bsecrets\.(\w+)")
# By the `setpoint` command that a job takes. The first that it has counts.
_RUNS = {
    "ci actuate": "The actuator; `setup`, the sensor and the checks, also on its edits",
    "ci review": "The reviewing agent, which reads the patch as text",
    "ci validate": "`setup`, the sensor and the checks, on the patch",
    "dampen": "`setup` and the sensor, on other people's pull requests",
    "ci ": "Setpoint",
    "": "Nothing",
}


class Access(NamedTuple):
    """The cells are Markdown."""

    job: str
    runs: str
    may_write: str
    secrets: str
    reaches: str


def access_table(loop: Loop) -> Iterator[Access]:
    for text in workflows(loop).values():
        for name, job in YAML(typ="safe").load(text)["jobs"].items():
            lines = " ".join(
                str(step.get("run")) for step in job["steps"] if "RUNNER_TEMP/runtime/" in str(step)
            )
            command = next(command for command in _RUNS if command in lines)
            rights = [right for right, level in job.get("permissions", {}).items() if level == "write"]
            cells = (name, _RUNS[command], _listed(rights), _secrets(job), _reach(loop, command))
            yield Access(*(cell.replace("|", r"\|") for cell in cells))


def _secrets(job: dict[str, Any]) -> str:
    holders: dict[str, list[str]] = {}
    places = [("every step", {key: value for key, value in job.items() if key != "steps"})]
    places += [
        (code(str(s.get("name") or s.get("uses", "a step")).partition("@")[0]), s) for s in job["steps"]
    ]
    for place, settings in places:
        for secret in _SECRET.findall(json.dumps(settings)):
            holders.setdefault(secret, []).append(place)
    said = (f"{code(secret)} in {' and '.join(dict.fromkeys(where))}" for secret, where in holders.items())
    return "; ".join(said) or "none"


def _reach(loop: Loop, command: str) -> str:
    if command in ("ci ", ""):
        return "Any host; it calls only GitHub" if command else "Any host; it calls none"
    if command != "ci actuate" or not loop.actuator.sandbox:
        return "Any host"
    model, allowed = agents.model_hosts(loop.actuator, loop.github.env), list(allowed_hosts(loop))
    said = f"The agent: {_listed([*model, *allowed])}" if model else f"The actuator: {_listed(allowed)}"
    return f"{said}. Its edits: {_listed(allowed)}. The default branch's code: any host"


def _listed(items: list[str]) -> str:
    return ", ".join(map(code, items)) or "nothing"
