"""The rules that would keep a loop's commits from being pushed or merged, and what needs an App's token."""

from collections.abc import Iterator
from typing import Any

from setpoint.forge.client import NO_REPLY
from setpoint.forge.connection import Connection
from setpoint.forge.rules import Rules, required_checks, rules_for
from setpoint.forge.signing import UNSIGNABLE
from setpoint.forge.values import ACTIONS_BOT, Setting
from setpoint.model.loop import Loop
from setpoint.text import commit_message
from setpoint.text.words import some

# Rules that stop a token which cannot bypass them from pushing plain commits.
_BLOCKING = {
    "creation", "update", "pull_request", "required_signatures", "required_status_checks",
    "required_deployments", "merge_queue", "workflows", "code_scanning",
}  # fmt: skip
_EXCLUDE = "exclude the branch from the ruleset, or publish with a token that may bypass it"
_USE_AN_APP = "set `github.token` to an App's"


def rule_settings(forge: Connection, loop: Loop, repository: dict[str, Any]) -> Iterator[Setting]:
    branch, ledger, base = (
        loop.branch_prefix + "example-1234567",
        loop.github.ledger_branch,
        repository["default_branch"],
    )
    signed_off_by = f"{ACTIONS_BOT} <{ACTIONS_BOT}@{NO_REPLY}>" * loop.flow.sign_off
    title = commit_message.title(loop, "Fix 2 findings in 2 files")
    message = commit_message.message(title, "What was changed.", signed_off_by)
    own, of_the_base = rules_for(forge, branch), rules_for(forge, base)
    yield _pushes("branch-rules", loop, own, branch, message, loop.flow.sign)
    yield _pushes(
        "ledger-rules",
        loop,
        rules_for(forge, ledger),
        ledger,
        f"Add to {loop.name}.jsonl\n\n[skip ci]\n",
        False,
    )
    if own and (lost := [what for rule, what in _LIMITING.items() if rule in own.kinds]):
        yield Setting("branch-rules", "warning", f"rules keep the loop from {' and '.join(lost)}", _EXCLUDE)
    if of_the_base is None:
        yield Setting.unknown("merge-rules", f"the rules for {base}")
        return
    required = required_checks(forge, base, of_the_base)
    found = [
        *_merges(loop, of_the_base, base, message, required),
        *_auto_merge(loop, of_the_base, repository, required),
    ]
    yield from found or [Setting("merge-rules", "ok", f"no ruleset keeps its pull requests out of {base}")]
    yield from _needs_an_app(loop, of_the_base, required)


_LIMITING = {
    "non_fast_forward": "redoing or rebasing its branches",
    "deletion": "deleting those that have ended",
}


def _pushes(name: str, loop: Loop, rules: Rules | None, branch: str, message: str, signs: bool) -> Setting:
    if rules is None:
        return Setting.unknown(name, f"the rules for {branch}")
    blocking = sorted((rules.kinds & _BLOCKING) - ({"required_signatures"} if signs else set()))
    help = (
        "set `flow.sign: true`" if (name, blocking) == ("branch-rules", ["required_signatures"]) else _EXCLUDE
    )
    if broken := rules.broken_pattern("branch_name_pattern", branch):
        key = "flow.branch_prefix" if name == "branch-rules" else "github.ledger_branch"
        blocking, help = [*blocking, f"a branch's name {broken}"], f"change `{key}`, or {_EXCLUDE}"
    if blocking := [*blocking, *_broken_patterns(loop, rules, message)]:
        return Setting(name, "problem", f"rules block pushes to {branch}: {', '.join(blocking)}", help)
    return Setting(name, "ok", f"no rule blocks {branch}")


