set_point:
  goal: No file needs an entry in ruff's per-file ignores to hide a fault.
  at_most: 0
sensor: {kind: ruff, count_ignored: true}
controller: {batch: 8, unit: file}
disturbances: [An entry for a whole file also hides what is added to that file later.]

preset:
  title: ruff's per-file ignores
  skill:
    why: An entry hides every finding of its rule in its files, also those that are written tomorrow.
    how: |
      - `ruff rule CODE` says what a rule wants and why. Fix the code that way, and keep its behaviour.
      - When an entry's last finding is fixed, take the rule out of the entry, or the entry out of the table,
        with any comment that is only about it.
    not_a_fix: A `noqa` comment in place of the entry, or a wider pattern in place of two narrow ones.
    skip: Where a comment on the entry gives a reason that still holds, or a test needs the very thing that the rule forbids.
