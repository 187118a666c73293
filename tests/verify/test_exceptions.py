"""`verify.exceptions` allows a few narrow, explained suppressions, which are no progress."""

import pytest

from tests.verify.patches import verdict_of

PATTERN = r"print\(\w+\)$"
BEFORE = {"src/a.py": "def pay(a, b, c):\n    print(a)\n    print(b)\n    print(c)\n"}
EXPLAINED = "  # noqa: T201 - the receipt is this command's output"


def judged(project, *lines, allowed=1):
    after = {"src/a.py": "def pay(a, b, c):\n" + "".join(f"    {line}\n" for line in lines)}
    return verdict_of(project, PATTERN, BEFORE, after, verify={"exceptions": allowed})


@pytest.mark.parametrize(
    "lines",
    [[f"print(b){EXPLAINED}"], ["# The receipt is this command's output.", "print(b)  # noqa: T201"]],
    ids=["beside", "above"],
)
def test_an_explained_exception_is_shown_and_not_counted_as_fixed(project, lines):
    verdict = judged(project, "log(a)", *lines, "print(c)")

    assert verdict.accepted
    assert len(verdict.fixed) == 1
    assert [place.kind for place in verdict.attention] == ["exception"]
    assert "receipt" in verdict.attention[0].message
    assert "Exceptions are no progress: without them, the value would be 2." in verdict.notes


@pytest.mark.parametrize("marker", ["  # noqa: T201", "  # noqa - the receipt is this command's output"])
def test_it_needs_a_rule_and_a_reason(project, marker):
    [violation] = judged(project, "log(a)", f"print(b){marker}", "print(c)").violations

    assert "name its rule and give its reason" in violation.message


def test_none_is_allowed_unless_the_loop_says_so(project):
    verdict = judged(project, "log(a)", f"print(b){EXPLAINED}", "print(c)", allowed=0)

    assert [violation.guard for violation in verdict.violations] == ["suppressions"]


def test_one_too_many_rejects_the_patch(project):
    verdict = judged(project, "log(a)", f"print(b){EXPLAINED}", f"print(c){EXPLAINED}")

    assert "makes 2 exceptions, and `verify.exceptions` allows 1" in verdict.violations[0].message


def test_an_exception_alone_is_no_progress(project):
    verdict = judged(project, "print(a)", f"print(b){EXPLAINED}", "print(c)")

    assert [violation.guard for violation in verdict.violations] == ["progress"]
