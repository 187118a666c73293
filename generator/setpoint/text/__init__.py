"""Filling templates, and keeping other people's text inert."""
