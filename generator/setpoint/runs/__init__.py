"""Whole runs: the gate, a run on a developer's machine or another CI system, and the workflow's steps."""
