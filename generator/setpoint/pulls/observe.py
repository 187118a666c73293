"""Look afresh at GitHub and the ledger. Writes nothing; the gate and the publish job see the same way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from setpoint.config.load import load_memory
from setpoint.errors import SetpointError
from setpoint.forge.client import Forge
from setpoint.forge.connection import given_token
from setpoint.forge.glance import Glance, glance
from setpoint.forge.marker import marker, read_marker
from setpoint.forge.values import ACTIONS_BOT, Pull
from setpoint.ledger.overview import Waiting
from setpoint.ledger.state import BranchHistory, State
from setpoint.ledger.store import BranchLedger
from setpoint.model.loop import Loop
from setpoint.model.records import AnyRecord, Done, Released, new_id
from setpoint.pulls import escalation, ledger_alarm, reverts
from setpoint.pulls.branch import Branch
from setpoint.pulls.comments import Conversation
from setpoint.pulls.endings import endings
from setpoint.pulls.open_pull import OpenPull
from setpoint.pulls.standing import ChecksReader
from setpoint.system import log
from setpoint.system.git import GitError, Repo


@dataclass
class Observed:
    loop: Loop
    forge: Forge
    state: State
    commit: str
    default_branch: str
    pulls: list[OpenPull] = field(default_factory=list)
    other_pulls: list[Pull] = field(default_factory=list)
    """Everyone else's open ones."""
    answers: list[escalation.Answer] = field(default_factory=list)
    unsaved: list[AnyRecord] = field(default_factory=list)
    """Records that the state already reflects and the ledger does not hold yet."""
    in_hand: frozenset[str] = frozenset()
    """The commands for which this run brings an agent's answer."""

    def note(self, *records: AnyRecord) -> None:
        self.unsaved += [record for record in records if record.id not in self.state.ids]
        self.state.add(records)

    def save(self) -> None:
        BranchLedger.of(self.loop, self.forge.remote).append(self.unsaved)
        self.unsaved = []

    def try_to_save(self) -> None:
        """Without a ledger the run will end red, but only an open pull request keeps the next from paying."""
        with suppress(GitError):
            self.save()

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
            each.pull.branch: Waiting(each.pull.branch, None, each.pull.created_at) for each in self.pulls
        }
        for branch, history in self.state.branches.items():
            if history.closed:
                live.pop(branch, None)
            else:  # perhaps opened by this very run, or not at all
                live[branch] = Waiting.of(branch, history)
        for pull in (each.pull for each in self.pulls if each.pull.branch in live):
            live[pull.branch] = replace(live[pull.branch], pull=pull.number, since=pull.created_at)
        return list(live.values())


def from_ledger(loop: Loop, forge: Forge, commit: str, default_branch: str) -> Observed:
    """As the ledger alone tells it."""
    return Observed(
        loop, forge, State(loop, BranchLedger.of(loop, forge.remote).read()), commit, default_branch
    )


def observe(observed: Observed, about: int | None = None, *, checks_as: str = "") -> Observed:
    """Add what GitHub shows now. `about` is what was just commented on, which may be closed.

    With `checks_as`, a run's id, it also notes where each pull request stands. Only the gate may read checks.
    """
    state, forge = observed.state, observed.forge
    if not state.records:
        observed.note(*ledger_alarm.signs_of_a_lost_ledger(observed.loop, forge))
    pulls = forge.open_pulls()[::-1]  # the oldest is the nearest to its merge
    known = [pull for pull in pulls if not pull.is_fork and pull.branch in state.branches]
    glances = glance(forge, known, checks=bool(checks_as)) if len(known) > 1 else {}
    for pull in pulls:
        if current := _watch(observed, pull, glances.get(pull.number)):
            observed.pulls.append(current)
        else:
            observed.other_pulls.append(pull)
    still_open = {pull.number for pull in pulls}
    base = observed.commit, observed.default_branch
    observed.note(*endings(state, forge, *base, still_open, about, observed.in_hand))
    observed.note(*_taken_back(observed))
    observed.note(*_filed_guidance(observed))
    if state.question and (number := state.dashboard) and not forge.issue(number):
        observed.note(Done(id=f"dashboard-gone:{number}", issue=0))  # and the question with it
    for answer in escalation.answers(state, forge, observed.commit):
        observed.answers.append(answer)
        observed.note(*answer.records)
    if checks_as:
        reader = ChecksReader(observed.loop, forge, observed.commit, observed.default_branch)
        for current in observed.pulls:
            observed.note(*reader.look_at(current, glances.get(current.pull.number), checks_as))
    return observed


def news(loop: Loop, repo: Repo) -> list[AnyRecord]:
    """What the next run will note, for `status`. Nothing if GitHub cannot be asked."""
    if not given_token():
        return []
    try:
        forge = Forge(repo)
        default = forge.default_branch()
        observed = from_ledger(loop, forge, forge.remote.fetch(default) or "HEAD", default)
        return observe(observed, checks_as=new_id()).unsaved
    except SetpointError as error:
        log.warn(f"showing the pull requests as the last run saw them: {error.message}")
        return []


def _watch(observed: Observed, pull: Pull, glanced: Glance | None) -> OpenPull | None:
    loop, remote = observed.loop, observed.forge.remote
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
    conversation = Conversation(observed.forge, pull, glanced.said if glanced else None)
    is_moved = pull.base != observed.default_branch
    current = OpenPull(pull, observed.state, history, is_ours, is_moved, conversation)
    if not pull.is_fork and not remote.repo.resolve(pull.head):
        remote.fetch(pull.branch)
    if is_moved or not (origin := remote.repo.merge_base(observed.commit, pull.head)):
        if is_ours and not is_moved:
            log.warn(f"commands and conflicts on #{pull.number} go unseen: this clone lacks its history")
        current.files = history.main_proposal.files if history else ()
        return current
    is_pathless = history and any(finding.path is None for finding in history.main_proposal.targets)
    current.files = (*remote.repo.changed(origin, pull.head), *[None] * bool(is_pathless))
    current.branch = Branch(remote, history, pull.head, observed.commit, origin) if is_ours else None
    return current


def _taken_back(observed: Observed) -> Iterator[AnyRecord]:
    remote = observed.forge.remote
    yield from reverts.after_merges(observed.state, remote, observed.commit)
    for current in observed.pulls:
        if current.history and current.branch:
            yield from reverts.taken_back(current.history, remote, current.pull.head)


def _filed_guidance(observed: Observed) -> Iterator[Released]:
    """What the memory file now holds needs the ledger no longer."""
    remembered = observed.state.remembered
    lacking = {entry.id for entry in load_memory(observed.loop).lacking(remembered.values())}
    return (
        Released(id=f"filed:{id}:{observed.commit}", subject=id)
        for id in list(remembered)
        if id not in lacking
    )
