"""Try a loop as its first scheduled run will meet it, for `check --run` and `init`."""
