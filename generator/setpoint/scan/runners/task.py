"""What every task runner yields."""

from typing import NamedTuple


class Task(NamedTuple):
    name: str
    call: str
    """The command that starts it."""
    script: str
    """What it runs, as shell text; a task that it depends on appears as a call."""
    cwd: str
    source: str
