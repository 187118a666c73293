set_point:
  goal: No file needs a rule switched off or suppressed to pass ESLint.
  at_most: 0
sensor: {kind: eslint, count_ignored: true}
controller: {batch: 8, unit: file}
verify:
  forbid: ['\bas (any|never|unknown as)\b']
disturbances: [A rule that is off for a file also hides what is added to that file later.]

preset:
  title: ESLint's exemptions
  skill:
    why: The team has chosen these rules, and put off applying them to these files.
    how: |
      - Fix the code as the rule's message says, and keep its behaviour.
      - In `eslint-suppressions.json`, lower the count with each fix; `eslint --prune-suppressions` does that.
      - In the config, take a file out of its block once it is clean, and the block out once it has no file.
    not_a_fix: An `eslint-disable` comment in place of the entry, or a wider pattern in place of two narrow ones.
    skip: Where a comment in the config gives a reason that still holds.
