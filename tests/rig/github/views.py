"""Records as the REST API shows them. openapi.py adds blanks for the fields that are not modelled."""

from datetime import UTC
from urllib.parse import quote

from tests.rig.github.records import Label, Pull


def time(moment):
    return moment and moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _api(site, path=""):
    return f"{site.api_url}/repos/{site.repository}{path}"


def _page(site, item):
    return f"{site.url}/{site.repository}/{'pull' if isinstance(item, Pull) else 'issues'}/{item.number}"


def _authored(site, record):
    return {
        "id": record.id,
        "node_id": f"N{record.id}",
        "user": user(site, record.user),
        "author_association": site.user(record.user).association,
        "body": record.body,
    }


def _dated(record):
    updated = getattr(record, "updated_at", None) or record.created_at
    return {"created_at": time(record.created_at), "updated_at": time(updated)}


def user(site, login):
    if login is None:
        return None
    known = site.user(login)
    return {
        "login": login,
        "id": known.id,
        "type": "Bot" if known.bot else "User",
        "url": f"{site.api_url}/users/{quote(login)}",
        "html_url": f"{site.url}/{quote(login)}",
    }


def repository(site, name):
    owner, short_name = name.split("/")
    return {
        "id": site.user(owner).id,
        "name": short_name,
        "full_name": name,
        "owner": user(site, owner),
        "url": f"{site.api_url}/repos/{name}",
        "html_url": f"{site.url}/{name}",
        "clone_url": f"{site.url}/{name}.git",
        "default_branch": site.default_branch,
        "private": site.private,
        "fork": name != site.repository or bool(site.parent),
        "has_issues": site.has_issues,
        "archived": site.archived,
        "topics": site.topics,
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], time(site.user(owner).created_at)),
    }


def label(site, name):
    known = site.labels.setdefault(name.lower(), Label(name))
    return {
        "id": known.id,
        "url": _api(site, f"/labels/{quote(known.name)}"),
        "name": known.name,
        "color": known.color,
        "description": known.description,
    }


def _conversation(site, item):
    return {
        **_authored(site, item),
        **_dated(item),
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": item.state,
        "labels": [label(site, name) for name in item.labels],
        "closed_at": time(item.closed_at),
        "html_url": _page(site, item),
        "comments_url": _api(site, f"/issues/{item.number}/comments"),
    }


def issue(site, item):
    shown = _conversation(site, item) | {
        "url": _api(site, f"/issues/{item.number}"),
        "repository_url": _api(site),
        "comments": len(item.comments),
        "closed_by": user(site, item.closed_by),
        "state_reason": item.state_reason,
    }
    if isinstance(item, Pull):
        links = {"url": _api(site, f"/pulls/{item.number}"), "html_url": _page(site, item)}
        shown["pull_request"] = links | {"merged_at": time(item.merged_at)}
    return shown


def _side(site, name, ref, sha):
    owner = name.split("/")[0] if name else "ghost"
    repo = name and repository(site, name)
    return {"label": f"{owner}:{ref}", "ref": ref, "sha": sha, "user": user(site, owner), "repo": repo}


def listed_pull(site, pull):
    return _conversation(site, pull) | {
        "url": _api(site, f"/pulls/{pull.number}"),
        "issue_url": _api(site, f"/issues/{pull.number}"),
        "head": _side(site, pull.head_repository, pull.head_ref, pull.head_sha),
        "base": _side(site, site.repository, pull.base_ref, pull.base_sha),
        "draft": pull.draft,
        "merged_at": time(pull.merged_at),
        "merge_commit_sha": pull.merge_sha,
        "auto_merge": pull.auto_merge
        and {"enabled_by": user(site, pull.auto_merge[0]), "merge_method": pull.auto_merge[1]},
        "requested_reviewers": [user(site, login) for login in pull.reviewers],
    }


def is_held_behind(site, pull):
    return site.classic_strict and not site.storage.is_ancestor(pull.base_sha, pull.head_sha)


def whole_pull(site, pull):
    changes = list(site.storage.changes(pull.base_sha, pull.head_sha))
    mergeable = bool(site.test_merge(pull)) if pull.state == "open" and pull.mergeable_known else None
    return listed_pull(site, pull) | {
        "merged": bool(pull.merged_at),
        "merged_by": user(site, pull.closed_by if pull.merged_at else None),
        "mergeable": mergeable,
        "mergeable_state": "behind"
        if mergeable and is_held_behind(site, pull)
        else {True: "clean", False: "dirty", None: "unknown"}[mergeable],
        "comments": len(pull.comments),
        "review_comments": len(pull.review_comments),
        "commits": int(site.storage.git("rev-list", "--count", f"{pull.base_sha}..{pull.head_sha}")),
        "changed_files": len(changes),
        "additions": sum(change["additions"] for change in changes),
        "deletions": sum(change["deletions"] for change in changes),
    }


def comment(site, item, record):
    return {
        **_authored(site, record),
        **_dated(record),
        "url": _api(site, f"/issues/comments/{record.id}"),
        "html_url": f"{_page(site, item)}#issuecomment-{record.id}",
        "issue_url": _api(site, f"/issues/{item.number}"),
    }


def review(site, pull, record):
    return _authored(site, record) | {
        "state": record.state,
        "commit_id": record.commit_id,
        "submitted_at": time(record.created_at),
        "html_url": f"{_page(site, pull)}#pullrequestreview-{record.id}",
        "pull_request_url": _api(site, f"/pulls/{pull.number}"),
    }


def review_comment(site, pull, record):
    return {
        **_authored(site, record),
        **_dated(record),
        **({"line": record.line, "original_line": record.line} if record.line else {}),
        "url": _api(site, f"/pulls/comments/{record.id}"),
        "html_url": f"{_page(site, pull)}#discussion_r{record.id}",
        "pull_request_url": _api(site, f"/pulls/{pull.number}"),
        "pull_request_review_id": record.review_id,
        **({"in_reply_to_id": record.in_reply_to} if record.in_reply_to else {}),
        "path": record.path,
        "commit_id": record.commit_id,
        "original_commit_id": record.commit_id,
    }


def reaction(site, record):
    who = user(site, record.user)
    return {"id": record.id, "user": who, "content": record.content, "created_at": time(record.created_at)}


def event(site, record):
    return {
        "id": record.id,
        "url": _api(site, f"/issues/events/{record.id}"),
        "actor": user(site, record.user),
        "event": record.event,
        **({"label": {"name": record.label}} if record.label else {}),
        "created_at": time(record.created_at),
    }


def status(site, record):
    return _dated(record) | {
        "id": record.id,
        "url": _api(site, f"/statuses/{record.sha}"),
        "creator": user(site, record.user),
        **{name: getattr(record, name) for name in ("state", "context", "description", "target_url")},
    }
