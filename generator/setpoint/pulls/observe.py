"""Look afresh at GitHub and the ledger. Writes nothing; the gate and the publish job see the same way."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from setpoint import feedback
from setpoint.config.load import load_memory
from setpoint.forge.client import Forge
from setpoint.forge.marker import marker, read_marker
from setpoint.forge.values import ACTIONS_BOT, Pull
from setpoint.ledger.overview import Waiting
from setpoint.ledger.state import BranchHistory, State
from setpoint.ledger.store import BranchLedger
from setpoint.model.job_values import Remark
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Closed, Done, Opened, Released, now
from setpoint.pulls import escalation
from setpoint.pulls.comments import Conversation
from setpoint.system import log
from setpoint.text.markdown import one_line


@dataclass(frozen=True)
class OpenPull:
    """An open pull request that holds one of the loop's slots."""

    pull: Pull
    history: BranchHistory | None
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
class Observed:
    loop: Loop
    forge: Forge
    state: State
    commit: str
    default_branch: str
    pulls: list[OpenPull] = field(default_factory=list)
    answers: list[escalation.Answer] = field(default_factory=list)
    unsaved: list[AnyRecord] = field(default_factory=list)
    """Records that the state already reflects and the ledger does not hold yet."""

    def note(self, *records: AnyRecord) -> None:
        self.unsaved += [record for record in records if record.id not in self.state.ids]
        self.state.add(records)

    def save(self) -> None:
        BranchLedger.of(self.loop, self.forge.remote).append(self.unsaved)
        self.unsaved = []

    def comment_once(self, number: int, text: str, id: str) -> None:
        """Comment, unless the loop has said this already."""
        self.forge.comment_once(number, f"{text}\n\n{marker(self.loop.name, notice=id)}")

    def find_pull(self, number: int | None) -> OpenPull | None:
        return next((each for each in self.pulls if each.pull.number == number), None)

    def busy(self, besides: OpenPull | None = None) -> set[str | None]:
        return {path for each in self.pulls if each is not besides for path in each.files} - {
            self.loop.memory_path
        }

    @property
    def unopened(self) -> list[BranchHistory]:
        """Branches that were pushed and whose pull request was refused, or left unfinished."""
        return [
            history for history in self.state.branches.values() if not history.opened and not history.closed
        ]

    @property
    def waiting(self) -> list[Waiting]:
        live = {
            each.pull.branch: Waiting(each.pull.branch, each.pull.number, each.pull.created_at)
            for each in self.pulls
        }
        for branch, history in self.state.branches.items():
            if history.closed:
                live.pop(branch, None)
            elif branch not in live:  # opened by this very run, or not at all
                live[branch] = Waiting(
                    branch,
                    history.opened.pull if history.opened else None,
                    (history.opened or history.main_proposal).at,
                )
        return list(live.values())


def from_ledger(loop: Loop, forge: Forge, commit: str, default_branch: str) -> Observed:
    """The scene as the ledger alone tells it."""
    return Observed(
        loop, forge, State(loop, BranchLedger.of(loop, forge.remote).read()), commit, default_branch
    )


def observe(observed: Observed) -> Observed:
    """Add what GitHub shows now."""
    pulls = observed.forge.open_pulls()
    observed.pulls = [current for pull in pulls if (current := _watch(observed, pull))]
    observed.note(*_endings(observed, {pull.number for pull in pulls}))
    lacking = {entry.id for entry in load_memory(observed.loop).lacking(observed.state.remembered.values())}
    observed.note(
        *(
            Released(id=f"filed:{id}:{observed.commit}", subject=id)
            for id in observed.state.remembered
            if id not in lacking
        )
    )
    if observed.state.question and (number := observed.state.dashboard) and not observed.forge.issue(number):
        observed.note(Done(id=f"dashboard-gone:{number}", issue=0))  # and the question with it
    for answer in escalation.answers(observed.state, observed.forge, observed.commit):
        observed.answers.append(answer)
        observed.note(*answer.records)
    return observed


def withdrawn_id(head: str) -> str:
    """The ledger's note that the loop has closed a pull request of its own."""
    return f"obsolete:{head}"


def _watch(observed: Observed, pull: Pull) -> OpenPull | None:
    loop, repo = observed.loop, observed.forge.remote.repo
    history = None if pull.is_fork else observed.state.branches.get(pull.branch)
    owner = read_marker(pull.body).get("loop")
    authors = {ACTIONS_BOT, *(history.authors if history else ())}
    is_ours = not pull.is_fork and owner == loop.name and pull.author in authors
    looks_ours = owner in (None, loop.name) and (
        loop.label.lower() in map(str.lower, pull.labels)
        or (not pull.is_fork and pull.branch.startswith(loop.branch_prefix))
    )
    if not (history or is_ours or looks_ours):
        return None
    conversation = Conversation(observed.forge, pull)
    if not pull.is_fork and not repo.resolve(pull.head):
        observed.forge.remote.fetch(pull.branch)
    if not (origin := repo.merge_base(observed.commit, pull.head)):
        if is_ours:
            log.warn(f"commands and conflicts on #{pull.number} go unseen: this clone lacks its history")
        return OpenPull(
            pull, history, is_ours, conversation, files=history.main_proposal.files if history else ()
        )
    pathless = (
        [None] if history and any(finding.path is None for finding in history.main_proposal.targets) else []
    )
    on_branch = set(repo.text("rev-list", f"{origin}..{pull.head}").split())
    is_withdrawn = withdrawn_id(pull.head) in observed.state.ids  # and so a person has reopened it
    return OpenPull(
        pull,
        history,
        is_ours,
        conversation,
        origin,
        files=(*repo.changed(origin, pull.head), *pathless),
        commands=tuple(conversation.unanswered(observed.state.ids)) if is_ours and loop.flow.iterate else (),
        # GitHub's `mergeable` is worked out on demand, so a daily run would mostly be told "unknown".
        conflicts=is_ours and repo.conflicts(observed.commit, pull.head),
        can_redo=bool(
            history
            and not history.main_proposal.policy.repairs_skill
            and on_branch <= history.commits
            and not is_withdrawn
        ),
    )


def _endings(observed: Observed, still_open: set[int]) -> Iterator[AnyRecord]:
    for branch, history in observed.state.branches.items():
        if not history.opened:
            continue
        number = history.opened.pull
        if history.closed and number in still_open:
            yield replace(history.opened, id=f"reopened:{history.closed.id}", at=now())
        elif history.closed or number in still_open:
            continue
        elif not (
            pull := observed.forge.pull(number)
        ):  # GitHub removes pull requests along with spam accounts
            yield Closed(id=f"gone:{number}", branch=branch, pull=number, merged=False, by_person=False)
        elif not pull.is_open:
            conversation = Conversation(observed.forge, pull)
            yield _ending(observed, pull, history.opened, conversation)
            unjudged = conversation.remarks_since_answered(observed.state.ids)  # an iteration saw the others
            yield from feedback.corrections(observed.loop, unjudged, history.main_proposal.message)


def _ending(observed: Observed, pull: Pull, opened: Opened, conversation: Conversation) -> Closed:
    closer, is_bot = ("", False) if pull.is_merged else observed.forge.closed_by(pull.number)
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
