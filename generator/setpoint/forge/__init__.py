"""GitHub: the only package that imports PyGithub. Everything leaves it as a plain value."""
