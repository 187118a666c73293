"""What a value leaves out is said wherever the value is shown."""

from setpoint.forge.client import Forge
from setpoint.ledger.store import BranchLedger
from setpoint.model.measurement import Measurement
from setpoint.model.records import Run
from setpoint.pulls import dashboard
from setpoint.pulls.observe import from_ledger
from setpoint.system.remote import Remote

SKIPPED = [f"src/{name}.py" for name in "abcde"]
WORDS = "152 ignored by the tool's config; not measured: src/a.py, src/b.py, src/c.py and 2 more"


def test_a_zero_that_leaves_something_out_is_never_a_bare_reached(world):
    world.start()
    uncounted = Measurement("measured", 0, 0, unmeasured=SKIPPED, ignored=152).uncounted
    ledger = BranchLedger.of(world.project.loop(), Remote(world.project.repo, str(world.github.storage.path)))
    ledger.append([Run(id="a:at-set-point", outcome="at-set-point", before=0, uncounted=uncounted)])
    world.project.git(
        "fetch", str(world.github.storage.path), "setpoint-ledger:refs/remotes/origin/setpoint-ledger"
    )

    text = world.project.setpoint("status").out
    assert text.startswith("no-print: at-set-point, in what was counted\n") and WORDS in " ".join(
        text.split()
    )
    (status,) = world.project.setpoint("status", "--json").json["loops"]
    assert (status["state"], status["ignored"]) == ("at-set-point", 152) and WORDS in status["reason"]
    assert status["uncounted"]["unmeasured"] == {"first": SKIPPED[:3], "total": 5}

    repo = world.project.repo
    dashboard.update(from_ledger(world.project.loop(), Forge(repo), repo.resolve("HEAD"), "main"))
    assert world.dashboard.body.startswith("**At set point, in what was counted.**")
    assert f"| Not in the value | {WORDS} |" in world.dashboard.body


def test_the_proof_says_what_the_value_leaves_out(world):
    files = {"src/a.py": "print(1)\n", "src/old.py": "print(2)\nprint(3)\n", "src/odd.py": "def ("}
    config = {"ruff.toml": 'lint.per-file-ignores = {"old.py" = ["T201"]}'}
    world.start(files | config, sensor={"kind": "ruff", "with": {"select": ["T201"]}})

    assert world.run().outcome == "proposed"
    assert "| After | **0**, with the omissions below |" in world.pull.body
    assert "> Not in the value: 2 ignored by the tool's config." in world.pull.body
    assert "> Not in the value: not measured: src/odd.py." in world.pull.body
