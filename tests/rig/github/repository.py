"""Routes for the repository itself: people, commit statuses, workflows and settings."""

from ruamel.yaml import YAML

from tests.rig.github import checks, organization, views
from tests.rig.github.records import Dispatch, Status, now
from tests.rig.github.rest import Refusal, at_most, found, route


def _stamps():
    return dict.fromkeys(["created_at", "updated_at"], views.time(now()))


@route("GET", "/user", under="")
def get_user(call):
    if call.site.user(call.token.login).bot:
        raise Refusal(403, "Resource not accessible by integration")
    return views.user(call.site, call.token.login) | _stamps()


@route("GET", "/users/{username}", under="")
def get_account(call, login):
    return views.user(call.site, login) | _stamps()


@route("GET", "")
def get_repository(call):
    site = call.site
    parent = {"parent": views.repository(site, site.parent)} if site.parent else {}
    user = site.user(call.token.login)
    writes = user.permission in ("admin", "maintain", "write") and user.login not in site.read_only
    rights = {"admin": writes and user.permission == "admin", "push": writes, "pull": not user.bot}
    if call.token.scopes is not None:
        call.headers["X-OAuth-Scopes"] = call.token.scopes
    return (
        views.repository(site, site.repository)
        | parent
        | {"permissions": rights, "allow_auto_merge": site.allows_auto_merge}
    )


@route("GET", "/contents/{path}", "contents:read")
def get_content_of_the_parent(call, path):
    """Only whether it is there: the listing is empty. The repository's own files are served raw."""
    if "raw" in call.request.accept:
        return organization.raw_file(call, path)
    files = found(call.site.parent_files)
    return [] if path in ("", *files) else found(None)


@route("GET", "/collaborators/{username}/permission")
def get_permission(call, login):
    role = call.site.user(login).permission
    return {
        "permission": {"maintain": "write", "triage": "read"}.get(role, role),
        "role_name": role,
        "user": views.user(call.site, login) | {"role_name": role},
    }


@route("POST", "/statuses/{sha}", "statuses:write", status=201)
def create_status(call, sha):
    if call.site.storage.resolve(sha) != sha:
        raise Refusal(422, f"No commit found for SHA: {sha}")
    at_most(140, "description", call.body.get("description"))
    call.site.statuses.append(Status(sha, call.token.login, **call.body))
    return views.status(call.site, call.site.statuses[-1])


@route("GET", "/commits/{ref}/statuses", "statuses:read")
def list_statuses(call, ref):
    sha = found(call.site.storage.resolve(ref))
    newest_first = [status for status in reversed(call.site.statuses) if status.sha == sha]
    return [views.status(call.site, status) for status in call.page(newest_first)]


@route("GET", "/statuses/{sha}", "statuses:read", described_as="/commits/{ref}/statuses")
def list_statuses_at_the_older_address(call, sha):
    return list_statuses(call, sha)


@route("GET", "/commits/{ref}/status", "statuses:read")
def get_combined_status(call, ref):
    latest = checks.statuses(call.site, sha := found(call.site.storage.resolve(ref)))
    states = {status.state for status in latest}
    shown = [views.status(call.site, status) for status in call.page(latest)]
    return {
        "state": "failure"
        if states & {"failure", "error"}
        else "success"
        if states == {"success"}
        else "pending",
        "statuses": [{key: value for key, value in each.items() if key != "creator"} for each in shown],
        "sha": sha,
        "total_count": len(latest),
    }


@route("GET", "/commits/{ref}", "contents:read")
def get_commit(call, ref):
    site = call.site
    if not (sha := site.storage.resolve(ref)):
        raise Refusal(422, f"No commit found for SHA: {ref}")
    return {
        "sha": sha,
        "url": f"{site.api_url}/repos/{site.repository}/commits/{sha}",
        "commit": {"message": site.storage.git("log", "-1", "--format=%B", sha)},
    }


def _workflow(site, name, ref):
    return YAML(typ="safe").load(found(site.file(ref, f".github/workflows/{name}")))


