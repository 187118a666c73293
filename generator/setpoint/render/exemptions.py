"""Comments that tell a repository's linters and formatters to pass over a file of ours.

Their settings differ too much for one text to conform to all. The scripts' are in `loop/header.py.j2`.
"""

from setpoint.model.skill import KEY, split

# Prettier and oxfmt skip a whole document only if their comment is the last before `---`.
YAML = "# yamllint disable\n# eslint-disable\n# prettier-ignore\n---\n"

# ruff obeys the comment of blacken-docs too.
_MARKDOWN = "<!-- markdownlint-disable-file -->\n<!-- blacken-docs:off -->\n<!-- prettier-ignore-start -->\n"


def markdown(text: str) -> str:
    front, body = split(text)
    head = KEY.sub(r"# prettier-ignore\n\g<0>", front) + "---\n\n" if front else ""
    return f"{head}{_MARKDOWN}\n{body.strip()}\n\n<!-- prettier-ignore-end -->\n"
