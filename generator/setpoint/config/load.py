"""Find and read the loops of a repository."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import asdict, replace

from setpoint.config import constraints, extends
from setpoint.config.schedule import CADENCES
from setpoint.config.typed_yaml import Document, decode_text, suggestion
from setpoint.errors import UsageError
from setpoint.model.design import FORMAT_VERSION, Design, Paths
from setpoint.model.loop import LOOPS_DIR, Loop, loop_config_path
from setpoint.model.memory import Memory
from setpoint.model.sensor_kinds import KINDS


def parse_design(data: bytes, file_name: str) -> Design:
    """A valid design, or a UsageError with the file, the line and the fix."""
    return read_design(Document(data, file_name))


def read_design(document: Document, shape: type[Design] = Design) -> Design:
    """As `parse_design`. A `shape` may add keys of its own."""
    document.require_version(FORMAT_VERSION)
    if not document.has_base and document.peek("extends") is not None:
        help = f"put both files in {LOOPS_DIR}/NAME/ and run `setpoint render`, or use `setpoint fleet apply`"
        raise document.error(("extends",), "works only in the loop.yml of a loop's own folder", help)
    design = _tidied(document.read(shape))
    if kind := KINDS.get(design.sensor.kind):
        given = design.sensor.options
        typed = msgspec.json.decode(msgspec.json.encode(document.read(kind.options, ("sensor", "with"))))
        options = {key: typed[key] for key in given if key in typed}
        design = replace(design, sensor=replace(design.sensor, options=options))
    for problem in constraints.problems(design):
        raise document.error(*problem)
    return design


def loop_from_design(design: Design, root: Path) -> Loop:
    """The design as a loop of the repository at `root`, whether or not its files are written yet."""
    neighbours = (pattern for other in readable_loops(root, but=[design.name]) for pattern in other.own_files)
    return replace(_loop(design, root), neighbours=tuple(dict.fromkeys(neighbours)))


def readable_loops(root: Path, but: Container[str]) -> list[Loop]:
    """The other loops, unaware of their neighbours. One whose file is bad is left out."""
    loops = []
    for name in loop_names(root):
        with suppress(UsageError):
            if name not in but:
                loops.append(_loop(_read(root, name), root))
    return loops


def load_loop(root: Path, name: str) -> Loop:
    names = loop_names(root)
    if name not in names:
        help = suggestion(name, names) if names else "create one with `setpoint init`"
        raise UsageError(f'there is no loop named "{name}" in {LOOPS_DIR}', help)
    return loop_from_design(_read(root, name), root)


def loop_names(root: Path) -> list[str]:
    return sorted(path.parent.name for path in (root / LOOPS_DIR).glob("*/loop.yml") if path.is_file())


def load_memory(loop: Loop) -> Memory:
    path = loop.root / loop.memory_path
    return Memory(decode_text(path.read_bytes()) if path.is_file() else "", loop.root)


def _loop(design: Design, root: Path) -> Loop:
    return Loop(**{key: getattr(design, key) for key in Design.__struct_fields__}, root=root)


def _read(root: Path, name: str) -> Design:
    path = loop_config_path(name)
    document = Document((root / path).read_bytes(), path)
    extends.inherit(document, root)
    design = read_design(document)
    if design.name != name:
        raise document.error(("name",), f'"{design.name}" differs from its folder', f"write `name: {name}`")
    return design


def _tidied(design: Design) -> Design:
    """One spelling for what people write in several ways."""
    schedule = " ".join(design.flow.schedule.split())
    if schedule.lower() in (*CADENCES, "manual"):
        schedule = schedule.lower()
    paths = {key: path and str(PurePosixPath(path.strip())) for key, path in asdict(design.paths).items()}
    preset = design.extends and design.extends.strip().removeprefix("./")
    golden = tuple(path.strip().removeprefix("./") for path in design.actuator.golden)
    return replace(
        design,
        extends=preset,
        flow=replace(design.flow, schedule=schedule),
        paths=Paths(**paths),
        actuator=replace(design.actuator, golden=golden),
    )