@route("GET", "/actions/workflows/{workflow_id}", "actions:read")
def get_workflow(call, name):
    site = call.site
    return _stamps() | {
        "name": _workflow(site, name, site.default_branch).get("name", name),
        "path": f".github/workflows/{name}",
        "state": site.workflow_states.get(name, "active"),
        "url": site.api_url + call.request.path,
    }


@route("POST", "/actions/workflows/{workflow_id}/dispatches", "actions:write", status=204)
def dispatch(call, name):
    site, ref, inputs = call.site, call.body["ref"], call.body.get("inputs", {})
    if not site.storage.resolve(ref):
        raise Refusal(422, f"No ref found for: {ref}")
    triggers = _workflow(site, name, ref)["on"]
    if "workflow_dispatch" not in triggers:
        raise Refusal(422, "Workflow does not have 'workflow_dispatch' trigger")
    if site.workflow_states.get(name, "active") != "active":
        raise Refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
    trigger = triggers["workflow_dispatch"] if isinstance(triggers, dict) else None
    if unknown := inputs.keys() - (trigger or {}).get("inputs", {}).keys():
        raise Refusal(422, f"Unexpected inputs provided: {sorted(unknown)}")
    site.dispatches.append(Dispatch(name, call.token.login, ref, inputs))
    if not call.body.get("return_run_details"):
        return None
    call.status, run = 200, f"{site.repository}/actions/runs/{site.dispatches[-1].id}"
    links = {"run_url": f"{site.api_url}/repos/{run}", "html_url": f"{site.url}/{run}"}
    return {"workflow_run_id": site.dispatches[-1].id, **links}


@route("GET", "/actions/permissions/workflow", "administration:read")
def get_workflow_permissions(call):
    return {
        "default_workflow_permissions": "read",
        "can_approve_pull_request_reviews": call.site.may_create_pulls,
    }


def _secrets(call, names):
    return {
        "total_count": len(names),
        "secrets": [{"name": name, **_stamps()} for name in call.page(list(names))],
    }


def _variables(call, values):
    listed = [{"name": name, "value": value, **_stamps()} for name, value in values.items()]
    return {"total_count": len(listed), "variables": call.page(listed)}


@route("GET", "/actions/secrets", "secrets:read")
def list_secrets(call):
    return _secrets(call, call.site.secrets)


@route("GET", "/actions/organization-secrets", "secrets:read")
def list_organization_secrets(call):
    return _secrets(call, call.site.organization_secrets)


@route("GET", "/environments/{environment_name}/secrets", "environments:read")
def list_environment_secrets(call, name):
    return _secrets(call, found(call.site.environment_secrets.get(name)))


@route("GET", "/actions/variables", "variables:read")
def list_variables(call):
    return _variables(call, call.site.variables)


@route("GET", "/actions/organization-variables", "variables:read")
def list_organization_variables(call):
    return _variables(call, call.site.organization_variables)


@route("GET", "/environments/{environment_name}/variables", "environments:read")
def list_environment_variables(call, name):
    found(call.site.environment_secrets.get(name))
    return _variables(call, call.site.environment_variables.get(name, {}))


@route("GET", "/rules/branches/{branch}")
def list_rules(call, branch):
    source = {"ruleset_source_type": "Repository", "ruleset_source": call.site.repository, "ruleset_id": 1}
    rules = call.page(list(call.site.rules_for(branch).items()))
    return [{"type": kind, **source, **({"parameters": given} if given else {})} for kind, given in rules]


@route("GET", "/branches/{branch}", "contents:read")
def get_branch(call, branch):
    site = call.site
    contexts = site.classic_checks if branch == site.default_branch else []
    required = {"enforcement_level": "everyone" if contexts else "off", "contexts": contexts, "checks": []}
    return {
        "name": branch,
        "commit": {"sha": found(site.branches().get(branch))},
        "protected": bool(contexts),
        "protection": {"enabled": bool(contexts), "required_status_checks": required},
    }
