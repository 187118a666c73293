"""Routes for check runs, workflow runs and their logs, and what a branch's rules make of them."""

from tests.rig.github import views
from tests.rig.github.rest import found, route


def statuses(site, sha):
    """The latest of each context."""
    return list({status.context: status for status in site.statuses if status.sha == sha}.values())


def check_runs(site, sha):
    return list({run.name: run for run in site.check_runs if run.sha == sha}.values())


def progress(run):
    return {"status": "completed" if run.conclusion else "in_progress", "conclusion": run.conclusion}


def page_of(site, run):
    return f"{site.url}/{site.repository}/actions/runs/{run.id}"


def is_outstanding(site, pull):
    """Whether a required check or review keeps the pull request from merging."""
    rules = site.rules_for(pull.base_ref)
    listed = (rules.get("required_status_checks") or {}).get("required_status_checks", [])
    passed = {run.name for run in check_runs(site, pull.head_sha) if run.conclusion == "success"}
    passed |= {status.context for status in statuses(site, pull.head_sha) if status.state == "success"}
    approvals = (rules.get("pull_request") or {}).get("required_approving_review_count", 0)
    is_approved = sum(review.state == "APPROVED" for review in pull.reviews) >= approvals
    return not is_approved or not {*site.classic_checks, *(each["context"] for each in listed)} <= passed


def _check_run(call, id):
    return found(next((run for run in call.site.check_runs if run.id == int(id)), None))


@route("GET", "/commits/{ref}/check-runs", "checks:read")
def list_check_runs(call, ref):
    runs = check_runs(call.site, found(call.site.storage.resolve(ref)))
    shown = [
        progress(run)
        | {
            "id": run.id,
            "name": run.name,
            "head_sha": run.sha,
            "html_url": page_of(call.site, run),
            "check_suite": {"id": run.suite},
            "app": {
                "slug": "other-ci" if run.log is None else "github-actions",
                "owner": views.user(call.site, "o"),
            },
            "output": {"summary": run.summary, "annotations_count": len(run.annotations)},
        }
        for run in call.page(runs)
    ]
    return {"total_count": len(runs), "check_runs": shown}


@route("GET", "/check-runs/{check_run_id}/annotations", "checks:read")
def list_annotations(call, id):
    return [
        {"path": path, "start_line": line, "annotation_level": "failure", "message": message}
        for path, line, message in call.page(_check_run(call, id).annotations)
    ]


@route("GET", "/actions/runs", "actions:read")
def list_workflow_runs(call):
    runs = [run for run in call.site.workflow_runs if run.sha == call.query["head_sha"]]
    shown = [
        progress(run)
        | {
            "id": run.id,
            "check_suite_id": run.id,
            "name": run.name,
            "path": f".github/workflows/{run.name}.yml",
            "event": run.event,
            "html_url": page_of(call.site, run),
        }
        for run in call.page(runs[::-1])
    ]
    return {"total_count": len(runs), "workflow_runs": shown}


@route("GET", "/actions/jobs/{job_id}/logs", "actions:read", status=302)
def locate_log(call, id):
    found(_check_run(call, id).log)
    call.headers["Location"] = f"{call.site.url}/{call.site.repository}/logs/{id}"


def log(site, request):
    """What that address serves. It is another host's, so it must never be sent a token."""
    assert not request.token, "a token was sent to the host of the logs"
    run = next(run for run in site.check_runs if request.path.endswith(f"/logs/{run.id}"))
    return "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in run.log.splitlines())
