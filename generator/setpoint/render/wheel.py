"""Pack the running Setpoint as a wheel: the same bytes however and wherever it was installed."""

import hashlib
import io
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from pathlib import Path

import setpoint
from setpoint.system.files import templates_dir
from setpoint.text.templates import fill

# Scripts name the wheel and are never rewritten, so its name cannot follow the real version.
VERSION = "0+vendored"
FILE_NAME = f"setpoint-{VERSION}-py3-none-any.whl"

_INFO = f"setpoint-{VERSION}.dist-info"
_LITTER = re.compile(r"(^|/)(__pycache__|\.\w+_cache|\.DS_Store)(/|$)|(\.pyc|\.swp|~)$")


def pack(pins: str) -> bytes:
    """`pins` is a requirements file. Its entries become the wheel's exact dependencies."""
    requirements = re.findall(r"(?m)^(\w.*?) \\$", pins)
    info = {
        "METADATA": fill(
            "runtime/METADATA.j2", real=setpoint.__version__, version=VERSION, pins=requirements
        ),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: setpoint\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nsetpoint = setpoint.cli:main\n",
        "licenses/LICENSE": fill("runtime/LICENSE"),
    }
    files = dict(_files(Path(setpoint.__file__).parent, "setpoint"))
    files |= dict(_files(templates_dir(), "setpoint/templates"))
    files = dict(sorted(files.items())) | {f"{_INFO}/{name}": text.encode() for name, text in info.items()}
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()

    packed = io.BytesIO()
    # Not compressed: builds of zlib differ in their output, and git stores plain upgrades as small deltas.
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_STORED) as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return packed.getvalue()


def _files(folder: Path, packed_as: str) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not _LITTER.search(name) and path.is_file():
            yield f"{packed_as}/{name}", path.read_bytes()


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
