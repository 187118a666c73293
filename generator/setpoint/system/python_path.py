"""Keep Python, started in a scratch tree, from importing the user's checkout in place of that tree."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

SOURCE_NOTE = ".git/setpoint-source"
"""In a scratch tree, the file that names the checkout which it was made from."""


def redirected(env: Mapping[str, str], tree: Path) -> dict[str, str]:
    """A PYTHONPATH that leads to the tree where the given one, or an editable install, led to its source."""
    if not (tree / SOURCE_NOTE).is_file():
        return {}
    source = Path(os.fsdecode((tree / SOURCE_NOTE).read_bytes()))
    given = [entry for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry]
    folders = (folder.resolve() for folder in (*map(Path, given), *_editable(env)) if folder.is_absolute())
    ours = [str(tree / folder.relative_to(source)) for folder in folders if folder.is_relative_to(source)]
    return {"PYTHONPATH": os.pathsep.join([*ours, *given])} if ours else {}


def _editable(env: Mapping[str, str]) -> Iterator[Path]:
    """Where the projects are that the Python on PATH has installed with `-e`."""
    if not (python := shutil.which("python3", path=env.get("PATH"))):
        return
    for note in Path(python).parents[1].glob("lib/python*/site-packages/*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError, KeyError):
            if (origin := json.loads(note.read_bytes()))["dir_info"]["editable"]:
                project = Path(unquote(urlsplit(origin["url"]).path))
                yield project / "src" if (project / "src").is_dir() else project
