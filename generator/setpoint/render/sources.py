"""Where a workflow gets things from: the checkout's extras, a company's index, and the project's own uv."""

import json
import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from setpoint.config.constraints import commands
from setpoint.model.loop import Loop

_REQUIRES_UV = re.compile(rb"""(?ms)(\A|^\[tool\.uv\])(?:(?!^\[).)*?^\s*["']?required-version\b""")


def checkout_inputs(loop: Loop) -> str:
    """For actions/checkout, as the start of a YAML flow mapping."""
    checkout = loop.github.checkout
    # A fork's pull request has no secrets, and may need none.
    token = checkout.token and f"${{{{ secrets.{checkout.token} || github.token }}}}"
    inputs = {"lfs": checkout.lfs, "submodules": checkout.submodules, "token": token}
    return "".join(f"{name}: {json.dumps(value)}, " for name, value in inputs.items() if value)


def index_variables(loop: Loop) -> dict[str, str]:
    """For the step that installs Setpoint. The user's name is the address's, or else `__token__`."""
    if not (index := loop.github.index):
        return {}
    if not index.secret:
        return {"UV_DEFAULT_INDEX": index.url}
    parts = urlsplit(index.url)
    return {
        "UV_DEFAULT_INDEX": "company=" + parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
        "UV_INDEX_COMPANY_USERNAME": unquote(parts.username or "__token__"),
        "UV_INDEX_COMPANY_PASSWORD": f"${{{{ secrets.{index.secret} }}}}",
    }


def uv_version_file(loop: Loop) -> str:
    """Quoted: the file in which the project demands a version of uv, which Setpoint's pin may not meet."""
    if any(str(step.get("uses")).startswith("astral-sh/setup-uv@") for step in loop.github.steps):
        return ""
    for folder in dict.fromkeys([".", *(command.cwd for _, command in commands(loop))]):
        for path in (PurePosixPath(folder, name) for name in ("uv.toml", "pyproject.toml")):
            if (loop.root / path).is_file() and _REQUIRES_UV.search((loop.root / path).read_bytes()):
                return json.dumps(str(path))
    return ""
