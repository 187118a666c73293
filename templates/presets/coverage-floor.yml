name: coverage-floor
set_point:
  goal: Tests run at least 85% of the Python code.
  at_least: 85
sensor:
  kind: coverage
  timeout_minutes: 30
controller: {batch: 1}
verify:
  forbid: ['^\s*assert (True|1)\s*$', 'suppress\((Base)?Exception\)', '^\s*except( (Base)?Exception)?:']
disturbances: [Features are merged without tests.]

preset:
  title: A coverage floor
  languages: [python]
  needs: [pytest, coverage]
  counts: coverage
  value: 3
  skill:
    why: Code that no test runs can break without anyone knowing until a user does.
    how: |
      - Work out what the uncovered lines promise to their callers, and test that through the public interface.
      - Use the fixtures and the style of the tests beside yours. Mock only what leaves the machine.
      - Break the code for a moment to see each new test fail, and then put it back.
      - If a test shows a bug, leave that test out and describe the bug. Never assert the wrong answer.
    language: python
    before: |
      from shop import postage


      def test_a_small_order_pays_postage():
          assert postage(10) == 5
    after: |
      from shop import postage


      def test_a_small_order_pays_postage():
          assert postage(10) == 5


      def test_postage_is_free_from_fifty():
          assert postage(50) == 0
    fake: |
      from shop import postage


      def test_a_small_order_pays_postage():
          assert postage(10) == 5


      def test_a_large_order():
          postage(50)
          assert True
    why_fake: The line runs, and the test would pass whatever it returned.
