"""The time limit on regular expressions that users write. One can backtrack for years."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from setpoint.errors import UsageError
from setpoint.text.markdown import one_line

PATTERN_SECONDS = 5


class SlowPatternError(UsageError):
    def __init__(self, pattern: str, where: str) -> None:
        super().__init__(
            f"the pattern `{one_line(pattern, 80)}` timed out on {where}: "
            f"its time limit is {PATTERN_SECONDS} seconds for a file",
            "simplify the pattern: a repeat within a repeat, as in `(a+)+`, can take years to fail",
        )


@contextmanager
def pattern_time_limit(pattern: str) -> Iterator[Callable[[str], None]]:
    """Raises SlowPatternError in the block. Call what it yields with each file's name, to start the clock.

    The clock counts processor time, so that a busy machine gives the same answer. Only a signal interrupts
    a search, and only the main thread gets one, so users' patterns belong there.
    """
    if threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return
    place = ""

    def start(path: str) -> None:
        nonlocal place
        place = path
        signal.setitimer(signal.ITIMER_VIRTUAL, PATTERN_SECONDS)

    def stop(*_: object) -> None:
        raise SlowPatternError(pattern, place)

    previous = signal.signal(signal.SIGVTALRM, stop)
    try:
        yield start
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
