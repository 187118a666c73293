"""Find the repository settings that would stop a loop, before its first paid run."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, Literal
from urllib.parse import quote

from setpoint.forge.connection import PULLS_SETTING, Connection
from setpoint.forge.values import ForgeError
from setpoint.model.loop import Loop
from setpoint.model.value import Value
from setpoint.system.git import Repo

# Rules that stop a token which cannot bypass them from pushing plain commits.
_BLOCKING_RULES = {
    "creation", "update", "pull_request", "required_signatures", "required_status_checks",
    "required_deployments", "merge_queue", "workflows", "code_scanning",
}  # fmt: skip


class Setting(Value, frozen=True):
    name: str
    state: Literal["ok", "problem", "unknown"]
    message: str
    help: str = ""


def check_settings(loop: Loop) -> list[Setting]:
    """What the token may not read is unknown, never fine."""
    forge = Connection(Repo(loop.root))
    repository = forge.call("read the repository", lambda: forge.repository.complete())
    return [
        _pull_requests(forge, loop),
        *_secrets(forge, loop, in_organization=repository.owner.type == "Organization"),
        _schedule(forge, loop),
        _rules(forge, "branch-rules", loop.branch_prefix + "example"),
        _rules(forge, "ledger-rules", loop.github.ledger_branch),
        Setting("issues", "ok", "issues are on")
        if repository.has_issues
        else Setting(
            "issues", "problem", "issues are off, so there is no dashboard", "switch them on in Settings"
        ),
    ]


def _get(forge: Connection, path: str, **query: int) -> Any:
    """None if the token may not read it."""
    try:
        request = forge.github.requester.requestJsonAndCheck
        return forge.call(f"read {path}", lambda: request("GET", f"/repos/{forge.slug}/{path}", query))[1]
    except ForgeError as error:
        if error.status in (403, 404):
            return None
        raise


def _unknown(name: str, what: str) -> Setting:
    return Setting(
        name, "unknown", f"this token may not read {what}", "check again with an administrator's token"
    )


def _pull_requests(forge: Connection, loop: Loop) -> Setting:
    name = "pull-requests"
    if loop.github.token:
        return Setting(name, "ok", "pull requests are opened with the loop's own token")
    if (permissions := _get(forge, "actions/permissions/workflow")) is None:
        return _unknown(name, "whether Actions may create pull requests")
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
            yield _unknown("secret", f"whether the secret {name} is set")
        else:
            yield Setting("secret", "problem", f"the secret {name} is missing", f"run `gh secret set {name}`")


def _secret_names(forge: Connection, place: str) -> list[str] | None:
    names: list[str] = []
    for page in range(1, 20):
        if (listing := _get(forge, place, per_page=100, page=page)) is None:
            return None
        names += [secret["name"].upper() for secret in listing["secrets"]]
        if len(names) >= listing["total_count"]:
            break
    return names


def _schedule(forge: Connection, loop: Loop) -> Setting:
    file = PurePosixPath(loop.workflow_path).name
    if (workflow := _get(forge, f"actions/workflows/{file}")) is None:
        message = f"GitHub does not show {file} to this token"
        return Setting(
            "schedule", "unknown", message, "nothing runs until it is merged into the default branch"
        )
    if workflow["state"] == "active":
        return Setting("schedule", "ok", "the workflow is active")
    state = workflow["state"].replace("_", ": ", 1)
    return Setting("schedule", "problem", f"the workflow is {state}", f"run `gh workflow enable {file}`")


def _rules(forge: Connection, name: str, branch: str) -> Setting:
    if (rules := _get(forge, f"rules/branches/{quote(branch)}", per_page=100)) is None:
        return _unknown(name, f"the rules for {branch}")
    if blocking := sorted({rule["type"] for rule in rules} & _BLOCKING_RULES):
        help = "exclude the branch from the ruleset, or publish with a token that may bypass it"
        return Setting(name, "problem", f"rules block pushes to {branch}: {', '.join(blocking)}", help)
    return Setting(name, "ok", f"no rule blocks {branch}")
