"""`init --from-commit` as a user meets it."""

import pytest

from tests.design.from_commit.examples import CALLER, CLIENT, migrate, side
from tests.design.terminal import converse
from tests.rig.tools import need

NAME = "no-legacy-http"


@pytest.fixture
def begun(project):
    migrate(project, {"shop/orders.py": CLIENT}, {"shop/stock.py": CALLER}, "Use the new client")
    return project


@pytest.mark.slow
@pytest.mark.parametrize("flags", [(), ("--yes",)])
def test_it_writes_a_loop_that_accepts_the_same_fix_elsewhere(begun, flags):
    need("ruff")
    made = begun.setpoint("init", "--from-commit", "HEAD", "--json", *flags)
    assert (made.code, made.json["name"], made.json["problems"]) == (0, NAME, [])
    assert "shop/stock.py:3" in made.err and "2 findings in 1 file" in made.err
    (page,) = (path for path in made.json["written"] if path.endswith("golden-patterns.md"))
    assert '+    return client.get("/orders").json()' in begun.read(page)
    assert begun.setpoint("check").code == 0

    design = f".github/loops/{NAME}/loop.yml"
    begun.commit({design: begun.read(design).replace("  review: true", "  review: false")})
    begun.write({"shop/stock.py": side(CLIENT, "+").replace("orders", "stock")})
    verdict = begun.setpoint("verify", NAME, "--base", "HEAD")
    assert verdict.code == 0, verdict


def test_with_no_pattern_nothing_is_written(begun):
    begun.commit({"shop/tax.py": "rate = 1\n"})
    made = begun.setpoint("init", "--from-commit", "HEAD")
    assert (made.code, begun.git("status", "--porcelain")) == (2, "")
    assert "shows no pattern" in made.err


@pytest.mark.slow
def test_a_second_loop_gets_a_name_of_its_own(begun):
    names = [begun.setpoint("init", "--from-commit", "HEAD", "--json").json["name"] for _ in range(2)]
    assert names == [NAME, f"{NAME}-2"]


@pytest.mark.slow
def test_in_a_terminal_the_findings_are_shown_before_anything_is_written(begun):
    code, screen = converse(begun, flags="--from-commit HEAD")
    assert code == 0, screen
    assert screen.index("Use the new client") < screen.index("shop/stock.py:3") < screen.index("Wrote")
