set_point:
  goal: The code passes SUBJECT, so that the rule can be switched on.
  at_most: 0
controller: {batch: 8, unit: file}
disturbances: [Nothing reports a new finding while the rule is off.]

preset:
  title: Switch on SUBJECT
  value: 3
  skill:
    why: The team wants `SUBJECT`, and EVIDENCE.
    how: Read the rule's documentation, fix the code as it says, and keep the behaviour.
    not_a_fix: A comment that suppresses the finding, or the same thing in a form that the rule does not know.
    skip: Where the rule is simply wrong about the code.
