set_point:
  goal: No file is excluded from a cop in .rubocop_todo.yml.
  at_most: 0
sensor: {kind: regex}
controller: {batch: 3, order: sensor}
disturbances: [Generating the file again adds every new offence to it.]

preset:
  title: RuboCop's to-do list
  languages: [ruby]
  value: 5
  skill:
    why: The file lists what the team agreed to fix when it adopted each cop.
    how: |
      - Delete the target's line, and run `rubocop --only COP FILE` to see what it hid.
      - Fix those offences and keep the behaviour. Try `--autocorrect` first, and read what it does.
      - Delete a cop's whole record, with its comments, once it excludes no file.
    not_a_fix: A `rubocop:disable` or `rubocop:todo` comment, or the same exclusion in `.rubocop.yml`.
    skip: Where the fix would change a public interface or a migration that has run.
