"""Read source files: code apart from comments and strings, and what a patch adds to it."""
