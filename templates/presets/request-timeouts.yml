name: request-timeouts
set_point:
  goal: Every HTTP request has a time limit.
  at_most: 0
sensor:
  kind: ruff
  with: {select: [S113]}
controller: {batch: 5}
verify:
  forbid: ['timeout\s*=\s*(None|float\(|math\.inf|[\d_]{5})', '[sS]ession\(\)\.\w+\(']
disturbances: ["`requests` waits for ever unless it is told otherwise."]

preset:
  title: Requests with no timeout
  languages: [python]
  value: 5
  rules: [S113]
  estimate: '\brequests\.(get|post|put|patch|delete|head)\((?!.*timeout).*\)'
  golden: '\btimeout='
  skill:
    why: One silent server holds a request with no timeout, and its worker, for ever.
    how: |
      - Use the project's own timeout setting if there is one; else add a named constant.
      - Fit the limit to the call: seconds for an API, longer for a download.
      - Check what the caller does when `requests.Timeout` is raised, and say so in your message.
    language: python
    before: |
      import requests


      def rates(url):
          return requests.get(url).json()
    after: |
      import requests

      TIMEOUT_SECONDS = 10


      def rates(url):
          return requests.get(url, timeout=TIMEOUT_SECONDS).json()
    fake: |
      import requests


      def rates(url):
          return requests.Session().get(url).json()
    why_fake: The linter does not follow a session, and the call can still hang.
