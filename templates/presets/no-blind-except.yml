name: no-blind-except
set_point:
  goal: Python code catches only the exceptions that it can handle.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [BLE001, E722]}
  count_suppressed: true
controller: {batch: 3}
verify:
  forbid: ['suppress\((Base)?Exception\)', '\bfrom None\b', '=\s*\(?(Base)?Exception,?\)?\s*$']
disturbances: [A quick fix wraps a flaky call in `except Exception`.]

preset:
  title: Blind excepts
  languages: [python]
  value: 5
  rules: [BLE001]
  estimate: '^\s*except( (Base)?Exception( as \w+)?)?:'
  golden: 'except \(?\w+Error\b'
  skill:
    why: A handler that catches everything also catches typos and broken invariants, and hides them.
    how: |
      - Read what the `try` block calls, and list what those calls really raise.
      - Catch exactly those types, and shrink the block to the lines that raise them.
      - At a boundary that must survive anything, such as a worker's main loop or a plugin hook, keep the
        broad handler and log the traceback with `logger.exception`.
      - Skip the target if you cannot tell what is raised, and say what you checked.
    language: python
    before: |
      def read_port(path):
          try:
              return int(path.read_text())
          except Exception:
              return 8080
    after: |
      def read_port(path):
          try:
              return int(path.read_text())
          except (OSError, ValueError):
              return 8080
    fake: |
      from contextlib import suppress


      def read_port(path):
          with suppress(Exception):
              return int(path.read_text())
          return 8080
    why_fake: It swallows the same errors in a form that the linter does not know.
