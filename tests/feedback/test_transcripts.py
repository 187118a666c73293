import json
import os
import subprocess
from pathlib import Path

import pytest

from setpoint.feedback.report import find_transcripts
from setpoint.feedback.report.transcript import from_transcript
from tests.feedback.talk import FAULT, agent, call, result, save, user
from tests.rig.model import Call, Say, Shell
from tests.rig.tools import need

SKILL = "---\nname: tidy\ndescription: Tidy.\n---\nTidy up.\n"


def incidents(*lines):
    return from_transcript(find_transcripts.named(str(save(lines, "/anywhere")))[0]).incidents


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["claude-code", "codex"])
def test_a_transcript_that_the_real_agent_wrote_is_read(project, model, feedback, kind):
    project.commit(
        {f"{home}/skills/tidy/SKILL.md": SKILL for home in (".claude", ".agents")} | {"AGENTS.md": "Hi."}
    )
    steps = [
        Shell("cat absent.txt"),
        Shell("echo fine"),
        Say("All tidy."),
        Shell("echo afterwards"),
        Say("Sorry."),
    ]
    if kind == "codex":
        model.connect(kind, secret="CODEX_API_KEY")
        model.script(*steps)
        address = f"--config=openai_base_url={json.dumps(model.url + '/v1')}"
        start = [need("codex"), "exec", "--sandbox=danger-full-access", address]
        commands = [[*start, "-"], [*start, "resume", "--last", "-"]]
    else:
        model.connect(kind)
        model.script(Call("Skill", {"skill": "tidy"}), *steps)
        start = [need("claude"), "--print", "--allowedTools=Bash,Skill"]
        commands = [start, [*start, "--continue"]]
    for command, message in zip(commands, ["Use $tidy here.", "No, that is wrong."], strict=True):
        subprocess.run(command, input=message, text=True, check=True, capture_output=True, timeout=120)

    shown = feedback("report", "--json").json
    text = Path(shown["folder"], "evidence.json").read_text()
    [incident] = json.loads(text)["incidents"]
    seen = {each["id"]: each for each in incident["observations"]}
    said = [(each["role"], each["text"]) for each in seen.values() if each["role"] not in ("call", "result")]
    assert said == [
        ("user", "Use $tidy here."),
        ("skill", "tidy"),
        ("agent", "All tidy."),
        ("user", "No, that is wrong."),
    ]
    [failure] = [each for each in seen.values() if each.get("failed")]
    assert "No such file" in failure["text"] and "cat absent.txt" in seen[failure["paired_with"]]["text"]
    assert {each["pairing"] for each in seen.values() if each["role"] in ("call", "result")} == {"id"}
    assert "afterwards" not in text and "after your last message" in shown["gaps"][0]
    assert shown["source"]["kind"] == kind
    assert feedback("report", "--transcript", shown["source"]["id"][:8], "--json").json == shown


@pytest.mark.parametrize(
    ("lines", "pairs"),
    [
        (
            [call("1", "a"), call("2", "b"), result("2", "b"), result("1", "a")],
            [("id", "obs-3"), ("id", "obs-2")],
        ),
        ([call("1"), result("1")], [("adjacency", "obs-2")]),
        ([call("1"), call("2"), result("?"), result("?")], [("unpaired", None)] * 2),
        ([call("1"), agent("Hm."), result("?")], [("unpaired", None)]),
        ([call("1", "a"), result("?", "b")], [("unpaired", None)]),
    ],
)
def test_results_are_paired_by_id_by_adjacency_or_not_at_all(lines, pairs):
    [incident] = incidents(user("Go."), *lines, user("Well?"))
    assert [(each.pairing, each.paired_with) for each in incident.said_by("result")] == pairs


def test_incidents_are_the_failed_the_corrected_and_the_last_turn_in_order():
    quiet = (agent("Done."), user("Thanks."))
    corrected = (agent("Done."), user("You missed one."), agent("Done."), user("Still wrong."), *quiet)
    found = incidents(
        user("Go."), *quiet, call("x", "a"), result("no", "a", True), *quiet, *corrected, *quiet
    )
    assert [(each.id, len(each.said_by("user"))) for each in found] == [
        ("inc-2", 2),
        ("inc-3", 4),
        ("inc-6", 2),
    ]


def test_an_agents_notice_is_not_the_users_last_message():
    notices = [user("<local-command-stdout>ok</local-command-stdout>"), user("Look.") | {"isSidechain": True}]
    [incident] = incidents(*FAULT, agent("Sorry."), *notices)
    assert incident.observations[-1].text == "That's wrong."


def test_damaged_lines_are_skipped_and_counted(project, feedback):
    path = save(FAULT, project.path)
    path.write_bytes(b"\xff\n" + path.read_bytes() + b'{"type": "user", "mess')
    assert feedback("report", "--json").json["gaps"] == ["Skipped 2 damaged lines."]


def test_where_several_fit_their_metadata_is_listed_and_nothing_is_written(project, feedback):
    save(FAULT, project.path, "one")
    save(FAULT, "/elsewhere", "two")
    os.utime(save(FAULT, project.path, "old"), (0, 0))
    for options, ids in (([], {"one", "old"}), (["--days", "2"], {"one", "two"})):
        shown = feedback("report", *options, "--json")
        assert (shown.code, {each["id"] for each in shown.json["candidates"]}) == (2, ids)
        assert "Tidy up" not in shown.out
    assert not (project.path / ".setpoint-reports").exists()


@pytest.mark.parametrize("options", [[], ["--transcript", "absent"], ["--transcript", "src/app.py"]])
def test_no_transcript_is_an_error_that_says_so(feedback, options):
    shown = feedback("report", *options)
    assert shown.code == 2 and "transcript of Claude Code or Codex" in shown.err
