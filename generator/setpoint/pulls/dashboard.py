"""The loop's one issue: its health, edited in place, and the question that it asks when it is stuck."""

from setpoint.forge.marker import marker
from setpoint.forge.values import BusyError, ForgeError, Issue
from setpoint.ledger.overview import overview, stale_pull, waiting_id
from setpoint.ledger.state import Question, State
from setpoint.model.records import Decision, Done, Released, Seen
from setpoint.pulls import escalation
from setpoint.pulls.observe import Observed
from setpoint.system import log
from setpoint.system.templates import fill
from setpoint.text.chart import thinned

_CHART_POINTS = 40


def is_behind(observed: Observed) -> bool:
    """Whether it has something to say that cannot wait for the next working run."""
    last = next((each for each in reversed(observed.state.records) if not isinstance(each, Seen)), None)
    is_news = isinstance(last, Decision | Released) or _needs_have_changed(observed)
    return is_news or any(id not in observed.state.ids for id in _announcements(observed))


def _needs_have_changed(observed: Observed) -> bool:
    """Whether a pull request has got stuck, or free again. Its plain progress is not worth a job."""
    sightings = [each for each in observed.state.records if isinstance(each, Seen)]
    for new in (each for each in observed.unsaved if isinstance(each, Seen)):
        *_, old, _ = None, *(each for each in sightings if each.branch == new.branch)
        if new.standing.is_stuck or (old and old.standing.is_stuck):
            return True
    return False


def update(observed: Observed) -> None:
    state, view = observed.state, overview(observed.state, observed.waiting)
    hidden = marker(observed.loop.name, kind="dashboard")
    body = fill(
        "github/dashboard.md.j2",
        loop=observed.loop,
        view=view,
        points=thinned(view.trend, _CHART_POINTS),
        marker=hidden,
    )
    if issue := _issue(observed, body):
        is_asking = state.question is not None and _asked_id(state, state.question) not in state.ids
        if issue.body != body or (is_asking and not issue.is_open):
            observed.forge.edit_issue(issue.number, body=body, **({"state": "open"} if is_asking else {}))
        if state.question and is_asking:
            observed.forge.comment_once(issue.number, escalation.question(state, state.question))
    observed.note(*(Done(id=id) for id in _announcements(observed)))


def reply(observed: Observed, answer: escalation.Answer) -> None:
    if observed.state.dashboard:
        hidden = marker(observed.loop.name, answered=answer.comment)
        observed.forge.comment_once(observed.state.dashboard, f"{answer.reply}\n\n{hidden}")


def _announcements(observed: Observed) -> list[str]:
    held = stale_pull(observed.state, observed.waiting)
    asked = observed.state.question
    return [
        *([_asked_id(observed.state, asked)] if asked else []),
        *([waiting_id(held)] if held else []),
    ]


def _asked_id(state: State, question: Question) -> str:
    """A new dashboard gets the question again."""
    return f"asked:{question.id}:{state.dashboard}"


def _issue(observed: Observed, body: str) -> Issue | None:
    if observed.state.dashboard and (issue := observed.forge.issue(observed.state.dashboard)):
        return issue
    try:
        issue = observed.forge.open_issue_once(f"Loop dashboard: {observed.loop.name}", body)
    except ForgeError as error:
        if error.status not in (403, 410) or isinstance(error, BusyError):
            raise
        log.warn(f"there is no dashboard: {error.message}; `setpoint status` shows the same")
        return None
    observed.note(Done(id=f"dashboard:{issue.number}", issue=issue.number))
    return issue
