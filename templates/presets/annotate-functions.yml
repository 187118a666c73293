name: annotate-functions
set_point:
  goal: Python functions declare their argument and return types.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [ANN001, ANN201]}
controller: {batch: 12}
verify:
  forbid: ['(:|->)\s*(\w+\.)?Any\b', '\bcast\(']
disturbances: [New functions follow the unannotated ones beside them.]

preset:
  title: Missing annotations
  languages: [python]
  value: 2
  rules: [ANN001, ANN201]
  golden: '\) -> \w'
  skill:
    why: A type checker skips the body of a function that has no annotations, and trusts all of its callers.
    how: |
      - Work the types out from the body, the callers and the tests; do not guess from names.
      - Accept the widest type that works, such as `Iterable`, and return the exact one.
      - Use only syntax that the project's oldest Python runs. Change no behaviour.
      - Run the project's type checker, if it has one. Skip a target whose honest type is `Any`.
    language: python
    before: |
      def total(prices, discount):
          return sum(prices) * (1 - discount)
    after: |
      from collections.abc import Iterable


      def total(prices: Iterable[float], discount: float) -> float:
          return sum(prices) * (1 - discount)
    fake: |
      from typing import Any


      def total(prices: Any, discount: Any) -> Any:
          return sum(prices) * (1 - discount)
    why_fake: "`Any` is what the checker assumed already."
