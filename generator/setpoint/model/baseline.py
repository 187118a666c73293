"""What a run learns about the untouched base, so that later runs need not validate it again."""

from setpoint.model.value import Value


class Leftovers(Value, frozen=True):
    """What the project's own commands do to a checkout. None of it belongs in a patch."""

    created: tuple[str, ...] = ()
    """New files and folders that git does not ignore."""
    rewritten: dict[str, str] = {}
    """The blob that each tracked file becomes, such as a stale lock file."""

    def __add__(self, other: "Leftovers") -> "Leftovers":
        return Leftovers(tuple(dict.fromkeys(self.created + other.created)), self.rewritten | other.rewritten)


class Baseline(Value, frozen=True):
    key: str = ""
    """A hash of the files and the commands that passed. Empty if that can no longer be relied on."""
    leftovers: Leftovers = Leftovers()
