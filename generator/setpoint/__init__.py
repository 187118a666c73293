"""Control loops for code."""

__version__ = "0.2.0"
