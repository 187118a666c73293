"""Pure functions on text, most of which keep other people's text inert."""
