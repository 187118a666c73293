name: small-files
set_point:
  goal: No source file is longer than 1,000 lines.
  at_most: 0
sensor:
  kind: file-length
  with: {max_lines: 1000}
controller: {batch: 1}
verify:
  max_diff_lines: 1500
  forbid: ['(?i)\b(import|from|require|mod)\b.*(part|chunk)_?\d\b', '^from \S+ import \*', '^.{400}']
disturbances: [New code goes into the file that already holds everything.]

preset:
  title: Oversized files
  value: 2
  rules: [max-lines]
  skill:
    why: Nobody reads a file of this size whole, and every branch conflicts in it.
    how: |
      - Find a group of definitions that belong together and need little from the rest.
      - Move it, unchanged, to a new file that is named after its job. One such move is enough for a change.
      - Keep every public name importable from where it was, and add no import cycle.
      - Never shorten a file by joining lines or deleting comments. Skip a file that is one table of data.
    language: python
    before: |
      def tax(order):
          return round(order.net * order.country.rate, 2)


      def invoice(order):
          return {"net": order.net, "tax": tax(order)}
    after: |
      from shop.taxes import tax


      def invoice(order):
          return {"net": order.net, "tax": tax(order)}
    fake: |
      from shop.orders_part2 import *


      def invoice(order):
          return {"net": order.net, "tax": tax(order)}
    why_fake: The file was cut at a line number, not at a seam, so both halves must still be read together.
