name: no-print
set_point:
  goal: Library code logs; it never prints.
  at_most: 0
scope:
  change: [shop/]
sensor:
  kind: regex
  with: {pattern: '\bprint\('}
controller:
  batch: 3
actuator:
  kind: command
  run: python3 tools/print_to_logging.py
  golden: [shop/refunds.py]
verify:
  commands: [python3 -m unittest discover -s tests]
disturbances: [Teammates add prints while debugging.]
