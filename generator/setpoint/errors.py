"""Expected failures. Each says what went wrong and how to recover; only the CLI prints them."""


class SetpointError(Exception):
    exit_code = 3

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class UsageError(SetpointError):
    """Wrong usage, or a bad file of the user's."""

    exit_code = 2


class OutsideError(SetpointError):
    """Something outside broke: a sensor, an agent, git or GitHub."""
