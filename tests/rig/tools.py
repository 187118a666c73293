"""Where tests find the real programs that `scripts/test` installs (see scripts/programs.toml)."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.rig import network

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
WHEELS = TOOLS / "wheels"
NODE_MODULES = TOOLS / "npm/linters/node_modules"  # eslint, typescript-eslint, typescript, biome, pyright

# These would call their makers' servers if they could.
ONLY_WHEN_ISOLATED = {"act", "claude", "codex", "copilot", "gemini", "opencode", "srt"}


def _search_path():
    folders = [TOOLS / "bin", Path(sys.executable).parent]
    # rustup's proxies look for the toolchain under HOME, which tests replace; so use the toolchain itself.
    rustup = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    folders += [clippy.parent for clippy in sorted(rustup.glob("toolchains/*/bin/cargo-clippy"))[-1:]]
    folders += [Path(found).parent for name in ("git", "node", "cargo") if (found := shutil.which(name))]
    return os.pathsep.join(dict.fromkeys([*map(str, folders), "/usr/bin", "/bin"]))


PATH = _search_path()

# With these, uv installs from the downloaded wheels alone.
OFFLINE_UV = {
    "UV_OFFLINE": "1",
    "UV_FIND_LINKS": str(WHEELS),
    "UV_CACHE_DIR": str(TOOLS / "cache/uv"),
    "UV_PYTHON_DOWNLOADS": "never",
}


def skip_for_lack_of(name):
    notes = TOOLS / "missing.json"
    reasons = json.loads(notes.read_text()) if notes.exists() else {}
    pytest.skip(f"{name} is not installed: {reasons.get(name, 'run scripts/test to install it')}")


def need(name):
    """The path of a program. Skips the test, with the reason, if the program cannot be run here."""
    if name in ONLY_WHEN_ISOLATED:
        if not network.is_isolated():
            pytest.skip(f"{name} runs only in a loopback-only network namespace; this machine allows none")
        found = shutil.which(name, path=TOOLS / "bin")  # never a copy that is signed in to an account
    else:
        found = shutil.which(name, path=PATH)
    if not found:
        skip_for_lack_of(name)
    return Path(found)
