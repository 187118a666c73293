from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from setpoint.errors import UsageError
from setpoint.ledger.state import State
from setpoint.ledger.store import BranchLedger, LocalLedger, decode
from setpoint.model.records import Done, Run
from setpoint.system.git import Repo
from setpoint.system.remote import Remote

VERSION_1 = Path(__file__).with_name("version-1.jsonl")


def ledger_in_a_new_clone(github, folder):
    repo = Repo(github.clone(folder)).signed_in(github.url, github.token())
    return BranchLedger(Remote(repo, pause_seconds=0), "setpoint-ledger", "x.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize("earlier", [[], ["zero"]])
def test_run_that_loses_a_race_keeps_both_records(project, github, tmp_path, earlier):
    project.commit({"a": ""})
    github.adopt(project.path)
    ours = ledger_in_a_new_clone(github, tmp_path / "ours")
    theirs = BranchLedger(Remote(project.repo, str(github.storage.path)), "setpoint-ledger", "x.jsonl")
    ours.append([Done(id=id) for id in earlier])
    github.before("POST", "git-receive-pack", lambda: theirs.append([Done(id="theirs")]))
    ours.append([Done(id="ours")])

    assert [record.id for record in ours.read()] == [*earlier, "theirs", "ours"]
    assert not any(push.forced for push in github.pushes)


@pytest.mark.slow
def test_runs_that_write_at_once_all_keep_their_records(project, github, tmp_path):
    project.commit({"a": ""})
    github.adopt(project.path)
    ledgers = {name: ledger_in_a_new_clone(github, tmp_path / name) for name in "abcd"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: ledgers[name].append([Done(id=name)]), ledgers))
    assert sorted(record.id for record in ledgers["a"].read()) == list("abcd")


def test_damaged_line_is_reported_and_skipped_and_stays_in_the_file(tmp_path, capsys):
    ledger = LocalLedger(tmp_path / "x.jsonl")
    ledger.append([Done(id="a")])
    damage = b'\xff not json\n{"version": 1, "kind": "from-a-later-release"}\n{"version":1,"kind":"ru'
    ledger.path.write_bytes(ledger.path.read_bytes() + damage)
    ledger.append([Done(id="a"), Done(id="b"), Done(id="b")])

    assert [record.id for record in ledger.read()] == ["a", "b"]
    warnings = capsys.readouterr().err
    assert "x.jsonl:2" in warnings and "x.jsonl:4" in warnings and "x.jsonl:3" not in warnings
    assert damage in ledger.path.read_bytes()


def test_newer_format_is_refused_unharmed(tmp_path):
    ledger = LocalLedger(tmp_path / "x.jsonl")
    ledger.path.write_bytes(content := b'{"version": 2, "id": "a", "kind": "run"}\n')
    for action in (ledger.read, lambda: ledger.append([Done(id="b")])):
        with pytest.raises(UsageError, match="version 2"):
            action()
    assert ledger.path.read_bytes() == content


def without_new_fields(now, stored):
    """An object may gain fields, at any depth."""
    if not isinstance(stored, dict):
        return now
    return {name: without_new_fields(now[name], value) for name, value in stored.items()}


def test_ledger_of_format_version_1_opens_whole():
    lines = VERSION_1.read_bytes().splitlines()
    records = decode(VERSION_1.read_bytes(), "ledger")
    for line, record in zip(lines, records, strict=True):
        stored = msgspec.json.decode(line)
        assert without_new_fields(msgspec.json.decode(msgspec.json.encode(record)), stored) == stored


@pytest.mark.parametrize(
    ("outcomes", "failures", "paused"),
    [
        ("failed rejected failed", 3, True),
        ("failed failed proposed failed", 1, False),
        ("failed nothing-to-do wip-limit failed", 2, False),
        ("failed failed at-set-point", 0, False),
    ],
)
def test_only_blocking_failures_count(project, outcomes, failures, paused):
    runs = [Run(id=str(number), outcome=outcome) for number, outcome in enumerate(outcomes.split())]
    state = State(project.add_loop(), runs)
    assert (len(state.failures), bool(state.pause)) == (failures, paused)
