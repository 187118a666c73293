"""Real agents in the real sandbox, with the scripted model and a second server on loopback."""

import pytest

from tests.rig.model import KEY, Say, Shell

pytestmark = pytest.mark.slow
FIX = "sed -i s/print/log/ src/app.py"


@pytest.fixture
def model(model, tmp_path):
    import os

    if os.path.exists("/tmp/sec/https"):
        model.use_https(tmp_path)
    return model


def test_cycle_completes_in_the_sandbox(kind, model, website, project, tmp_path):
    look = f"env > src/env.txt; curl -s {website.url} > src/page.txt; touch {tmp_path}/outside ~/outside"
    model.script(Shell(f"{FIX}; {look}; true"), Say("Done."))
    project.add_loop(actuator={"kind": kind, "sandbox": True, "timeout_minutes": 1.5})
    project.commit({"src/app.py": "print(1)\n"})

    result = project.setpoint("actuate", "no-print")
    print(result.out, result.err)
    assert result.code == 0
    print(project.read("src/page.txt"), [l for l in project.read("src/env.txt").splitlines() if "KEY" in l])
    assert KEY not in project.read("src/env.txt")
    assert not website.requests and not (tmp_path / "outside").exists()
