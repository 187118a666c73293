set_point:
  goal: No code imports SUBJECT.
  at_most: 0
sensor: {kind: regex}
controller: {batch: 3, unit: file}
disturbances: [New code copies the imports beside it.]

preset:
  title: Leave SUBJECT
  value: 4
  skill:
    why: "The project seems to be leaving `SUBJECT`: EVIDENCE."
    how: |
      - `git log -p -S SUBJECT` shows how the maintainers have replaced it elsewhere. Do as they did.
      - Move the whole file over, and keep its behaviour.
    not_a_fix: Importing it through another module, or copying its code in.
    skip: Where the history shows no replacement for what this file uses.
