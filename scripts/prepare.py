"""Install what the demo or the tests need, inside the checkout: `python3 scripts/prepare.py demo|test`.

Each step leaves a stamp of its inputs and is repeated only when they change. Standard library only.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
TOOLS = ROOT / ".tools"
BIN = TOOLS / "bin"
DEV_PINS = ROOT / "requirements-dev.txt"
PATH = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


class Unavailable(Exception):
    """An installer is missing, or it failed."""


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    if not shutil.which(command[0], path=PATH):
        raise Unavailable(f"installing it needs {command[0]}, which is not on PATH")
    done = subprocess.run(
        command,
        env={**(os.environ if env is None else env), "PATH": PATH},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise Unavailable(f"`{' '.join(map(str, command))}` failed:\n{done.stdout[-1500:].strip()}")


def pip(*arguments: str | Path) -> None:
    if not (VENV / "bin/pip").exists():
        run(sys.executable, "-m", "venv", VENV)
    run(VENV / "bin/python", "-m", "pip", *arguments)


def once(name: str, home: Path, inputs: object, install: Callable[[], None]) -> None:
    """Call `install`, unless it has already filled `home` from the same inputs."""
    stamp = home / f".{name}.stamp"
    digest = hashlib.sha256(json.dumps([str(ROOT), inputs]).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"installing {name}", file=sys.stderr)
    install()
    stamp.write_text(digest)


def from_conda(home: Path, pin: dict[str, Any]) -> Path:
    run(
        "micromamba", "create", "-y", "-p", home, "--override-channels", "-c", "conda-forge", *pin["packages"]
    )
    return home / "bin"


def from_pypi(home: Path, pin: dict[str, Any]) -> Path:
    run(VENV / "bin/uv", "venv", "--python", sys.executable, home)
    run(VENV / "bin/uv", "pip", "install", "--python", home, "--compile-bytecode", *pin["packages"])
    return home / "bin"


def from_npm(home: Path, pin: dict[str, Any]) -> Path:
    flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--save-exact"]
    run("npm", "install", "--prefix", home, *flags, *pin["packages"])
    if "then" in pin:
        # The script may start the agent, which must see nothing of this machine's own settings.
        with tempfile.TemporaryDirectory() as empty:
            offline = [sys.executable, ROOT / "tests/rig/network.py"]
            run(*offline, "node", home / "node_modules" / pin["then"], env={"HOME": empty})
    return home / "node_modules/.bin"


INSTALLERS = {"conda": from_conda, "pypi": from_pypi, "npm": from_npm}


def install_program(installer: str, home: Path, pin: dict[str, Any]) -> None:
    shutil.rmtree(home, ignore_errors=True)
    links = [BIN / name for name in pin.get("links", [])]
    for link in links:
        link.unlink(missing_ok=True)
    folder = INSTALLERS[installer](home, pin)
    for link in links:
        link.symlink_to(folder / link.name)


def prepare_programs() -> None:
    """Install each pinned program, and note for the tests why any could not be had."""
    BIN.mkdir(exist_ok=True)
    missing = {}
    for installer, pins in tomllib.loads((ROOT / "scripts/programs.toml").read_text()).items():
        for name, pin in pins.items():
            if "unless" in pin and shutil.which(pin["unless"]):
                continue
            home = TOOLS / installer / name
            try:
                once(name, home, pin, partial(install_program, installer, home, pin))
            except Unavailable as reason:
                print(f"warning: tests that need {name} will be skipped: {reason}", file=sys.stderr)
                missing |= dict.fromkeys([name, *pin.get("links", [])], str(reason))
    (TOOLS / "missing.json").write_text(json.dumps(missing, indent=2))


def warm_uv_cache(wheels: Path, locked: Path) -> None:
    """Unpack the runtime's requirements into the tests' uv cache, and compile them there.

    Each job of a workflow makes a new environment, and would otherwise spend most of its time compiling.
    """
    cache = TOOLS / "cache/uv"
    offline = ["--no-config", "--offline", "--find-links", wheels, "--cache-dir", cache]
    with tempfile.TemporaryDirectory() as target:
        python = ["--python", VENV / "bin/python", "--target", target]
        run(VENV / "bin/uv", "pip", "install", *offline, *python, "--requirement", locked)
    run(
        VENV / "bin/python",
        "-m",
        "compileall",
        "-q",
        "--invalidation-mode=checked-hash",
        *cache.glob("archive-*"),
    )


def prepare_wheels() -> None:
    """Download what offline tests install: the generated runtime's requirements, and the build backend."""
    wheels = TOOLS / "wheels"
    locked = ROOT / "templates/runtime/requirements.txt"
    backend = ["--constraint", DEV_PINS, *PROJECT["build-system"]["requires"]]

    def download() -> None:
        pip("download", "--dest", wheels, *backend)
        pip("download", "--dest", wheels, "--requirement", locked)
        warm_uv_cache(wheels, locked)

    once("wheels", wheels, [PROJECT["build-system"], DEV_PINS.read_text(), locked.read_text()], download)


def prepare(purpose: str) -> None:
    once("setpoint", VENV, PROJECT["project"], partial(pip, "install", "--editable", ROOT))
    if purpose == "test":
        once("test-libraries", VENV, DEV_PINS.read_text(), partial(pip, "install", "--requirement", DEV_PINS))
        prepare_wheels()
        prepare_programs()


if __name__ == "__main__":
    if sys.argv[1:] not in (["demo"], ["test"]):
        sys.exit("usage: prepare.py demo|test")
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            prepare(sys.argv[1])
        except Unavailable as reason:
            sys.exit(f"error: could not set up .venv: {reason}")