def _broken_patterns(loop: Loop, rules: Rules, message: str) -> Iterator[str]:
    if broken := rules.broken_pattern("commit_message_pattern", message):
        yield f"a commit's message {broken}"
    email = f"{'the-token' if loop.github.token else ACTIONS_BOT}@{NO_REPLY}"
    for rule, whose in (("commit_author_email_pattern", "author"), ("committer_email_pattern", "committer")):
        if broken := rules.broken_pattern(rule, email):
            yield f"the {whose}'s address {broken}"


def _merges(loop: Loop, rules: Rules, base: str, message: str, required: set[str]) -> Iterator[Setting]:
    name = "merge-rules"
    if rules.of("required_signatures") and not loop.flow.sign:
        yield Setting(name, "problem", f"{base} takes only signed commits", "set `flow.sign: true`")
    for broken in _broken_patterns(loop, rules, message):
        help = "set `flow.title_prefix` or `flow.sign_off` to fit, or exempt the loop's account"
        yield Setting(name, "problem", f"on {base}, {broken}, and the loop's does not fit", help)
    if (dampener := f"{loop.status_name}/dampener") in required and loop.dampener == "off":
        yield Setting(
            name, "problem", f"{base} requires {dampener}, which never runs", "set `dampener: blocking`"
        )
    if loop.status_name in required:
        what = f"{base} requires {loop.status_name}, which only the loop's own pull requests get"
        yield Setting(name, "warning", what, f"to hold everyone to the goal, require {dampener}")
    for rule in rules.of("pull_request"):
        if rule.get("required_review_thread_resolution"):
            what = f"{base} needs each thread resolved; the loop answers threads, and resolves none"
            yield Setting(name, "warning", what, "resolve a thread when its answer satisfies you")
        if rule.get("required_approving_review_count") and loop.github.token and loop.github.token.secret:
            what = f"{base} needs an approval, which the owner of the loop's token cannot give"
            yield Setting(name, "warning", what, f"ask someone else for it, or {_USE_AN_APP}")


def _auto_merge(
    loop: Loop, rules: Rules, repository: dict[str, Any], required: set[str]
) -> Iterator[Setting]:
    if not (wanted := loop.flow.auto_merge):
        return
    name, base, method = "auto-merge", repository["default_branch"], wanted.method
    if repository.get("allow_auto_merge") is None:
        yield Setting.unknown(name, "whether auto-merge is allowed")
    elif not repository["allow_auto_merge"]:
        yield Setting(
            name, "problem", "auto-merge is not allowed", 'switch on Settings > General > "Allow auto-merge"'
        )
    if all(check.startswith("setpoint/") for check in required):
        what = f"{base} requires no check of the repository's own, so auto-merge is never enabled"
        yield Setting(name, "problem", what, "require your tests in a ruleset")
    is_refused = (
        repository.get("allow_merge_commit" if method == "merge" else f"allow_{method}_merge") is False
    )
    is_refused |= any(
        method not in rule.get("allowed_merge_methods", [method]) for rule in rules.of("pull_request")
    )
    if is_refused or (method == "merge" and rules.of("required_linear_history")):
        yield Setting(
            name, "problem", f"{base} does not take the method {method}", "change `flow.auto_merge.method`"
        )


def _needs_an_app(loop: Loop, rules: Rules, required: set[str]) -> Iterator[Setting]:
    flow, token = loop.flow, loop.github.token
    if token and token.secret and flow.sign:
        yield Setting("token", "problem", *UNSIGNABLE)
    waiting = sorted(required - {loop.status_name})
    limits = {
        f"the required {some(waiting)} waits for a person's approval after each push": waiting,
        "`flow.fix_ci` sees no red check until a person approves the runs": flow.fix_ci,
        "`flow.auto_merge` waits for that approval too, and its merges start no workflow": flow.auto_merge,
        "`flow.auto_merge` cannot use the merge queue": flow.auto_merge and rules.of("merge_queue"),
    }
    for limit in (limit for limit, applies in limits.items() if applies and not token):
        yield Setting("token", "warning", f"with GITHUB_TOKEN, {limit}", _USE_AN_APP)
