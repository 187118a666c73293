name: no-suppressions
set_point:
  goal: Warnings are fixed, not silenced.
  at_most: 0
sensor:
  kind: regex
  with:
    pattern: '#\s*(noqa|ruff:\s*(noqa|ignore|disable)|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|nosec|rubocop:(disable|todo))\b|(//|/\*)\s*(eslint-disable|biome-ignore|@ts-(ignore|nocheck)|nolint)|#!?\[(cfg_attr\(.*\b)?allow\(|@Suppress(Warnings)?\('
controller: {batch: 5}
verify:
  forbid: ['\bcast\(', '\bas (any|unknown as)\b', '\b(getattr|eval|exec)\(']
disturbances: [A suppression is the quickest way to a green build.]

preset:
  title: Suppression comments
  value: 3
  skill:
    why: Each suppression is a warning that someone put off, and many outlive their reason.
    how: |
      - Take the marker off and run the tool that it silenced.
      - If the tool has nothing to say, the marker was stale and you are done.
      - Otherwise fix what it reports, keeping every behaviour that works.
      - Skip a marker that gives a reason which still holds, or where the tool is simply wrong.
    language: python
    before: |
      def greeting(name: str | None) -> str:
          return "Dear " + name  # type: ignore[operator]
    after: |
      def greeting(name: str | None) -> str:
          return "Dear " + (name or "customer")
    fake: |
      from typing import cast


      def greeting(name: str | None) -> str:
          return "Dear " + cast(str, name)
    why_fake: The cast silences the same warning, and the code still fails on None.
