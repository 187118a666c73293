name: no-skipped-tests
set_point:
  goal: Every test runs; none is switched off for good.
  at_most: 0
sensor:
  kind: regex
  with:
    pattern: '^\s*(@(pytest\.mark|unittest)\.skip\b|(it|test|describe)\.skip\(["''`]|x(it|describe)[( ]["'']|@(Disabled|Ignore)\b|#\[ignore\b)'
controller: {batch: 2}
verify:
  forbid: ['\bxfail\b', 'skip[iI]f\(True', '\.todo\(', '\bassert True\b', '^\s*return;?\s*$']
disturbances: ["A flaky test is skipped to unblock a release, and forgotten."]

preset:
  title: Skipped tests
  counts: tests
  value: 3
  rules: [no-disabled-tests, noSkippedTests]
  skill:
    why: A skipped test looks like cover and gives none.
    how: |
      - Read the reason and its history, take the marker off, and run the test several times.
      - If the test is out of date or flaky, fix it without weakening what it asserts.
      - If it shows a real bug, fix the bug when that is small; else skip the target and describe the bug.
      - Skip a target that is switched off because it is slow or needs an outside service.
    language: python
    before: |
      import pytest


      @pytest.mark.skip(reason="order differs between runs")
      def test_tags_are_unique():
          assert list({"a", "b", "a"}) == ["a", "b"]
    after: |
      def test_tags_are_unique():
          assert sorted({"a", "b", "a"}) == ["a", "b"]
    fake: |
      import pytest


      @pytest.mark.xfail(reason="order differs between runs")
      def test_tags_are_unique():
          assert list({"a", "b", "a"}) == ["a", "b"]
    why_fake: The test runs, and its result is thrown away.
