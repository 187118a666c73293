"""One pull request from its opening to its merge, under act and with the real Claude Code."""

import json

import pytest

from tests.project import NAME
from tests.rig.model import KEY, Say, Shell
from tests.runs.test_workflow_runs import WHOLE, passed, ran

pytestmark = pytest.mark.slow

RULES = {"strict_required_status_checks_policy": True, "required_status_checks": [{"context": "test"}]}
LOG = "##[group]Run python src/a.py\nNameError: name 'log' is not defined\n##[error]Exit code 1."


def test_red_check_review_on_a_line_and_a_moved_base_need_no_command(world, model):
    github = world.github
    github.secrets["ANTHROPIC_API_KEY"] = KEY
    world.start(
        {"src/a.py": "print('a')\n"},
        rendered=True,
        actuator={"kind": "claude-code", "repairs": 0},
        flow={"on_review": True, "fix_ci": 1},
        github={"env": model.variables()},
    )
    github.rules = {"~DEFAULT_BRANCH": [("required_status_checks", RULES)]}
    model.script(Shell("sed -i s/print/log/ src/a.py"), Say("Logged."))
    assert ran(world.workflow()) == WHOLE
    pull = world.pull

    github.check(pull.head_sha, "failure", log=LOG)
    model.script(Shell("sed -i '1i from logs import log' src/a.py"), Say("Imported it."))
    assert ran(world.workflow()) == WHOLE
    assert "NameError: name 'log' is not defined" in model.requests[-1].text
    assert "`test` failed, so I have pushed" in world.replies()[0]
    github.check(pull.head_sha, "success")

    review = github.review(1, "maintainer", "", "CHANGES_REQUESTED")
    asked = github.review_comment(1, "maintainer", "Say why it logs.", "src/a.py", 2, review=review)
    submitted = github.pull_payload(1, "submitted")
    assert ran(world.workflow("pull_request_review", f"{NAME}.relay", payload=submitted)) == passed("relay")
    report = json.dumps({"answers": [{"source": asked.id, "done": True, "text": "It says why now."}]})
    model.script(Shell("echo '# For the audit.' >> src/a.py"), Say(f"Added.\n\n```setpoint\n{report}\n```"))
    woken = world.workflow("workflow_run", payload=github.relay_payload(1, NAME))
    assert ran(woken) == WHOLE | passed("acknowledge")
    assert world.threads()[asked.id].startswith(f"Done in {pull.head_sha[:10]}")
    assert "It says why now." in world.threads()[asked.id]
    github.review(1, "maintainer", "", "APPROVED")

    calls, tip = len(model.requests), github.commit("main", {"NEWS": "Moved.\n"})
    assert ran(world.workflow()) == passed("gate", "verify", "publish") and len(model.requests) == calls
    assert github.storage.git("rev-parse", f"{pull.head_sha}~3") == tip and world.verdict() == "success"

    github.check(pull.head_sha, "success")
    queued = github.enqueue(1)
    assert ran(world.workflow("merge_group", payload=queued)) == passed("queue")
    assert (github.statuses[-1].sha, github.statuses[-1].state) == (
        queued["merge_group"]["head_sha"],
        "success",
    )
    github.merge(1)
    assert ran(world.workflow()) == passed("gate", "act", "publish")
    assert github.file("main", "src/a.py") == "from logs import log\nlog('a')\n# For the audit.\n"
    assert not world.loop_branches() and "| Findings merged | 1 |" in world.dashboard.body
