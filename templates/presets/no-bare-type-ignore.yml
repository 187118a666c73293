name: no-bare-type-ignore
set_point:
  goal: Every type-ignore comment names the error that it ignores.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [PGH003]}
controller: {batch: 5}
verify:
  forbid: ['\bcast\(', '(:|->)\s*(\w+\.)?Any\b', 'no_type_check']
disturbances: [A bare ignore is the quickest way past a red type check.]

preset:
  title: Bare type-ignores
  languages: [python]
  value: 4
  rules: [PGH003]
  estimate: '#\s*type:\s*ignore\s*($|[^\[\s])'
  golden: 'type: ignore\['
  skill:
    why: A bare ignore hides every type error on its line, including the ones that arrive next year.
    how: |
      - Take the comment off and run the project's type checker to see the real error.
      - If there is none, the comment was stale and you are done.
      - If the code or its annotation is wrong, fix that.
      - Otherwise put the comment back with exactly the codes that the checker printed.
    language: python
    before: |
      def mark(handler: object) -> None:
          handler.is_public = True  # type: ignore
    after: |
      def mark(handler: object) -> None:
          handler.is_public = True  # type: ignore[attr-defined]
    fake: |
      from typing import Any, cast


      def mark(handler: object) -> None:
          cast(Any, handler).is_public = True
    why_fake: The checker is as blind as before, and now no comment admits it.
