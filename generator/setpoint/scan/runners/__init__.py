"""Task runners: programs whose real work is written down in a file of the repository."""
