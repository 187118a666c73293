"""Comments that tell a repository's linters and formatters to pass over a file of ours.

Their settings differ too much for one text to conform to all. The scripts' are in `loop/header.py.j2`.
"""

from setpoint.model.loop import Loop
from setpoint.model.skill import KEY, split
from setpoint.text.templates import fill

_BIOME = "biome-ignore-all format: laid out by Setpoint"

# Prettier and oxfmt skip a whole document only if their comment is the last before `---`.
YAML = f"# yamllint disable\n# eslint-disable\n# {_BIOME}\n# prettier-ignore\n---\n"

# ruff obeys the comment of blacken-docs too.
_MARKDOWN = (_BIOME, "markdownlint-disable-file", "blacken-docs:off", "prettier-ignore-start")


def markdown(text: str) -> str:
    front, body = split(text)
    head = KEY.sub(r"# prettier-ignore\n\g<0>", front) + "---\n\n" if front else ""
    comments = "".join(f"<!-- {comment} -->\n" for comment in _MARKDOWN)
    return f"{head}{comments}\n{body.strip()}\n\n<!-- prettier-ignore-end -->\n"


def config_files(loop: Loop) -> dict[str, bytes]:
    """For a new skill in a repository with Biome, which no comment keeps from the front matter."""
    if not any(loop.root.glob("biome.json*")) or (loop.root / loop.skill_dir).exists():
        return {}
    return {f"{loop.skill_dir}/biome.jsonc": fill("skill/biome.jsonc.j2").encode()}
