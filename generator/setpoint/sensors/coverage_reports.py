"""Read coverage.py JSON, LCOV and Cobertura reports as whether each line of each file ran."""

import json
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from setpoint.sensors.probe import Probe

Lines = Iterator[tuple[str, int, bool]]


def parse(data: bytes, probe: Probe) -> dict[str, dict[int, bool]]:
    """Raises ValueError. A line that is listed twice ran if either entry says so."""
    text = data.decode("utf-8-sig", "replace").strip()
    reader = {"{": _coverage_py, "<": _cobertura}.get(text[:1], _lcov)
    files: dict[str, dict[int, bool]] = defaultdict(dict)
    try:
        for path, line, ran in reader(text, probe):
            lines = files[path]
            if line:  # 0 only says that the file was measured
                lines[line] = ran or lines.get(line, False)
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
        raise ValueError("it is cut short, or is none of coverage.py JSON, LCOV and Cobertura")
    path = ""
    for entry in text.splitlines():
        key, _, value = entry.strip().partition(":")
        if key == "SF":
            path = probe.path(value)
            yield path, 0, False
        elif key == "DA":
            line, runs, *_ = value.split(",")
            yield path, int(line), float(runs) > 0


def _cobertura(text: str, probe: Probe) -> Lines:
    root = ElementTree.fromstring(text)
    sources = [source.text.strip() for source in root.iter("source") if source.text]
    for unit in root.iter("class"):
        name = unit.attrib["filename"]
        candidates = [*(probe.path(f"{source or '.'}/{name}") for source in sources), probe.path(name)]
        path = next((path for path in candidates if (probe.tree / path).is_file()), candidates[-1])
        yield path, 0, False
        for line in unit.iter("line"):
            yield path, int(line.attrib["number"]), float(line.attrib["hits"]) > 0
