"""How the agent reaches its model in the workflow: with a stored key, or through a company's cloud."""

import re
from functools import partial

from setpoint.agents.clouds import CLOUDS, Cloud, Field
from setpoint.design import output, prompts
from setpoint.design.cloud_settings import cloud_of, without_cloud
from setpoint.design.interview import questions as q
from setpoint.design.interview.asking import Asking
from setpoint.design.prompts import Entry


def choose(asking: Asking) -> None:
    clouds = [cloud for cloud in CLOUDS.values() if asking.design.actuator.kind in cloud.kinds]
    entries = [Entry("An API key", "stored as an Actions secret")]
    entries += [Entry(cloud.title, "no stored key; your administrator sets up the trust") for cloud in clouds]
    now = clouds.index(used) + 1 if (used := cloud_of(asking.design)) in clouds else 0
    index = prompts.choose("How does it reach its model?", entries, now) if clouds else 0
    asking.design = without_cloud(asking.design)
    if index:
        _sign_in_to(clouds[index - 1], asking)
    else:
        asking.ask(q.SECRET)


def _sign_in_to(cloud: Cloud, asking: Asking) -> None:
    output.decided("Signs in to", cloud.title)
    answers = {}
    for field in cloud.fields:
        hint = f"Such as {field.example}. It is no secret, and goes into loop.yml."
        answers[field.key] = prompts.type_in(f"{field.label}?", field.default, hint, partial(_problem, field))
        output.decided(field.key.capitalize(), answers[field.key])
    github, changes = asking.design.github, cloud.changes(answers)
    changes["github.env"] = github.env | changes["github.env"]
    changes["github.environment"] = github.environment or changes["github.environment"]
    asking.change(changes | {"actuator.secret": None})


def _problem(field: Field, text: str) -> str | None:
    return None if re.fullmatch(field.pattern, text) else f"That does not have the form of {field.example}"
