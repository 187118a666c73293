set_point:
  goal: The project's own code no longer uses the deprecated SUBJECT.
  at_most: 0
sensor: {kind: regex}
controller: {batch: 8, unit: file}
disturbances: [New code copies the calls beside it.]

preset:
  title: Deprecated SUBJECT
  value: 4
  skill:
    why: "`SUBJECT` cannot be removed while the project itself uses it, and EVIDENCE."
    how: |
      - Read the note on its declaration, which should name the replacement, and code that uses that already.
      - Move the caller to the replacement, keep its behaviour, and drop the import.
    not_a_fix: An alias or a wrapper for it, or a copy of its body.
    skip: Where the line exports it, or supports it for users who still rely on it.
