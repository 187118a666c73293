"""The base of every value that passes between stages."""

import msgspec


class Value(msgspec.Struct, frozen=True):
    """Immutable, comparable and serialisable. Change one with `msgspec.structs.replace`."""
