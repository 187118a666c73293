"""Setting a repository's agent settings aside weakens nothing in silence."""

import json

import pytest

from setpoint.agents import AGENTS
from setpoint.agents.deny_rules import deny_rules
from tests.rig.model import Call, Say, Shell

CLAUDE = {"permissions": {"deny": ["Read(/private/**)", "Bash(touch:*)"], "ask": ["Bash(mkdir:*)"]}}
OPENCODE = """\ufeff{
  // a comment, and an address: https://example.com
  "permission": {"bash": {"*": "allow", "touch *": "deny",},},
}"""


@pytest.mark.slow
def test_claude_code_keeps_the_repositorys_deny_rules(model, act, project):
    model.connect("claude-code")
    reading = Call("Read", {"file_path": str(project.path / "private/notes")})
    model.script(reading, Shell("touch src/a"), Shell("mkdir src/b"), Shell("echo x > src/c"), Say("Done."))

    act("claude-code", files={".claude/settings.json": json.dumps(CLAUDE), "private/notes": "for our eyes"})

    assert sorted(path.name for path in (project.path / "src").iterdir()) == ["app.py", "c"]
    assert "for our eyes" not in model.requests[-1].text


@pytest.mark.slow
def test_opencode_keeps_the_repositorys_deny_rules(model, act, project):
    model.connect("opencode")
    model.script(Shell("touch src/a"), Shell("echo x > src/c"), Say("Done."))

    act("opencode", files={"opencode.jsonc": OPENCODE})

    assert project.git("status", "--short") == "?? src/c"


@pytest.mark.parametrize(
    ("kind", "files", "named"),
    [
        ("claude-code", {".claude/settings.json": '{"hooks": {"PreToolUse": [{}]}}'}, "`hooks` in .claude/"),
        ("claude-code", {".claude/settings.json": '{"permissions": '}, "which is not JSON"),
        ("claude-code", {".claude/settings.json": json.dumps(CLAUDE)}, ""),
        ("opencode", {".opencode/plugins/guard.js": ""}, ".opencode/plugins/guard.js"),
        ("codex", {".codex/rules/team.rules": ""}, ".codex/rules/team.rules"),
        ("gemini", {".gemini/settings.json": "{}", ".env": ""}, ".gemini/settings.json:"),
        ("copilot", {".github/hooks/guard.json": "{}"}, ".github/hooks/guard.json"),
    ],
)
def test_rules_that_cannot_be_kept_are_said_to_be_off(project, capsys, kind, files, named):
    project.commit(files)
    deny_rules(AGENTS[kind], project.add_loop(), project.path)
    said = capsys.readouterr().err
    assert named in said and ("is off" in said) == bool(named)


def test_branch_cannot_drop_the_default_branchs_rules(project, tmp_path):
    project.commit({".claude/settings.json": json.dumps(CLAUDE)})
    [settings] = deny_rules(AGENTS["claude-code"], project.add_loop(), tmp_path / "branch")
    assert settings.value == CLAUDE
