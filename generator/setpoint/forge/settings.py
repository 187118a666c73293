"""Find the repository settings that would stop a loop, before its first paid run."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote

from setpoint.forge.connection import PULLS_SETTING, Connection
from setpoint.forge.rule_settings import rule_settings
from setpoint.forge.values import Setting
from setpoint.model.loop import Loop
from setpoint.system.git import Repo


def check_settings(loop: Loop) -> list[Setting]:
    """What the token may not read is unknown, never fine."""
    forge = Connection(Repo(loop.root))
    repository = forge.request("read the repository", "GET", "")
    return [
        _pull_requests(forge, loop),
        *_secrets(forge, loop, in_organization=repository["owner"]["type"] == "Organization"),
        _schedule(forge, loop),
        *rule_settings(forge, loop, repository),
        Setting("issues", "ok", "issues are on")
        if repository["has_issues"]
        else Setting(
            "issues", "problem", "issues are off, so there is no dashboard", "switch them on in Settings"
        ),
    ]


def _pull_requests(forge: Connection, loop: Loop) -> Setting:
    name = "pull-requests"
    if loop.github.token:
        return Setting(name, "ok", "pull requests are opened with the loop's own token")
    if (permissions := forge.read_if_allowed("actions/permissions/workflow")) is None:
        return Setting.unknown(name, "whether Actions may create pull requests")
    if permissions["can_approve_pull_request_reviews"]:
        return Setting(name, "ok", "Actions may create pull requests")
    return Setting(name, "problem", "Actions may not create pull requests", f"switch on {PULLS_SETTING}")


def _secrets(forge: Connection, loop: Loop, *, in_organization: bool) -> Iterator[Setting]:
    places = ["actions/secrets", *["actions/organization-secrets"] * in_organization]
    if loop.github.environment:
        places.append(f"environments/{quote(loop.github.environment, safe='')}/secrets")
    listings = [_secret_names(forge, place) for place in places]
    for name in (name for name in loop.secret_names if name != "GITHUB_TOKEN"):
        if any(name.upper() in names for names in listings if names):
            yield Setting("secret", "ok", f"the secret {name} is set")
        elif None in listings:
            yield Setting.unknown("secret", f"whether the secret {name} is set")
        else:
            yield Setting("secret", "problem", f"the secret {name} is missing", f"run `gh secret set {name}`")


def _secret_names(forge: Connection, place: str) -> list[str] | None:
    names: list[str] = []
    for page in range(1, 20):
        if (listing := forge.read_if_allowed(place, per_page=100, page=page)) is None:
            return None
        names += [secret["name"].upper() for secret in listing["secrets"]]
        if len(names) >= listing["total_count"]:
            break
    return names


def _schedule(forge: Connection, loop: Loop) -> Setting:
    file = PurePosixPath(loop.workflow_path).name
    if (workflow := forge.read_if_allowed(f"actions/workflows/{file}")) is None:
        message = f"GitHub does not show {file} to this token"
        return Setting(
            "schedule", "unknown", message, "nothing runs until it is merged into the default branch"
        )
    if workflow["state"] == "active":
        return Setting("schedule", "ok", "the workflow is active")
    state = workflow["state"].replace("_", ": ", 1)
    return Setting("schedule", "problem", f"the workflow is {state}", f"run `gh workflow enable {file}`")
