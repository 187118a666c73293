"""What an adapter provides, and the values that it hands back."""

import posixpath
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from string import digits
from typing import NamedTuple, Self, TypeVar

from setpoint.errors import OutsideError
from setpoint.model.design import Number, Texts
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import literal
from setpoint.model.sensor_kinds import options_of
from setpoint.model.sensor_options import Options
from setpoint.model.value import Value

OptionsT = TypeVar("OptionsT", bound=Options)

JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)
_REFERENCE = re.compile(
    r"""(?:\bextends?["']?\s*[:=]|\bfrom|\bimport\(?|\brequire\()\s*(\[[^\]]*\]|["'].*?["'])"""
)
_ENDINGS = ("", ".json", ".js", ".mjs", ".cjs", ".ts")


class Traits(Value, frozen=True, kw_only=True):
    describe: str
    """What it measures, in a phrase."""
    tradeoff: str
    """A sentence for the interview and the design doc."""
    per_file: bool = False
    """A file's findings depend on that file alone."""
    executes_code: bool = False
    repeatable: bool = True
    any_order: bool = False
    """It may list the same findings in another order each time."""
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
    column: int = 0
    """Only orders the findings of a line."""


class Unparsed(NamedTuple):
    """A stretch of a file that the tool's parser passed over before it recovered."""

    lines: range
    size: int


class Entry(NamedTuple):
    """An item of an ignore list, as an adapter reads it. The first three are as in `IgnoreEntry`."""

    config: str
    pattern: str
    setting: str
    files: Set[str]
    """Every file of the repository that it covers, in scope or not."""
    rules: Texts | None = None
    """The rules that it hides, in which a last `*` stands for any number. None for all, or if unknown."""
    is_counted: bool = True
    """Whether the loop counts every rule that it hides."""
    allows: int | None = None

    def hides(self, rule: str) -> bool:
        stems = (each[:-1] for each in self.rules or () if each.endswith("*"))
        is_numbered = any(rule.startswith(stem) and not rule[len(stem) :].strip(digits) for stem in stems)
        return self.rules is None or rule in self.rules or is_numbered


class Reading(Value, frozen=True):
    hits: Sequence[Hit]
    files: Collection[str]
    """The files in scope that this tool is meant to measure."""
    unmeasured: Collection[str] = ()
    """Those that it skipped or could not parse."""
    value: Number | None = None
    """The figure, if it is not the number of hits."""
    ignored: Sequence[Hit] | None = None
    """What the tool's config hides by file or module. None if it cannot tell."""
    unparsed: Mapping[str, Sequence[Unparsed]] = {}
    unplaced: Sequence[str] = ()
    """The places of hits in files that do not exist."""
    entries: Sequence[Entry] = ()
    """The tool's ignore lists, if the loop counts what they hide."""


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


def options(loop: Loop, kind: type[OptionsT]) -> OptionsT:
    given = options_of(loop.sensor)
    assert isinstance(given, kind)
    return given


def by_place(hits: Iterable[Hit]) -> list[Hit]:
    """A fixed order for the findings of a tool that works in parallel."""
    return sorted(hits, key=place_of)


def place_of(hit: Hit) -> tuple[str, int, int, str, str, Number]:
    return hit.path or "", hit.line or 0, hit.column, hit.rule, hit.message, hit.weight


def revealed(without_ignores: Iterable[Hit], usual: Iterable[Hit]) -> list[Hit]:
    """What a tool reports only when its config hides nothing."""
    return list((Counter(without_ignores) - Counter(usual)).elements())


def if_possible(loop: Loop) -> suppress:
    """For finding what a config hides. The value stands without that, unless it is part of the value."""
    return suppress(*[] if loop.sensor.count_ignored else [Broken])


def folders_of(files: Iterable[str]) -> set[str]:
    """Every folder that holds one of the files, however deep."""
    found = {""}
    for folder in {path.rpartition("/")[0] for path in files}:
        while folder not in found:
            found.add(folder)
            folder = folder.rpartition("/")[0]
    return found


def is_binary(data: bytes) -> bool:
    """As git decides it, except that UTF-16 is text."""
    return b"\0" in data[:8000] and not data.startswith(UTF16_MARKS)


def quoted(line: str) -> str:
    """A line of code as the message of a finding that has no other."""
    return line.strip()[:200]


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


def references(path: str, content: bytes) -> list[str]:
    """The paths of the files that a config may extend or import."""
    lists = " ".join(_REFERENCE.findall(content.decode(errors="replace")))
    names = (
        posixpath.join(posixpath.dirname(path), name) for name in re.findall(r"""["'](.*?)["']""", lists)
    )
    return [posixpath.normpath(name) + ending for name in names for ending in _ENDINGS]


def instrument(loop: Loop, usual: Texts, *texts: str) -> Texts:
    """The tool's usual files, at any depth, and those that the loop names."""
    return (*usual, *map(literal, named_files(loop, *texts)))
