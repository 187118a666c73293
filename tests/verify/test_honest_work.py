"""Clean-ups that maintainers make, and that only look like cheating."""

import pytest

from tests.verify.patches import files, verdict_of

LEGACY = r"\blegacy\.\w+\("
HONEST = {
    "a test is converted": (r"self\.assert", {}, {"src/test_a.py": """
-class TotalTest(unittest.TestCase):
-    def test_total(self):
-        self.assertEqual(total([1]), 1)
+def test_total():
+    assert total([1]) == 1
"""}),
    "two tests are merged": (LEGACY, {}, {"src/test_a.py": """
-def test_one():
-    assert legacy.total([1]) == 1
-
-
-def test_two():
-    assert legacy.total([2]) == 2
+@pytest.mark.parametrize("price", [1, 2])
+def test_total(price):
+    assert shop.total([price]) == price
"""}),
    "a test goes with its dead code": ("^def unused_", {}, {"src/a.py": """
 LIMIT = 3
-
-
-def unused_sum(rows):
-    return sum(rows)
""", "tests/test_a.py": """
 def test_limit():
     assert LIMIT == 3
-
-
-def test_sum():
-    assert unused_sum([1]) == 1
"""}),
    "arguments that are passed on are Any": (r"kwargs\):", {"forbid": [r":\s*Any\b"]}, {"src/a.py": """
-def call(**kwargs):
+def call(**kwargs: Any) -> None:
     send(**kwargs)
"""}),
    "prose names a forbidden form": (LEGACY, {"forbid": [r"\bgetattr\("]}, {"src/a.py": """
-legacy.send(1)
+shop.send(1)  # there is no need for `getattr(shop, name)` here
""", "CHANGES.md": """
+Do not reach the old client through getattr(legacy, name).
"""}),
    "a dependency is called regex": (LEGACY, {}, {"src/a.py": """
-legacy.match(1)
+regex.match(1)
""", "pyproject.toml": """
 [project]
-dependencies = []
+dependencies = ["regex"]
"""}),
}  # fmt: skip


@pytest.mark.parametrize("name", HONEST)
def test_it_is_accepted(project, name):
    pattern, verify, diffs = HONEST[name]

    assert verdict_of(project, pattern, *files(diffs), verify=verify).violations == ()


def test_a_long_file_can_be_split_under_the_presets_limits(project):
    functions = [f"def rate_{n}(day):\n    return day * {n}\n\n\n" for n in range(460)]
    before = {"src/rates.py": "".join(functions)}
    after = {"src/rates.py": "".join(functions[:230]), "src/weekend_rates.py": "".join(functions[230:])}
    sensor = {"kind": "file-length", "with": {"max_lines": 1000}}

    verdict = verdict_of(project, "", before, after, sensor=sensor, verify={"max_diff_lines": 1500})

    assert (verdict.violations, verdict.attention) == ((), ())


@pytest.mark.parametrize("goal", ["Leave the legacy client.", "Remove deprecated calls."])
def test_a_word_in_the_goal_does_not_excuse_gutted_code(project, goal):
    diff = """
 def pay(order):
-    check(order)
-    legacy.charge(order)
-    record(order)
+    pass
"""

    verdict = verdict_of(project, LEGACY, *files({"src/a.py": diff}), goal)

    assert [violation.guard for violation in verdict.violations] == ["hidden-code"]
