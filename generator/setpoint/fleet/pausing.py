"""`fleet pause` and `resume`: one decision, written into each loop's ledger."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from setpoint.fleet import reading
from setpoint.fleet.fleet_file import Fleet
from setpoint.fleet.members import Member, in_each
from setpoint.fleet.reading import LoopLedger
from setpoint.ledger.overview import overview
from setpoint.model.records import Decision, new_id
from setpoint.model.value import Value
from setpoint.system.git import Repo

_OURS = "fleet-"


class Steered(Value, frozen=True):
    repository: str
    state: Literal["active", "waiting", "paused", "at-set-point", "proposed", "no-loop", "unknown"]
    reason: str
    changed: bool = False
    shared: bool = False
    """Whether scheduled runs see this ledger, and not just a clone."""


def pause(fleet: Fleet, note: str) -> list[Steered]:
    """Also where the loop is only proposed, lest a merge start it in the middle of a pause."""

    def decide(ledger: LoopLedger) -> Decision | None:
        if ledger.state.paused_by:
            return None
        return Decision(id=_OURS + new_id(), choice="pause", by=_person(), note=note)

    return _steer(fleet, decide)


def resume(fleet: Fleet, *, force: bool) -> list[Steered]:
    """A pause that someone made in one repository is theirs, and only `force` ends it."""

    def decide(ledger: LoopLedger) -> Decision | None:
        state, by_hand = ledger.state, ledger.state.paused_by
        if not (by_hand or state.question) or (by_hand and not is_the_fleets(by_hand) and not force):
            return None
        return Decision(id=_OURS + new_id(), choice="resume", by=_person(), within=state.within)

    return _steer(fleet, decide)


def is_the_fleets(decision: Decision) -> bool:
    return decision.id.startswith(_OURS)


def _steer(fleet: Fleet, decide: Callable[[LoopLedger], Decision | None]) -> list[Steered]:
    def steer(member: Member) -> Steered:
        with reading.read(fleet, member) as found:
            if not (ledger := found.merged or found.proposed):
                return Steered(member.name, "no-loop", "It does not have the loop.")
            if decision := decide(ledger):
                ledger.append([decision])
                ledger.state.add([decision])
            view, by_hand = overview(ledger.state), ledger.state.paused_by
            said = [ledger.state.pause.rstrip(".") + "."] if ledger.state.pause else []
            if by_hand and not is_the_fleets(by_hand):
                said.append("That was decided in the repository; only `fleet resume --force` ends it.")
            if decision and member.slug and not ledger.is_shared:
                said.append("Only this clone knows; set GITHUB_TOKEN to reach the loop on GitHub.")
            state = view.state if found.merged or view.state == "paused" else "proposed"
            return Steered(member.name, state, " ".join(said), bool(decision), ledger.is_shared)

    return in_each(
        fleet.members,
        steer,
        lambda member, reason: Steered(member.name, "unknown", reason),
        lambda s: s.state,
    )


def _person() -> str:
    return f"{Repo(Path.cwd()).user_name()} (for the fleet)"
