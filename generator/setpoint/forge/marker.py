"""The hidden marker that ties a pull request, issue or comment to a loop. Trusted only with its author."""

import re

MARKER_VERSION = 1
_MARKER = re.compile(r"<!-- setpoint:(loop=[a-z0-9-]+;version=\d+(?:;[a-z_-]+=[^;\s]*)*) -->")


def marker(name: str, **pairs: object) -> str:
    more = "".join(f";{key}={value}" for key, value in pairs.items())
    return f"<!-- setpoint:loop={name};version={MARKER_VERSION}{more} -->"


def read_marker(text: str) -> dict[str, str]:
    """The pairs of the text's last marker, `loop` among them; empty if it has none."""
    found = _MARKER.findall(text)
    return dict(pair.split("=", 1) for pair in found[-1].split(";")) if found else {}
