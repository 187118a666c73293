"""The folder that all loops share: Setpoint itself as wheels, its pinned dependencies, and the schema."""

import hashlib
import re
from functools import cache
from pathlib import Path

from setpoint import __version__
from setpoint.model.design import Design
from setpoint.model.loop import LOOPS_DIR, RUNTIME_DIR
from setpoint.render import schema, wheel
from setpoint.render.header import stamped, state, version_of
from setpoint.system.files import templates_dir

# JSON has no comment that would exempt it from formatters, but they go by the extension.
SCHEMA = "loop.schema"
WHEEL_PATH = f"{RUNTIME_DIR}/{wheel.FILE_NAME}"
REQUIREMENTS_PATH = f"{RUNTIME_DIR}/requirements.txt"
# Dependabot reads `*.txt` and `*.in`, and Renovate `*requirements*.txt` and `.pip`. Neither reads this.
LOCK_PATH = f"{RUNTIME_DIR}/pins.lock"
_DEPENDENCIES_PATH = f"{RUNTIME_DIR}/dependencies.lock"
_BUILD_PATH = f"{RUNTIME_DIR}/build.lock"

_FIRST_SCHEMA = "loop.schema.json"
_LOCKED_WHEEL = re.compile(r"(?m)^\./(\S+\.whl) \\\s+--hash=sha256:(\w+)")


def install_arguments(design: Design) -> list[str]:
    """What names Setpoint to `pip install`, run from the repository's root. Each is one unquoted word."""
    if design.runtime.install:
        return [design.runtime.install]
    return ["--require-hashes", "-r", REQUIREMENTS_PATH]


def installations(design: Design) -> list[list[str]]:
    """What follows each `uv pip install` in a workflow. None of them chooses a version."""
    if not design.runtime.install:
        return [install_arguments(design)]
    return [
        ["--require-hashes", "-r", _DEPENDENCIES_PATH],
        ["--no-deps", "--build-constraints", _BUILD_PATH, *install_arguments(design)],
    ]


def hosted_files() -> dict[str, bytes]:
    """What a loop with `runtime.install` needs: the pins of all that is installed with Setpoint."""
    names = {_DEPENDENCIES_PATH: "requirements.txt", _BUILD_PATH: "build.txt"}
    return {path: stamped(path, _template(name)) for path, name in names.items()}


def common_files(root: Path, new_config: bytes = b"") -> dict[str, bytes | None]:
    """What every loop needs. The schema also has its first name, for as long as a `loop.yml` uses that."""
    texts = {
        SCHEMA: schema.as_json(),
        ".gitignore": _template("gitignore"),
        ".gitattributes": _template("gitattributes"),
    }
    configs = [path.read_bytes() for path in root.glob(f"{LOOPS_DIR}/*/loop.yml") if path.is_file()]
    if any(f"runtime/{_FIRST_SCHEMA}".encode() in config for config in (*configs, new_config)):
        texts[_FIRST_SCHEMA] = texts[SCHEMA]
    first = f"{RUNTIME_DIR}/{_FIRST_SCHEMA}"
    unused: dict[str, bytes | None] = {first: None} if version_of(root / first) else {}
    return unused | {f"{RUNTIME_DIR}/{name}": stamped(name, text) for name, text in texts.items()}


@cache
def vendored_files() -> dict[str, bytes]:
    """What a loop needs unless it has `runtime.install`."""
    pins = _template("requirements.txt")
    wheels = {f"{RUNTIME_DIR}/{name}": content for name, content in wheel.pack(pins).items()}
    own = "".join(f"./{path} \\\n    --hash=sha256:{_hash(content)}\n" for path, content in wheels.items())
    return wheels | {
        LOCK_PATH: stamped(LOCK_PATH, own + pins),
        REQUIREMENTS_PATH: stamped(REQUIREMENTS_PATH, f"\n-r {Path(LOCK_PATH).name}\n"),
    }


def no_vendored_files(root: Path) -> dict[str, bytes | None]:
    """The deletion of any build, which may have more parts than this one."""
    parts = [f"{RUNTIME_DIR}/{path.name}" for path in sorted((root / RUNTIME_DIR).glob(wheel.PART_NAMES))]
    return dict.fromkeys([WHEEL_PATH, *parts, LOCK_PATH, REQUIREMENTS_PATH])


def is_another_build(root: Path) -> bool:
    """Whether the vendored Setpoint is whole and of this version, but was packed from other sources."""
    lock, ours = root / LOCK_PATH, vendored_files()
    return (
        version_of(lock) == __version__
        and state(lock, ours[LOCK_PATH]) == "stale"
        and state(root / REQUIREMENTS_PATH, ours[REQUIREMENTS_PATH]) == "current"
        and all(
            (root / path).is_file() and _hash((root / path).read_bytes()) == locked
            for path, locked in _LOCKED_WHEEL.findall(lock.read_text("utf-8"))
        )
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _template(name: str) -> str:
    return (templates_dir() / "runtime" / name).read_text(encoding="utf-8")
