"""Git, other programs and the file system."""
