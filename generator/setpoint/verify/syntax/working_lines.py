"""Which lines of a source file do something, as opposed to those that a stub would have too."""

import re
from collections.abc import Iterable
from functools import lru_cache

from setpoint.verify.syntax.source import Source

# Imports that a grammar takes for calls, and those of languages with no grammar.
_IMPORT = re.compile(
    r"\s*(?:(?:import|use|using|package|require|require_relative|#\s*include)\s|(?:pub )?mod \w+;)"
    r"|.*=\s*require\("
)
# Lines that do nothing by themselves, matched without their white space.
_FILLER = re.compile(
    r"""(?x) [\W_]* | (?: pass | try | else | finally | end | @.* | \#\[.* | Ok\(\(\)\) | Default::default\(\)
      | return(?:None|nil|null|undefined|0|[Tt]rue|[Ff]alse|[\W_])* | raiseNotImplementedError.*
      | super(?:\(\)\.__init__)?\([\w,*.]*\)
      | (?:todo|unimplemented)!.* | (?:panic|thrownewError)\(.*(?i:implemented|todo).* )[:;{]?"""
)


def working_lines(source: Source, numbers: Iterable[int]) -> dict[int, str]:
    """Those of the lines that do something: no comment, import, bracket or stub."""
    lines = {number: source.code.get(number, "") for number in numbers}
    return {n: code for n, code in lines.items() if not _FILLER.fullmatch(code) and not is_import(source, n)}


def body_lines(source: Source, numbers: Iterable[int]) -> set[int]:
    """As `working_lines`, less the heads of functions and classes."""
    return working_lines(source, numbers).keys() - _heads(source)


def is_import(source: Source, number: int) -> bool:
    return number in _imports(source) or bool(_IMPORT.match(source.skeleton_line(number)))


@lru_cache(maxsize=256)
def _imports(source: Source) -> set[int]:
    return {number for node in source.outline("import") for number in source.lines_of(node)}


@lru_cache(maxsize=256)
def _heads(source: Source) -> set[int]:
    heads = {number for each in source.definitions for number in each.head}
    stubs = (
        each for each in source.definitions if source.code.get(each.lines[-1], "").endswith((":pass", ":..."))
    )
    return heads.union(*(each.lines for each in stubs if len(each.lines) == 1))
