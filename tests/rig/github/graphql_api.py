"""GraphQL, validated and executed against GitHub's own schema. A field that is not modelled is an error."""

import json
from functools import cache

from tests.rig import tools
from tests.rig.github import checks, views
from tests.rig.github.rest import Refusal

SOURCE = tools.TOOLS / "npm/graphql-schema/node_modules/@octokit/graphql-schema/schema.json"


class Refused(Exception):
    """GitHub answers 200, with this among the errors."""


@cache
def _schema():
    import graphql

    introspection = json.loads(SOURCE.read_bytes())
    return graphql.build_client_schema(introspection.get("data", introspection), assume_valid=True)


def answer(site, request):
    import graphql

    if not (token := site.tokens.get(request.token)):
        raise Refusal(401, "Bad credentials")

    def resolve(source, info, **arguments):
        value = source[info.field_name]
        return value(**arguments) if callable(value) else value

    result = graphql.graphql_sync(
        _schema(), request.body["query"], _root(site, token), variable_values=request.body["variables"],
        field_resolver=resolve,
    )  # fmt: skip
    for error in result.errors or ():
        assert isinstance(error.original_error, Refused), f"GitHub would not take this query: {error!r}"
    return 200, {}, result.formatted


def _root(site, token):
    def require(*rights):
        if not all(map(token.allows, rights)):
            raise Refused("Resource not accessible by integration")

    def pull(id):
        require("pull_requests:read")
        return next(each for each in site.pulls if f"N{each.id}" == id)

    def enable(input):
        require("contents:write", "pull_requests:write")
        found = pull(input["pullRequestId"])
        if not site.allows_auto_merge:
            raise Refused("Auto merge is not allowed for this repository")
        if input.get("expectedHeadOid", found.head_sha) != found.head_sha:
            raise Refused("Head branch was modified. Review and try the merge again.")
        if not checks.is_outstanding(site, found):
            raise Refused("Pull request is in clean status")
        found.auto_merge = (token.login, input["mergeMethod"].lower())
        return {"clientMutationId": None}

    def disable(input):
        require("contents:write", "pull_requests:write")
        pull(input["pullRequestId"]).auto_merge = None
        return {"clientMutationId": None}

    return {
        "nodes": lambda ids: [_pull(site, pull(id), require) for id in ids],
        "enablePullRequestAutoMerge": enable,
        "disablePullRequestAutoMerge": disable,
    }


def _connection(items):
    return lambda last, **_: {"totalCount": len(items), "nodes": items[-last:]}


def _said(record):
    return {"fullDatabaseId": str(record.id), "body": record.body}


def _progress(run):
    return {name: word and word.upper() for name, word in checks.progress(run).items()}


def _pull(site, pull, require):
    def commits(last):
        require("checks:read", "statuses:read", "actions:read")
        return {"nodes": [{"commit": _commit(site, pull.head_sha)}]}

    def review(record):
        on_lines = [_said(each) for each in pull.review_comments if each.review_id == record.id]
        return _said(record) | {"state": record.state, "comments": _connection(on_lines)}

    return {
        "__typename": "PullRequest",
        "number": pull.number,
        "headRefOid": pull.head_sha,
        "mergeStateStatus": "BEHIND" if views.is_held_behind(site, pull) else "UNKNOWN",
        "reviewDecision": "APPROVED" if any(each.state == "APPROVED" for each in pull.reviews) else None,
        "comments": _connection(list(map(_said, pull.comments))),
        "reviews": _connection(list(map(review, pull.reviews))),
        "commits": commits,
    }


def _commit(site, sha):
    runs = checks.check_runs(site, sha)
    contexts = [
        {"__typename": "CheckRun", "databaseId": run.id, "name": run.name, "url": checks.page_of(site, run)}
        | _progress(run)
        for run in runs
    ] + [
        {
            "__typename": "StatusContext",
            "context": s.context,
            "state": s.state.upper(),
            "targetUrl": s.target_url,
        }
        for s in checks.statuses(site, sha)
    ]
    suites = [
        _progress(run)
        | {
            "checkRuns": _connection([each for each in site.check_runs if each.suite == run.id]),
            "workflowRun": {
                "event": run.event,
                "url": checks.page_of(site, run),
                "workflow": {"name": run.name},
            },
        }
        for run in site.workflow_runs
        if run.sha == sha
    ]
    rollup = {"contexts": _connection(contexts)} if contexts else None
    return {"statusCheckRollup": rollup, "checkSuites": _connection(suites)}
