# yaml-language-server: $schema=../runtime/loop.schema
# The design of this loop. After an edit, run `setpoint render no-suppressions`.
version: 1
name: no-suppressions
set_point:              # the target: at_most, at_least or direction
  goal: Warnings are fixed, not silenced.
  at_most: 0
scope:                  # gitignore-style patterns: change, measure, read, exclude
  change: [/generator/**/*.py]
setup:                  # installs the project
  - scripts/prepare test
sensor:                 # measures the gap
  kind: regex
  with:
    pattern: '#\s*(noqa|ruff:\s*(noqa|ignore|disable)|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|nosec|rubocop:(disable|todo))\b|(//|/\*)\s*(eslint-disable|biome-ignore|@ts-(ignore|nocheck)|nolint)|#!?\[allow\(|@Suppress(Warnings)?\('
controller:             # picks one reviewable batch
  batch: 2
  order: easiest
actuator:               # makes the change
  kind: claude-code
  golden:
    - generator/setpoint/sensors/adapter.py
    - generator/setpoint/sensors/coverage_reports.py
verify:                 # what a change must pass, besides the built-in guards
  commands:
    - ruff check
    - mypy
    - scripts/test --quick
  forbid:
    - '\bcast\('
    - '\b(getattr|eval|exec)\('
flow:                   # when the loop runs, and how many pull requests may wait
  schedule: weekly
  max_open_prs: 1
dampener: advisory      # reports findings that others add: off, advisory or blocking
disturbances:           # what widens the gap
  - A suppression is the quickest way to a green build.
github:                 # goes into the workflow
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      with:
        python-version: '3.11'
