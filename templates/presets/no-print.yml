name: no-print
set_point:
  goal: Library code logs; it never prints.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [T201, T203]}
controller: {batch: 8}
verify:
  forbid: ['sys\.std(out|err)\.write', '=\s*print\b', 'builtins\.print', 'import print as']
disturbances: [Teammates add prints while debugging.]

preset:
  title: Prints in library code
  languages: [python]
  leave_out: [__main__.py, cli.py, cli/, scripts/]
  value: 3
  rules: [T201]
  estimate: '^\s*p?print\('
  golden: '\blog(ger)?\.(debug|info|warning)\('
  skill:
    why: Printed text has no level and no source, and whoever imports the code cannot turn it off.
    how: |
      - Use the logger that the module or its neighbours already have; else `logging.getLogger(__name__)`.
      - Choose the level by who needs the line, and pass values as arguments, not in an f-string.
      - Delete a print that is plainly left over from debugging.
      - Skip a print that is the program's own output, which a user or a pipe reads.
    language: python
    before: |
      def charge(order):
          print(f"charging {order.id}")
          return order.pay()
    after: |
      import logging

      logger = logging.getLogger(__name__)


      def charge(order):
          logger.info("charging %s", order.id)
          return order.pay()
    fake: |
      import sys


      def charge(order):
          sys.stdout.write(f"charging {order.id}\n")
          return order.pay()
    why_fake: It still prints.
