"""One stateful fake GitHub on loopback: real git over HTTP, and the REST routes that Setpoint uses.

Tests get it as the `github` fixture. They call host.py and site.py; the product talks to the rest.
"""

from tests.rig.github.records import ACTIONS_BOT
from tests.rig.github.server import serve
from tests.rig.github.site import GitHub

__all__ = ["ACTIONS_BOT", "GitHub", "serve"]
