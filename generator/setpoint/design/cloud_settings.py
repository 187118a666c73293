"""Recognise the settings with which a design signs in to a cloud, and take them out again."""

from setpoint.agents.clouds import CLOUDS, ENVIRONMENT, Cloud
from setpoint.design.answers import changed
from setpoint.model.design import Design


def cloud_of(design: Design) -> Cloud | None:
    clouds = CLOUDS.values() if design.actuator.sign_in else ()
    return next((cloud for cloud in clouds if _variables(cloud) <= design.github.env.keys()), None)


def without_cloud(design: Design) -> Design:
    if not (cloud := cloud_of(design)):
        return design
    github = design.github
    env = {name: value for name, value in github.env.items() if name not in _variables(cloud)}
    own = None if github.environment == ENVIRONMENT else github.environment
    return changed(design, {"actuator.sign_in": (), "github.env": env, "github.environment": own})


def _variables(cloud: Cloud) -> set[str]:
    return set(cloud.changes({field.key: field.example for field in cloud.fields})["github.env"])
