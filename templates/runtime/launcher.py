"""Stands in for Setpoint where its main wheel was installed alone, as `uv run` does for a loop's script.

It unpacks the parts that lie beside that wheel, once, and gives way to the package in them. Where the parts
are installed too, Python prefers their `setpoint/` to this module, which then never runs.
"""

import hashlib
import importlib
import io
import json
import runpy
import sys
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname


def unpacked() -> Path:
    installed = distribution("setpoint")
    listing = installed.read_text("parts.json")
    home = Path(__file__).with_name("setpoint-" + hashlib.sha256(listing.encode()).hexdigest()[:16])
    if home.is_dir():
        return home
    origin = json.loads(installed.read_text("direct_url.json") or "{}").get("url", "")
    folder = Path(url2pathname(urlsplit(origin).path)).parent
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        draft = Path(scratch, "parts")
        for name, digest in json.loads(listing).items():
            zipfile.ZipFile(io.BytesIO(read_part(folder / name, digest))).extractall(draft)
        try:
            draft.rename(home)
        except OSError:
            if not home.is_dir():  # or else another process was first
                raise
    return home


def read_part(path: Path, digest: str) -> bytes:
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != digest:
        raise ImportError(
            f"{path} is missing, or from another build of Setpoint; "
            "restore that folder from git, or run `setpoint render`"
        )
    return content


sys.path.insert(0, str(unpacked()))
if __name__ == "__main__":
    runpy.run_module("setpoint", run_name="__main__")
else:
    del sys.modules["setpoint"]
    importlib.import_module("setpoint")
