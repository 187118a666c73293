"""The loop's one issue: its health, edited in place, and the question that it asks when it is stuck."""

from setpoint.forge.marker import marker
from setpoint.forge.values import BusyError, HubError, Issue
from setpoint.ledger.overview import holding_up, overview
from setpoint.ledger.state import State
from setpoint.model.records import Decision, Done, Released, Run
from setpoint.pulls import escalation
from setpoint.pulls.observe import Scene
from setpoint.system import log
from setpoint.system.templates import fill
from setpoint.text.chart import thinned

_CHART_POINTS = 40


def is_behind(scene: Scene) -> bool:
    """Whether it has something to say that cannot wait for the next working run."""
    records = scene.state.records
    steered = bool(records) and isinstance(records[-1], Decision | Released)
    return steered or any(id not in scene.state.ids for id in _announcements(scene))


def update(scene: Scene) -> None:
    state, view = scene.state, overview(scene.state, scene.waiting)
    hidden = marker(scene.loop.name, kind="dashboard")
    body = fill(
        "github/dashboard.md.j2",
        loop=scene.loop,
        view=view,
        points=thinned(view.trend, _CHART_POINTS),
        marker=hidden,
    )
    if issue := _issue(scene, body):
        is_asking = state.question is not None and _asked_id(state, state.question) not in state.ids
        if issue.body != body or (is_asking and not issue.is_open):
            scene.hub.edit_issue(issue.number, body=body, **({"state": "open"} if is_asking else {}))
        if state.question and is_asking:
            scene.hub.comment_once(issue.number, escalation.question(state, state.question))
    scene.note(*(Done(id=id) for id in _announcements(scene)))


def reply(scene: Scene, answer: escalation.Answer) -> None:
    if scene.state.dashboard:
        hidden = marker(scene.loop.name, answered=answer.comment)
        scene.hub.comment_once(scene.state.dashboard, f"{answer.reply}\n\n{hidden}")


def _announcements(scene: Scene) -> list[str]:
    held = holding_up(scene.waiting, scene.loop.flow.max_open_prs)
    asked = scene.state.question
    return [*([_asked_id(scene.state, asked)] if asked else []), *([f"waiting:{held.pull}"] if held else [])]


def _asked_id(state: State, question: Run) -> str:
    """A new dashboard gets the question again."""
    return f"asked:{question.id}:{state.dashboard}"


def _issue(scene: Scene, body: str) -> Issue | None:
    if scene.state.dashboard and (issue := scene.hub.issue(scene.state.dashboard)):
        return issue
    try:
        issue = scene.hub.open_issue_once(f"Loop dashboard: {scene.loop.name}", body)
    except HubError as error:
        if error.status not in (403, 410) or isinstance(error, BusyError):
            raise
        log.warn(f"there is no dashboard: {error.message}; `setpoint status` shows the same")
        return None
    scene.note(Done(id=f"dashboard:{issue.number}", issue=issue.number))
    return issue
