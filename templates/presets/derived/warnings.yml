set_point:
  goal: SUBJECT has no warnings to give.
  at_most: 0
controller: {batch: 8, unit: file}
disturbances: [A warning does not fail the build.]

preset:
  title: Warnings of SUBJECT
  value: 4
  skill:
    why: The team wants these rules, since EVIDENCE. Old warnings bury new ones, and keep a rule from becoming an error.
    how: Read the rule's documentation, fix the code as it says, and keep the behaviour.
    not_a_fix: A comment that suppresses the warning, or the same thing in a form that the rule does not know.
    skip: Where the fix would change behaviour in a way that no test covers.
