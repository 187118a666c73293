"""Routes for issues, and for what pull requests share with them: comments, reactions and labels."""

import re
from datetime import datetime

from tests.rig.github import views
from tests.rig.github.records import Comment, Event, Label, Pull, Reaction, now
from tests.rig.github.rest import Refusal, at_most, found, invalid, route

READ, WRITE = "issues:read|pull_requests:read", "issues:write|pull_requests:write"


def _scope(item):
    return "pull_requests" if isinstance(item, Pull) else "issues"


def _item(call, number, level="read"):
    """The issue or pull request. Each needs its own right, though these routes serve both."""
    item = found(call.site.numbered.get(int(number)))
    call.require(f"{_scope(item)}:{level}")
    if not isinstance(item, Pull):
        _require_issues(call)
    return item


def _require_issues(call):
    if not call.site.has_issues:
        raise Refusal(410, "Issues has been disabled in this repository.")


def _comment(call, comment_id, level="read"):
    pairs = ((item, each) for item in call.site.numbered.values() for each in item.comments)
    item, comment = found(next((pair for pair in pairs if pair[1].id == int(comment_id)), None))
    return _item(call, item.number, level), comment


def _since(call, records):
    if "since" not in call.query:
        return records
    since = datetime.fromisoformat(call.query["since"])
    return [record for record in records if (record.updated_at or record.created_at) >= since]


def _text(call):
    if not call.body["body"].strip():
        raise invalid("Body cannot be blank", field="body")
    return call.body["body"]


def _label(call, item, names):
    for name in names:
        at_most(50, "name", name)
    for name in names:
        known = call.site.labels.setdefault(name.lower(), Label(name))
        if known.name not in item.labels:
            item.labels.append(known.name)
            item.events.append(Event(call.token.login, "labeled", known.name))


@route("GET", "/issues", READ)
def list_issues(call):
    labels = set(filter(None, call.query.get("labels", "").lower().split(",")))
    items = [
        item
        for item in (call.site.numbered.values() if call.site.has_issues else call.site.pulls)
        if call.token.allows(f"{_scope(item)}:read")
        and call.query.get("creator", item.user) == item.user
        and labels <= set(map(str.lower, item.labels))
    ]
    return [views.issue(call.site, item) for item in call.listed(_since(call, items))]


@route("POST", "/issues", "issues:write", status=201)
def create_issue(call):
    _require_issues(call)
    issue = call.site.open_issue(call.body["title"], call.body.get("body"), user=call.token.login)
    _label(call, issue, call.body.get("labels", []))
    return views.issue(call.site, issue)


@route("GET", "/issues/{issue_number}", READ)
def get_issue(call, number):
    return views.issue(call.site, _item(call, number))


@route("PATCH", "/issues/{issue_number}", WRITE)
def edit_issue(call, number):
    item = _item(call, number, "write")
    call.site.edit(item, call.body, by=call.token.login)
    if "labels" in call.body:
        item.labels = []
        _label(call, item, call.body["labels"])
    return views.issue(call.site, item)


@route("GET", "/issues/{issue_number}/events", READ)
def list_events(call, number):
    return [views.event(call.site, event) for event in call.page(_item(call, number).events)]


@route("GET", "/issues/{issue_number}/comments", READ)
def list_comments(call, number):
    item = _item(call, number)
    return [views.comment(call.site, item, comment) for comment in call.page(_since(call, item.comments))]


@route("POST", "/issues/{issue_number}/comments", WRITE, status=201)
def create_comment(call, number):
    item = _item(call, number, "write")
    item.comments.append(Comment(call.token.login, _text(call)))
    return views.comment(call.site, item, item.comments[-1])


@route("GET", "/issues/comments", READ)
def list_all_comments(call):
    readable = [item for item in call.site.numbered.values() if call.token.allows(f"{_scope(item)}:read")]
    pairs = [(item, comment) for item in readable for comment in _since(call, item.comments)]
    newest_first = "sort" in call.query and call.query.get("direction") == "desc"
    pairs.sort(key=lambda pair: pair[1].id, reverse=newest_first)
    return [views.comment(call.site, *pair) for pair in call.page(pairs)]


@route("GET", "/issues/comments/{comment_id}", READ)
def get_comment(call, comment_id):
    return views.comment(call.site, *_comment(call, comment_id))


@route("PATCH", "/issues/comments/{comment_id}", WRITE)
def edit_comment(call, comment_id):
    item, comment = _comment(call, comment_id, "write")
    comment.body, comment.updated_at = _text(call), now()
    return views.comment(call.site, item, comment)


@route("GET", "/issues/comments/{comment_id}/reactions", READ)
def list_reactions(call, comment_id):
    _, comment = _comment(call, comment_id)
    return [views.reaction(call.site, reaction) for reaction in call.page(comment.reactions)]


@route("POST", "/issues/comments/{comment_id}/reactions", WRITE)
def react(call, comment_id):
    _, comment = _comment(call, comment_id, "write")
    wanted = (call.token.login, call.body["content"])
    reaction = next((each for each in comment.reactions if (each.user, each.content) == wanted), None)
    if not reaction:
        comment.reactions.append(reaction := Reaction(*wanted))
        call.status = 201
    return views.reaction(call.site, reaction)


@route("POST", "/issues/{issue_number}/labels", WRITE)
def add_labels(call, number):
    item = _item(call, number, "write")
    _label(call, item, call.body["labels"])
    return [views.label(call.site, name) for name in item.labels]


@route("GET", "/labels/{name}", READ)
def get_label(call, name):
    return views.label(call.site, found(call.site.labels.get(name.lower())).name)


@route("POST", "/labels", WRITE, status=201)
def create_label(call):
    label = Label(**call.body)
    at_most(50, "name", label.name)
    at_most(100, "description", label.description)
    if not re.fullmatch("[0-9a-fA-F]{6}", label.color):
        raise Refusal(422, "Validation Failed", {"resource": "Label", "code": "invalid", "field": "color"})
    if label.name.lower() in call.site.labels:
        raise Refusal(
            422, "Validation Failed", {"resource": "Label", "code": "already_exists", "field": "name"}
        )
    call.site.labels[label.name.lower()] = label
    return views.label(call.site, label.name)
