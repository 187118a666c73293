"""The folder that all loops share: Setpoint itself as a wheel, its pinned dependencies, and the schema."""

import hashlib
from functools import cache

from setpoint.model.loop import RUNTIME_DIR, Design
from setpoint.render import schema, wheel
from setpoint.render.stamp import stamped
from setpoint.system.files import templates_dir

SCHEMA = "loop.schema.json"
WHEEL_PATH = f"{RUNTIME_DIR}/{wheel.FILE_NAME}"
REQUIREMENTS_PATH = f"{RUNTIME_DIR}/requirements.txt"


def install_arguments(design: Design) -> list[str]:
    """What follows `pip install`, run from the repository's root. Each item is one unquoted word."""
    if design.runtime.install:
        return [design.runtime.install]
    return ["--require-hashes", "-r", REQUIREMENTS_PATH]


def common_files() -> dict[str, bytes]:
    """What every loop needs."""
    texts = {
        SCHEMA: schema.as_json(),
        ".gitignore": _template("gitignore"),
        ".gitattributes": _template("gitattributes"),
    }
    return {f"{RUNTIME_DIR}/{name}": stamped(name, text) for name, text in texts.items()}


@cache
def vendored_files() -> dict[str, bytes]:
    """What a loop needs unless it has `runtime.install`."""
    pins = _template("requirements.txt")
    packed = wheel.pack(pins)
    own = f"./{WHEEL_PATH} \\\n    --hash=sha256:{hashlib.sha256(packed).hexdigest()}\n"
    return {WHEEL_PATH: packed, REQUIREMENTS_PATH: stamped(REQUIREMENTS_PATH, own + pins)}


def _template(name: str) -> str:
    return (templates_dir() / "runtime" / name).read_text(encoding="utf-8")
