"""Routes for pull requests."""

from tests.rig.github import views
from tests.rig.github.records import ACTIONS_BOT, Pull, Reaction
from tests.rig.github.rest import Refusal, found, invalid, route

READ, WRITE = "pull_requests:read", "pull_requests:write"


def _pull(call, number):
    item = call.site.numbered.get(int(number))
    return found(item if isinstance(item, Pull) else None)


@route("GET", "/pulls", READ)
def list_pulls(call):
    pulls = call.site.pulls
    owner, colon, branch = call.query.get("head", "").partition(":")
    if colon:  # GitHub ignores a head without its owner
        pulls = [
            p for p in pulls if p.head_ref == branch and (p.head_repository or "").startswith(f"{owner}/")
        ]
    pulls = [pull for pull in pulls if call.query.get("base", pull.base_ref) == pull.base_ref]
    return [views.listed_pull(call.site, pull) for pull in call.listed(pulls)]


@route("POST", "/pulls", WRITE, status=201)
def create_pull(call):
    site, body = call.site, call.body
    if call.token.login == ACTIONS_BOT and not site.may_create_pulls:
        raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
    head, base = body["head"].removeprefix(f"{site.owner}:"), body["base"]
    branches = site.branches()
    for name, branch in (("head", head), ("base", base)):
        if branch not in branches:
            raise Refusal(
                422, "Validation Failed", {"resource": "PullRequest", "field": name, "code": "invalid"}
            )
    wanted = ("open", site.repository, head, base)
    if any((p.state, p.head_repository, p.head_ref, p.base_ref) == wanted for p in site.pulls):
        raise invalid(f"A pull request already exists for {site.owner}:{head}.", resource="PullRequest")
    if site.storage.is_ancestor(branches[head], branches[base]):
        raise invalid(f"No commits between {base} and {head}", resource="PullRequest")
    if not body.get("title"):
        raise invalid("title cannot be blank")
    details = {"title": body["title"], "body": body.get("body"), "draft": body.get("draft", False)}
    return views.whole_pull(site, site.open_pull(head, base=base, user=call.token.login, **details))


@route("GET", "/pulls/{pull_number}", f"{READ}|contents:read")
def get_pull(call, number):
    return views.whole_pull(call.site, _pull(call, number))


@route("PATCH", "/pulls/{pull_number}", WRITE)
def edit_pull(call, number):
    pull = _pull(call, number)
    call.site.edit(pull, call.body, by=call.token.login)
    return views.whole_pull(call.site, pull)


@route("GET", "/pulls/{pull_number}/files", READ)
def list_files(call, number):
    pull = _pull(call, number)
    return call.page(list(call.site.storage.changes(pull.base_sha, pull.head_sha))[:3000])


@route("GET", "/pulls/{pull_number}/reviews", READ)
def list_reviews(call, number):
    pull = _pull(call, number)
    return [views.review(call.site, pull, review) for review in call.page(pull.reviews)]


@route("GET", "/pulls/{pull_number}/comments", READ)
def list_review_comments(call, number):
    pull = _pull(call, number)
    return [views.review_comment(call.site, pull, comment) for comment in call.page(pull.review_comments)]


@route("POST", "/pulls/{pull_number}/comments/{comment_id}/replies", WRITE, status=201)
def reply_in_thread(call, number, comment_id):
    pull = _pull(call, number)
    first = found(next((each for each in pull.review_comments if each.id == int(comment_id)), None))
    if first.in_reply_to:
        raise invalid("in_reply_to must be the first comment of a thread")
    reply = call.site.review_comment(pull.number, call.token.login, call.body["body"], reply_to=first)
    return views.review_comment(call.site, pull, reply)


@route("POST", "/pulls/comments/{comment_id}/reactions", WRITE, status=201)
def react_on_a_line(call, comment_id):
    comments = (each for pull in call.site.pulls for each in pull.review_comments)
    comment = found(next((each for each in comments if each.id == int(comment_id)), None))
    comment.reactions.append(Reaction(call.token.login, call.body["content"]))
    return views.reaction(call.site, comment.reactions[-1])


@route("GET", "/pulls/{pull_number}/requested_reviewers", READ)
def list_requested_reviewers(call, number):
    pull = _pull(call, number)
    return {
        "users": [views.user(call.site, login) for login in pull.reviewers],
        "teams": [{"slug": slug, "name": slug} for slug in pull.team_reviewers],
    }


@route("POST", "/pulls/{pull_number}/requested_reviewers", WRITE, status=201)
def request_reviewers(call, number):
    site, pull = call.site, _pull(call, number)
    people = call.body.get("reviewers", [])
    if pull.user in people:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if any(site.user(login).association == "NONE" for login in people):
        raise Refusal(422, "Reviews may only be requested from collaborators.")
    pull.reviewers = list(dict.fromkeys(pull.reviewers + people))
    pull.team_reviewers = list(dict.fromkeys(pull.team_reviewers + call.body.get("team_reviewers", [])))
    return views.listed_pull(site, pull)
