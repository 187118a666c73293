"""Frozen values that pass between stages, and the tables of modes and sensor kinds."""
