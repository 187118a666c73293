"""Git, other programs, scratch trees, templates and the file system."""
