"""Look afresh at GitHub and the ledger. Writes nothing; the gate and the publish job see the same way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from setpoint import feedback
from setpoint.config.load import load_memory
from setpoint.forge.client import Hub
from setpoint.forge.marker import marker, read_marker
from setpoint.forge.values import ACTIONS_BOT, Pull
from setpoint.ledger.overview import Waiting
from setpoint.ledger.state import State, Trail
from setpoint.ledger.store import BranchLedger
from setpoint.model.job_values import Remark
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Closed, Done, Opened, Released, now
from setpoint.pulls import escalation
from setpoint.pulls.comments import Conversation
from setpoint.system import log
from setpoint.text.markdown import one_line


@dataclass(frozen=True)
class Watched:
    """An open pull request that holds one of the loop's slots."""

    pull: Pull
    trail: Trail | None
    is_ours: bool
    """Whether this loop opened it: the marker is there, and its author is the loop's."""
    conversation: Conversation
    origin: str | None = None
    files: tuple[str | None, ...] = ()
    commands: tuple[Remark, ...] = ()
    conflicts: bool = False
    can_redo: bool = False
    """Whether replacing the branch would undo nothing of a person's."""


@dataclass
class Scene:
    loop: Loop
    hub: Hub
    state: State
    commit: str
    default_branch: str
    pulls: list[Watched] = field(default_factory=list)
    answers: list[escalation.Answer] = field(default_factory=list)
    news: list[AnyRecord] = field(default_factory=list)
    """Records that the state already reflects and the ledger does not hold yet."""

    def note(self, *records: AnyRecord) -> None:
        self.news += [record for record in records if record.id not in self.state.ids]
        self.state.add(records)

    def save(self) -> None:
        BranchLedger.of(self.loop, self.hub.remote).append(self.news)
        self.news = []

    def tell(self, number: int, text: str, id: str) -> None:
        """Comment, unless the loop has said this already."""
        self.hub.comment_once(number, f"{text}\n\n{marker(self.loop.name, notice=id)}")

    def watched(self, number: int | None) -> Watched | None:
        return next((each for each in self.pulls if each.pull.number == number), None)

    def busy(self, besides: Watched | None = None) -> set[str | None]:
        return {path for each in self.pulls if each is not besides for path in each.files} - {
            self.loop.memory_path
        }

    @property
    def unopened(self) -> list[Trail]:
        """Branches that were pushed and whose pull request was refused, or left unfinished."""
        return [trail for trail in self.state.trails.values() if not trail.opened and not trail.closed]

    @property
    def waiting(self) -> list[Waiting]:
        live = {
            each.pull.branch: Waiting(each.pull.branch, each.pull.number, each.pull.created_at)
            for each in self.pulls
        }
        for branch, trail in self.state.trails.items():
            if trail.closed:
                live.pop(branch, None)
            elif branch not in live:  # opened by this very run, or not at all
                live[branch] = Waiting(
                    branch, trail.opened.pull if trail.opened else None, (trail.opened or trail.work).at
                )
        return list(live.values())


def recall(loop: Loop, hub: Hub, commit: str, default_branch: str) -> Scene:
    """The scene as the ledger alone tells it."""
    return Scene(loop, hub, State(loop, BranchLedger.of(loop, hub.remote).read()), commit, default_branch)


def observe(scene: Scene) -> Scene:
    """Add what GitHub shows now."""
    pulls = scene.hub.open_pulls()
    scene.pulls = [watched for pull in pulls if (watched := _watch(scene, pull))]
    scene.note(*_endings(scene, {pull.number for pull in pulls}))
    lacking = {entry.id for entry in load_memory(scene.loop).lacking(scene.state.remembered.values())}
    scene.note(
        *(
            Released(id=f"filed:{id}:{scene.commit}", subject=id)
            for id in scene.state.remembered
            if id not in lacking
        )
    )
    if scene.state.question and (number := scene.state.dashboard) and not scene.hub.issue(number):
        scene.note(Done(id=f"dashboard-gone:{number}", issue=0))  # and the question with it
    for answer in escalation.answers(scene.state, scene.hub, scene.commit):
        scene.answers.append(answer)
        scene.note(*answer.records)
    return scene


