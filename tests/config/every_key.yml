version: 1
name: no-print
notes: Why we chose this.
set_point:
  goal: Library code logs; it never prints.
  at_most: 0
scope:
  change: [src/]
  measure: [src/]
  read: [docs/]
  exclude: [src/vendor/]
setup: [uv sync --locked]
sensor:
  kind: ruff
  with: {select: [T201]}
  run: uv run ruff
  count_suppressed: true
  lagging: false
  timeout_minutes: 2.5
controller:
  batch: 4
  batch_range: [2, 12]
  order: hotspot
  chosen_by: script
  cycles: 2
actuator:
  kind: claude-code
  secret: AGENT_KEY
  model: sonnet
  version: 2.1.358
  max_turns: 40
  max_usd: 1.5
  codemod: uv run ruff check --fix --select T201
  golden: [src/app/orders.py]
  repairs: 2
verify:
  commands:
    - uv run pytest -q
    - run: npm test
      cwd: web
      env: {TZ: UTC}
      secrets: [NPM_TOKEN]
  max_diff_lines: 200
  forbid: ['sys\.stdout\.write']
  relax: [tests]
flow:
  schedule: 17 5 * * 1-5
  timezone: Europe/Paris
  max_open_prs: 2
  fill: true
  label: logging
  branch_prefix: bots/logging/
  title_prefix: "refactor: "
  reviewers: [maintainer]
  draft: true
  iterate: false
  max_failures: 4
  monthly_usd: 50
dampener: advisory
disturbances: [Teammates add prints while debugging.]
heal: {on_failure: false, auto: [stale-path], max_per_run: 2}
feedback: {scope: platform, server_url: "https://feedback.example.com", skills: [no-print]}
github:
  runner: [self-hosted, linux]
  steps:
    - run: echo ready
  services: {db: {image: "postgres:17"}}
  env: {CI_MODE: loop}
  environment: agents
  ledger_branch: loop-records
  fork: acme/shop
  token: {secret: LOOP_TOKEN}
paths: {scripts: ci-scripts/no-print, skill: .agents/skills/no-print, memory: docs/no-print.md}
runtime: {install: "setpoint @ git+https://example.com/setpoint@0123abc"}
