"""Comments that tell a repository's linters and formatters to pass over a file of ours.

Their settings differ too much for one text to conform to all. The scripts' are in `loop/header.py.j2`.
"""

import re

from setpoint.config.skill import KEY, split
from setpoint.model.loop import Loop
from setpoint.system.templates import fill

_BIOME = "biome-ignore-all format: laid out by Setpoint"
# It reads no Markdown, and refuses a nested config.
_BIOME_1 = re.compile(rb'biomejs\.dev/schemas/1\.|"@biomejs/biome"\s*:\s*"\D*1\.')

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
    configs = list(loop.root.glob("biome.json*"))
    texts = (path.read_bytes() for path in (*configs, loop.root / "package.json") if path.is_file())
    if not configs or any(map(_BIOME_1.search, texts)) or (loop.root / loop.skill_dir).exists():
        return {}
    return {f"{loop.skill_dir}/biome.jsonc": fill("skill/biome.jsonc.j2").encode()}
