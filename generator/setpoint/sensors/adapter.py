"""What an adapter provides, and the values that it hands back."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

from setpoint.errors import OutsideError
from setpoint.model.loop import Loop, Number, Texts
from setpoint.model.patterns import literal
from setpoint.model.sensor_options import Options, options_of
from setpoint.model.value import Value

if TYPE_CHECKING:
    from setpoint.sensors.probe import Probe

OptionsT = TypeVar("OptionsT", bound=Options)

JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)


class Traits(Value, frozen=True, kw_only=True):
    describe: str
    """What it measures, in a phrase."""
    tradeoff: str
    """A sentence for the interview and the design doc."""
    per_file: bool = False
    """A file's findings depend on that file alone."""
    executes_code: bool = False
    repeatable: bool = True
    instrument: Texts = ()
    """Gitignore-style patterns for the tool's config, ignore and rule files."""
    baselines: Texts = ()
    """Patterns for files of accepted findings, which may only shrink."""


class Hit(Value, frozen=True, gc=False):
    """A finding as the tool gave it: its path is from the repository's root, but may be out of scope."""

    path: str | None
    line: int | None
    rule: str
    message: str
    weight: Number = 1


class Reading(Value, frozen=True):
    hits: Sequence[Hit]
    files: Collection[str]
    """The files in scope that this tool is meant to measure."""
    unmeasured: Collection[str] = ()
    """Those that it skipped or could not parse."""
    value: Number | None = None
    """The figure, if it is not the number of hits."""


class Broken(OutsideError):
    """The tool did not measure."""

    @classmethod
    def by_missing_import(cls, hit: Hit) -> Self:
        """What a type checker cannot import is `Any` to it, which both hides findings and invents them."""
        return cls(
            f"a dependency is missing, so the count would be wrong: {hit.path}:{hit.line}: {hit.message}",
            f"install the project's dependencies in `setup`; to count such errors, select {hit.rule}",
        )


class NoFiles(Broken):
    """There is nothing for the tool to read: a fault in a whole scope, but normal among changed files."""


class Adapter(Protocol):
    def traits(self, loop: Loop) -> Traits: ...

    def read(self, probe: "Probe") -> Reading:
        """Raises Broken unless the reading can be believed."""


def options(loop: Loop, kind: type[OptionsT]) -> OptionsT:
    given = options_of(loop.sensor)
    assert isinstance(given, kind)
    return given


def by_place(hits: Iterable[Hit]) -> list[Hit]:
    """A fixed order for the findings of a tool that works in parallel."""
    return sorted(hits, key=lambda hit: (hit.path or "", hit.line or 0, hit.rule, hit.message))


def is_binary(data: bytes) -> bool:
    """As git decides it, except that UTF-16 is text."""
    return b"\0" in data[:8000] and not data.startswith(UTF16_MARKS)


def described(tool: str, select: Texts) -> str:
    return f"{tool} findings" + (f" for {', '.join(select)}" if select else "")


def named_files(loop: Loop, *texts: str) -> list[str]:
    """The files that the sensor's command line and these options name."""
    command = loop.sensor.run
    cwd, line = (command.cwd, command.run) if command else (".", "")
    words = [*texts, *re.findall(r"""[^\s"'=;|&<>()`]+""", " ".join([line, *texts]))]
    words += [quoted for _, quoted in re.findall(r"""(["'])(.+?)\1""", line)]
    words += [name.replace(".", "/") + ".py" for name in re.findall(r"\s-m\s+([\w.]+)", line)]
    paths = dict.fromkeys(posixpath.normpath(posixpath.join(cwd, word)) for word in words)
    inside = [path for path in paths if not path.startswith(("/", "..")) and len(path) < 250]
    # The root may hold only the loop's own files, so a name with an extension is enough.
    return [path for path in inside if (loop.root / path).is_file() or re.search(r"\w\.[a-z]\w*$", path)]


def instrument(loop: Loop, usual: Texts, *texts: str) -> Texts:
    """The tool's usual files, at any depth, and those that the loop names."""
    return (*usual, *map(literal, named_files(loop, *texts)))
