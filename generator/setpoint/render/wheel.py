"""Pack the running Setpoint as wheels: the same bytes however and wherever it was installed.

Hooks commonly refuse a file over 500 KB, so the package is cut into parts. One more wheel, the main one,
holds the command, the dependencies and `launcher.py`, which finds the parts if it was installed alone.
"""

import hashlib
import io
import json
import re
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from pathlib import Path

import setpoint
from setpoint.system.files import templates_dir
from setpoint.system.templates import fill

# Scripts name the main wheel and are never rewritten, so its name cannot follow the real version.
VERSION = "0+vendored"
_ENDING = f"-{VERSION}-py3-none-any.whl"
FILE_NAME = f"setpoint{_ENDING}"
PART_NAMES = f"setpoint_part*{_ENDING}"

_PART_BYTES = 400_000
_ENTRY_BYTES = 300  # about what a file adds in the archive's two headers and in RECORD
_LITTER = re.compile(r"(^|/)(__pycache__|\.\w+_cache|\.DS_Store)(/|$)|(\.pyc|\.swp|~)$")

Files = dict[str, bytes]


def pack(pins: str) -> Files:
    """Each wheel by its name. `pins` is a requirements file, whose entries become the exact dependencies."""
    files = dict(_files(Path(setpoint.__file__).parent, "setpoint"))
    files |= dict(_files(templates_dir(), "setpoint/templates"))
    parts: Files = {}
    for number, part in enumerate(_cut(files), 1):
        parts |= _wheel(f"setpoint_part{number}", part, {}, [])
    info = {
        "entry_points.txt": "[console_scripts]\nsetpoint = setpoint.cli:main\n",
        "parts.json": json.dumps({name: hashlib.sha256(part).hexdigest() for name, part in parts.items()}),
    }
    launcher = {"setpoint.py": files["setpoint/templates/runtime/launcher.py"]}
    return _wheel("setpoint", launcher, info, re.findall(r"(?m)^(\w.*?) \\$", pins)) | parts


def _cut(files: Files) -> Iterator[Files]:
    part: Files = {}
    size = 0
    for name, content in sorted(files.items()):
        if part and size + len(content) > _PART_BYTES:
            yield part
            part, size = {}, 0
        part[name] = content
        size += len(content) + _ENTRY_BYTES
    yield part


def _wheel(project: str, files: Files, info: dict[str, str], requirements: list[str]) -> Files:
    folder = f"{project}-{VERSION}.dist-info"
    about = {"name": project, "real": setpoint.__version__, "version": VERSION, "pins": requirements}
    info = info | {
        "METADATA": fill("runtime/METADATA.j2", **about),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: setpoint\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "licenses/LICENSE": fill("runtime/LICENSE"),
    }
    files = files | {f"{folder}/{name}": text.encode() for name, text in info.items()}
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{folder}/RECORD"] = "".join([*record, f"{folder}/RECORD,,\n"]).encode()

    packed = io.BytesIO()
    # Not compressed: builds of zlib differ in their output, and git stores plain upgrades as small deltas.
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_STORED) as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content)
    return {project + _ENDING: packed.getvalue()}


def _files(folder: Path, packed_as: str) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not _LITTER.search(name) and path.is_file():
            yield f"{packed_as}/{name}", path.read_bytes()


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
