"""One GraphQL request for what would take five by REST for each pull request, so that waiting stays cheap."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from setpoint.forge.checks import state_of, without_jobs
from setpoint.forge.connection import Connection
from setpoint.forge.values import ForgeError, Pull
from setpoint.model.checks import Check

_AT_ONCE = 25
_QUERY = """
query($ids: [ID!]!, $checks: Boolean!) { nodes(ids: $ids) { ... on PullRequest {
  number headRefOid mergeStateStatus reviewDecision
  comments(last: 100) { totalCount nodes { fullDatabaseId body } }
  reviews(last: 50) { totalCount nodes {
    fullDatabaseId body state comments(last: 100) { totalCount nodes { fullDatabaseId body } }
  } }
  commits(last: 1) @include(if: $checks) { nodes { commit {
    statusCheckRollup { contexts(last: 100) { totalCount nodes {
      ... on CheckRun { databaseId name status conclusion url }
      ... on StatusContext { context state targetUrl }
    } } }
    checkSuites(last: 100) { totalCount nodes {
      status conclusion checkRuns(last: 1) { totalCount } workflowRun { event url workflow { name } }
    } }
  } } }
} } }
"""


class Said(NamedTuple):
    id: str
    body: str
    asks_for_changes: bool


class Glance(NamedTuple):
    said: list[Said]
    checks: list[Check]
    """Without what an agent would be told of them."""
    is_behind_a_strict_rule: bool
    is_approved: bool


class _CutShortError(Exception):
    pass


def glance(forge: Connection, pulls: Sequence[Pull], *, checks: bool) -> dict[int, Glance]:
    """A pull request that it cannot show whole is left out, and must be read by REST."""
    found = {}
    for start in range(0, len(pulls), _AT_ONCE):
        some = pulls[start : start + _AT_ONCE]
        with suppress(ForgeError):
            ids = [pull.node_id for pull in some]
            nodes = forge.graphql("read the pull requests", _QUERY, ids=ids, checks=checks)["nodes"]
            for pull, node in zip(some, nodes, strict=True):
                with suppress(_CutShortError):
                    if node and node["headRefOid"] == pull.head:
                        found[pull.number] = _glance(node)
    return found


def _glance(node: dict[str, Any]) -> Glance:
    reviews = [review for review in _all(node["reviews"]) if review["state"] != "PENDING"]
    on_lines = [comment for review in reviews for comment in _all(review["comments"])]
    said = [
        Said(each["fullDatabaseId"], each["body"], each.get("state") == "CHANGES_REQUESTED")
        for each in (*_all(node["comments"]), *reviews, *on_lines)
    ]
    heads = node["commits"]["nodes"] if "commits" in node else []
    checks = [check for head in heads for check in _checks(head["commit"])]
    is_approved = node["reviewDecision"] == "APPROVED"
    return Glance(said, checks, node["mergeStateStatus"] == "BEHIND", is_approved)


def _checks(commit: dict[str, Any]) -> Iterator[Check]:
    for each in _all(commit["statusCheckRollup"]["contexts"]) if commit["statusCheckRollup"] else ():
        if "context" in each:
            yield Check(each["context"], state_of(each["state"]), each["targetUrl"] or "")
        else:
            yield Check(
                each["name"], state_of(each["conclusion"] or each["status"]), each["url"], each["databaseId"]
            )
    for suite in _all(commit["checkSuites"]):
        if (run := suite["workflowRun"]) and not suite["checkRuns"]["totalCount"]:
            word = suite["conclusion"] or suite["status"]
            yield from without_jobs(run["workflow"]["name"], word, run["event"], run["url"])


def _all(connection: dict[str, Any]) -> list[dict[str, Any]]:
    if connection["totalCount"] > len(connection["nodes"]):
        raise _CutShortError
    return list(connection["nodes"])
