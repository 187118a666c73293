"""Read coverage reports as whether each piece of each file ran."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from setpoint.sensors.adapter import folders_of
from setpoint.sensors.tool_run import ToolRun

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


def parse(data: bytes, tool_run: ToolRun) -> dict[str, dict[Piece, bool]]:
    """Raises ValueError. A piece that is listed twice ran if either entry says so."""
    text = data.decode("utf-8-sig", "replace").strip()
    reader = _go if text.startswith("mode:") else {"{": _coverage_py, "<": _xml}.get(text[:1], _lcov)
    files: dict[str, dict[Piece, bool]] = defaultdict(dict)
    try:
        for path, place, ran in reader(text, tool_run):
            pieces, piece = files[path], Piece(place, place) if isinstance(place, int) else place
            if piece.first and piece.size:  # line 0 only says that the file was measured
                pieces[piece] = ran or pieces.get(piece, False)
    except (LookupError, TypeError, AttributeError, ElementTree.ParseError) as error:
        raise ValueError(f"a part is missing or misshapen: {error}") from None
    return files


def _coverage_py(text: str, tool_run: ToolRun) -> Lines:
    for name, details in json.loads(text)["files"].items():
        path, excluded = tool_run.path(name), set(details["excluded_lines"])
        yield from ((path, line, True) for line in [0, *details["executed_lines"]] if line not in excluded)
        yield from ((path, line, False) for line in details["missing_lines"])


def _lcov(text: str, tool_run: ToolRun) -> Lines:
    if not text.endswith("end_of_record"):
        raise ValueError(f"it is cut short, or is none of {_KNOWN}")
    path = ""
    for entry in text.splitlines():
        key, _, value = entry.strip().partition(":")
        if key == "SF":
            path = tool_run.path(value)
            yield path, 0, False
        elif key == "DA":
            line, runs, *_ = value.split(",")
            yield path, int(line), float(runs) > 0


def _go(text: str, tool_run: ToolRun) -> Lines:
    modules = _go_modules(tool_run)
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
                tails = (tool_run.path(name.split("/", n)[-1]) for n in range(name.count("/") + 1))
                paths[name] = next(filter(tool_run.is_file, tails), name)
        yield paths[name], Piece(first, last, column, statements), runs > 0


def _go_modules(tool_run: ToolRun) -> dict[str, str]:
    """The folder of each module that holds a file in scope, by the name with which its files are listed."""
    found: dict[str, str] = {}
    for folder in folders_of(tool_run.files):
        if tool_run.is_file(path := posixpath.join(folder, "go.mod")):
            names = re.findall(
                r'(?m)^\s*module\s+"?([^\s"]+)', tool_run.contents(path).decode("utf-8-sig", "replace")
            )
            found |= dict.fromkeys(names, folder)
    return found


def _xml(text: str, tool_run: ToolRun) -> Lines:
    root = ElementTree.fromstring(text)
    if root.tag not in ("coverage", "report"):
        raise ValueError(f"XML that starts with <{root.tag}> is none of {_KNOWN}")
    return (_cobertura if root.tag == "coverage" else _jacoco)(root, tool_run)


def _jacoco(root: ElementTree.Element, tool_run: ToolRun) -> Lines:
    """It names a file by its package alone. Where several files fit, they all stay unmeasured."""
    by_name = defaultdict(list)
    for path in tool_run.files:
        by_name[posixpath.basename(path)].append(path)
    for group in [root, *root.iter("group")]:
        for package in group.findall("package"):
            for source in package.findall("sourcefile"):
                name = posixpath.join(package.attrib["name"], source.attrib["name"])
                found = [path for path in by_name[source.attrib["name"]] if f"/{path}".endswith(f"/{name}")]
                for hint in (f"/{group.get('name')}/", f"{tool_run.cwd}/", "/main/"):
                    found = [path for path in found if hint in f"{tool_run.tree}/{path}"] or found
                path = found[0] if len(found) == 1 else name
                yield path, 0, False
                for line in source.findall("line"):
                    yield path, int(line.attrib["nr"]), int(line.get("ci", 0)) > 0


def _cobertura(root: ElementTree.Element, tool_run: ToolRun) -> Lines:
    sources = [source.text.strip() for source in root.iter("source") if source.text]
    for unit in root.iter("class"):
        name = unit.attrib["filename"]
        candidates = [*(tool_run.path(f"{source or '.'}/{name}") for source in sources), tool_run.path(name)]
        path = next((path for path in candidates if (tool_run.tree / path).is_file()), candidates[-1])
        yield path, 0, False
        for line in unit.iter("line"):
            yield path, int(line.attrib["number"]), float(line.attrib["hits"]) > 0
