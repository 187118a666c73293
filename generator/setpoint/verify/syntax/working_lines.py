"""Which lines of a source file do something, as opposed to those that a stub would have too."""

import re
from collections.abc import Iterable
from functools import lru_cache

from setpoint.verify.syntax.source import DEFINITION, Source

_IMPORT = re.compile(r"\s*(?:import|from\s+\S+\s+import|use|package|require|#\s*include)\b|.*=\s*require\(")
# Lines that do nothing by themselves, matched without their white space.
_FILLER = re.compile(
    r"""(?x) [\W_]* | (?: pass | try | else | finally | end | @.* | \#\[.* | Ok\(\(\)\) | Default::default\(\)
      | return(?:None|nil|null|undefined|0|[Tt]rue|[Ff]alse|[\W_])* | raiseNotImplementedError.*
      | (?:todo|unimplemented)!.* | (?:panic|thrownewError)\(.*(?i:implemented|todo).* )[:;{]?"""
)


def working_lines(source: Source, numbers: Iterable[int]) -> dict[int, str]:
    """Those of the lines that do something: no comment, import, bracket or stub."""
    imports = _imports(source)
    lines = {number: source.code.get(number, "") for number in numbers if number not in imports}
    return {number: code for number, code in lines.items() if not _FILLER.fullmatch(code)}


def body_lines(source: Source, numbers: Iterable[int]) -> set[int]:
    """As `working_lines`, less the heads of functions and classes."""
    lines = working_lines(source, numbers)
    heads = (number for number in lines if DEFINITION.match(source.skeleton_line(number)))
    return lines.keys() - {number for head in heads for number in _head(source, head)}


@lru_cache(maxsize=16)
def _imports(source: Source) -> set[int]:
    starts = (number for number in source.code if _IMPORT.match(source.skeleton_line(number)))
    return {number for start in starts for number in source.block(start)}


def _head(source: Source, number: int) -> range:
    """Nothing, for a definition whose body is on the same line."""
    lines = source.statement(number)
    return (
        lines
        if re.search(r"(?:[:{]|:\s*(?:pass|\.\.\.)|\{\s*\})\s*$", source.skeleton_line(lines[-1]))
        else range(0)
    )