def withdrawn_id(head: str) -> str:
    """The ledger's note that the loop has closed a pull request of its own."""
    return f"obsolete:{head}"


def _watch(scene: Scene, pull: Pull) -> Watched | None:
    loop, repo = scene.loop, scene.hub.remote.repo
    trail = None if pull.is_fork else scene.state.trails.get(pull.branch)
    owner = read_marker(pull.body).get("loop")
    authors = {ACTIONS_BOT, *(trail.authors if trail else ())}
    is_ours = not pull.is_fork and owner == loop.name and pull.author in authors
    looks_ours = owner in (None, loop.name) and (
        loop.label.lower() in map(str.lower, pull.labels)
        or (not pull.is_fork and pull.branch.startswith(loop.branch_prefix))
    )
    if not (trail or is_ours or looks_ours):
        return None
    conversation = Conversation(scene.hub, pull)
    if not pull.is_fork and not repo.resolve(pull.head):
        scene.hub.remote.fetch(pull.branch)
    if not (origin := repo.merge_base(scene.commit, pull.head)):
        if is_ours:
            log.warn(f"commands and conflicts on #{pull.number} go unseen: this clone lacks its history")
        return Watched(pull, trail, is_ours, conversation, files=trail.work.files if trail else ())
    pathless = [None] if trail and any(finding.path is None for finding in trail.work.targets) else []
    on_branch = set(repo.text("rev-list", f"{origin}..{pull.head}").split())
    is_withdrawn = withdrawn_id(pull.head) in scene.state.ids  # and so a person has reopened it
    return Watched(
        pull,
        trail,
        is_ours,
        conversation,
        origin,
        files=(*repo.changed(origin, pull.head), *pathless),
        commands=tuple(conversation.unanswered(scene.state.ids)) if is_ours and loop.flow.iterate else (),
        # GitHub's `mergeable` is worked out on demand, so a daily run would mostly be told "unknown".
        conflicts=is_ours and repo.conflicts(scene.commit, pull.head),
        can_redo=bool(
            trail and trail.work.mode != "heal" and on_branch <= trail.commits and not is_withdrawn
        ),
    )


def _endings(scene: Scene, still_open: set[int]) -> Iterator[AnyRecord]:
    for branch, trail in scene.state.trails.items():
        if not trail.opened:
            continue
        number = trail.opened.pull
        if trail.closed and number in still_open:
            yield replace(trail.opened, id=f"reopened:{trail.closed.id}", at=now())
        elif trail.closed or number in still_open:
            continue
        elif not (pull := scene.hub.pull(number)):  # GitHub removes pull requests along with spam accounts
            yield Closed(id=f"gone:{number}", branch=branch, pull=number, merged=False, by_person=False)
        elif not pull.is_open:
            conversation = Conversation(scene.hub, pull)
            yield _ending(scene, pull, trail.opened, conversation)
            unjudged = conversation.remarks_since_answered(scene.state.ids)  # an iteration saw the others
            yield from feedback.corrections(scene.loop, unjudged, trail.work.message)


def _ending(scene: Scene, pull: Pull, opened: Opened, conversation: Conversation) -> Closed:
    closer, is_bot = ("", False) if pull.is_merged else scene.hub.closed_by(pull.number)
    remarks = conversation.remarks()
    last_words = [remark for remark in remarks if remark.author == closer] or remarks
    return Closed(
        id=f"closed:{opened.id}",
        at=pull.closed_at or now(),
        branch=opened.branch,
        pull=pull.number,
        merged=pull.is_merged,
        by_person=not is_bot,
        reason=one_line(last_words[-1].text, 500) if last_words and not pull.is_merged else "",
        corrected=conversation.was_corrected(),
    )
