"""What a scripted model says when it is asked to draft a loop."""

import json

from tests.rig.model import Say

GOAL = "Nothing uses the old HTTP client."
BAD = "import old_http\n\n\ndef load(url):\n    return old_http.get(url)\n"
GOOD = "import httpx\n\n\ndef load(url):\n    return httpx.get(url, timeout=5)\n"


def draft(**changes):
    """A good one, but for the changes."""
    return {
        "name": "leave-old-http",
        "sensor": {"kind": "regex", "with": {"pattern": r"\bold_http\.get\("}},
        "scope": {"change": ["src/"]},
        "examples": {"beside": "src/shop/orders.py", "bad": BAD, "good": GOOD},
        "forbid": ["import old_http as"],
        "skill": {
            "why": "The old client has no timeouts.",
            "how": "Call `httpx.get` with a timeout.",
            "not_a_fix": "Wrapping the old client.",
            "skip": "Leave streaming downloads.",
        },
    } | changes


def says(answer):
    return Say(f"Here is the loop.\n\n```yaml\n{json.dumps(answer, indent=2)}\n```\n")
