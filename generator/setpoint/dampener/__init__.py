"""Report the findings that other people's pull requests add."""
