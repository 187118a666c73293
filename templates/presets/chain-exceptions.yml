name: chain-exceptions
set_point:
  goal: An exception raised in a handler names its cause.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [B904]}
controller: {batch: 8}
verify:
  forbid: ['\bfrom None\b', '__suppress_context__']
disturbances: [New handlers are copied from old ones.]

preset:
  title: Exceptions without a cause
  languages: [python]
  value: 3
  rules: [B904]
  golden: '\) from (e|err|exc|error)\b'
  skill:
    why: Without `from`, a traceback says that the handler itself crashed, and `__cause__` is empty.
    how: |
      - Bind the caught exception with `as`, and raise the new one `from` it.
      - Leave the type and the message as they are: callers and tests depend on both.
      - Skip the target if the cause may hold a secret or must stay hidden; a person decides that.
    language: python
    before: |
      def price(prices, item):
          try:
              return prices[item]
          except KeyError:
              raise ValueError(f"{item} is not for sale")
    after: |
      def price(prices, item):
          try:
              return prices[item]
          except KeyError as error:
              raise ValueError(f"{item} is not for sale") from error
    fake: |
      def price(prices, item):
          try:
              return prices[item]
          except KeyError:
              raise ValueError(f"{item} is not for sale") from None
    why_fake: It throws the cause away, so the traceback says less than before.
