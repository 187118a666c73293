"""Read coverage reports as whether each piece of each file ran."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from setpoint.sensors.adapter import folders_of
from setpoint.sensors.tool_run import Probe

_KNOWN = "coverage.py JSON, LCOV, Cobertura, JaCoCo and a Go profile"
_GO_BLOCK = re.compile(r"(.+):(\d+)\.(\d+),(\d+)\.\d+ (\d+) (\d+)")


class Piece(NamedTuple):
    """A line; or in a Go profile, which knows nothing smaller, a block of statements."""

    first: int
    last: int
    column: int = 0
    statements: int | None = None

    @property
    def size(self) -> int:
        return 1 if self.statements is None else self.statements


Lines = Iterator[tuple[str, int | Piece, bool]]


def parse(data: bytes, probe: Probe) -> dict[str, dict[Piece, bool]]:
    """Raises ValueError. A piece that is listed twice ran if either entry says so."""
    text = data.decode("utf-8-sig", "replace").strip()
    reader = _go if text.startswith("mode:") else {"{": _coverage_py, "<": _xml}.get(text[:1], _lcov)
    files: dict[str, dict[Piece, bool]] = defaultdict(dict)
    try:
        for path, place, ran in reader(text, probe):
            pieces, piece = files[path], Piece(place, place) if isinstance(place, int) else place
            if piece.first and piece.size:  # line 0 only says that the file was measured
                pieces[piece] = ran or pieces.get(piece, False)
    except (LookupError, TypeError, AttributeError, ElementTree.ParseError) as error:
        raise ValueError(f"a part is missing or misshapen: {error}") from None
    return files


def _coverage_py(text: str, probe: Probe) -> Lines:
    for name, details in json.loads(text)["files"].items():
        path, excluded = probe.path(name), set(details["excluded_lines"])
        yield from ((path, line, True) for line in [0, *details["executed_lines"]] if line not in excluded)
        yield from ((path, line, False) for line in details["missing_lines"])


def _lcov(text: str, probe: Probe) -> Lines:
    if not text.endswith("end_of_record"):
        raise ValueError(f"it is cut short, or is none of {_KNOWN}")
    path = ""
    for entry in text.splitlines():
        key, _, value = entry.strip().partition(":")
        if key == "SF":
            path = probe.path(value)
            yield path, 0, False
        elif key == "DA":
            line, runs, *_ = value.split(",")
            yield path, int(line), float(runs) > 0


def _go(text: str, probe: Probe) -> Lines:
    modules = _go_modules(probe)
    paths: dict[str, str] = {}
    for entry in text.splitlines():
        if entry.startswith("mode:") or not entry.strip():  # profiles are often joined
            continue
        if not (block := _GO_BLOCK.fullmatch(entry.strip())):
            raise ValueError(f"it is cut short, or this is no line of a Go profile: {entry[:200]}")
        name, (first, column, last, statements, runs) = block[1], map(int, block.groups()[1:])
        if name not in paths:
            module = max((each for each in modules if name.startswith(f"{each}/")), key=len, default=None)
            if module:
                paths[name] = posixpath.join(modules[module], name.removeprefix(f"{module}/"))
            else:  # without its go.mod, the longest ending of the name that is a file
                tails = (probe.path(name.split("/", n)[-1]) for n in range(name.count("/") + 1))
                paths[name] = next(filter(probe.is_file, tails), name)
        yield paths[name], Piece(first, last, column, statements), runs > 0


def _go_modules(probe: Probe) -> dict[str, str]:
    """The folder of each module that holds a file in scope, by the name with which its files are listed."""
    found: dict[str, str] = {}
    for folder in folders_of(probe.files):
        if probe.is_file(path := posixpath.join(folder, "go.mod")):
            names = re.findall(
                r'(?m)^\s*module\s+"?([^\s"]+)', probe.contents(path).decode("utf-8-sig", "replace")
            )
            found |= dict.fromkeys(names, folder)
    return found


def _xml(text: str, probe: Probe) -> Lines:
    root = ElementTree.fromstring(text)
    if root.tag not in ("coverage", "report"):
        raise ValueError(f"XML that starts with <{root.tag}> is none of {_KNOWN}")
    return (_cobertura if root.tag == "coverage" else _jacoco)(root, probe)


def _jacoco(root: ElementTree.Element, probe: Probe) -> Lines:
    """It names a file by its package alone. Where several files fit, they all stay unmeasured."""
    by_name = defaultdict(list)
    for path in probe.files:
        by_name[posixpath.basename(path)].append(path)
    for group in [root, *root.iter("group")]:
        for package in group.findall("package"):
            for source in package.findall("sourcefile"):
                name = posixpath.join(package.attrib["name"], source.attrib["name"])
                found = [path for path in by_name[source.attrib["name"]] if f"/{path}".endswith(f"/{name}")]
                for hint in (f"/{group.get('name')}/", f"{probe.cwd}/", "/main/"):
                    found = [path for path in found if hint in f"{probe.tree}/{path}"] or found
                path = found[0] if len(found) == 1 else name
                yield path, 0, False
                for line in source.findall("line"):
                    yield path, int(line.attrib["nr"]), int(line.get("ci", 0)) > 0


def _cobertura(root: ElementTree.Element, probe: Probe) -> Lines:
    sources = [source.text.strip() for source in root.iter("source") if source.text]
    for unit in root.iter("class"):
        name = unit.attrib["filename"]
        candidates = [*(probe.path(f"{source or '.'}/{name}") for source in sources), probe.path(name)]
        path = next((path for path in candidates if (probe.tree / path).is_file()), candidates[-1])
        yield path, 0, False
        for line in unit.iter("line"):
            yield path, int(line.attrib["number"]), float(line.attrib["hits"]) > 0
