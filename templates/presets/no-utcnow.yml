name: no-utcnow
set_point:
  goal: Times in UTC carry their zone; the deprecated utcnow() is gone.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [DTZ003, DTZ004]}
controller: {batch: 4}
verify:
  forbid: ['datetime\.(now|today)\(\)', 'getattr\(.*utcnow']
disturbances: [Old examples still teach `utcnow()`.]

preset:
  title: Deprecated utcnow()
  languages: [python]
  value: 4
  estimate: '\.utc(now|fromtimestamp)\('
  golden: 'now\((tz=)?(\w+\.)*(utc|UTC)\)'
  skill:
    why: "`utcnow()` gives a time with no zone, which `timestamp()` and `astimezone()` then read as local."
    how: |
      - Use `datetime.now(timezone.utc)` or `datetime.fromtimestamp(seconds, timezone.utc)`.
      - Follow the value. Comparing it with a naive time now raises, and `isoformat()` gains `+00:00`.
      - Where a column or a wire format needs a naive time, drop the zone at that edge only.
    language: python
    before: |
      from datetime import datetime


      def issued_at():
          return datetime.utcnow().timestamp()
    after: |
      from datetime import datetime, timezone


      def issued_at():
          return datetime.now(timezone.utc).timestamp()
    fake: |
      from datetime import datetime


      def issued_at():
          return datetime.now().timestamp()
    why_fake: The time still has no zone, and is now local as well.
