"""What an `except`, `catch` or `rescue` catches, and what it does with it."""

import re
from collections.abc import Iterable
from functools import cached_property

from setpoint.verify.attention.parts import Part
from setpoint.verify.syntax import nodes
from setpoint.verify.syntax.tokens import names_in

BROAD = {
    "Exception",
    "BaseException",
    "Throwable",
    "StandardError",
    "RuntimeException",
    "Object",
    "BasicObject",
}
_MANY_TYPES = 4
_PASSES_IT_ON = re.compile(
    r"""(?x) \b(?:raise|throw|fail|reject|abort|exit|retry)\b | \.exception\( | exc_info | traceback\. | \$!
      | captureException"""
)
_TOO_QUIET = re.compile(r"(?i)[\w.()]*\.(?:debug|trace|fine[rst]*|verbose)\b|.*Level\.(?:DEBUG|TRACE|FINE)")
_NOTHING = re.compile(r"pass|continue|\.\.\.|return(?: None| null| nil)?;?|nil")


class Handler:
    def __init__(self, part: Part) -> None:
        self.part = part

    @cached_property
    def head(self) -> str:
        node, body = self.part.node, nodes.body_of(self.part.node)
        if node.type == "rescue_modifier":
            return "rescue"
        return self.part.source.uncommented[node.start_byte : body.start_byte] if body else self.part.text

    @property
    def reports(self) -> bool:
        """Whether it raises, or hands the error to something that someone will see."""
        return self.uses_error or any(map(_PASSES_IT_ON.search, self._audible))

    @cached_property
    def uses_error(self) -> bool:
        """To look at the error, or to put it where nothing reads it, is not to use it."""
        named = r"\bas\s+(\w+)" if self.part.source.grammar == "python" else r"(\w+)\s*(?::.*)?\)|=>\s*(\w+)"
        if not (found := re.search(named, self.head)):
            return False
        name = found[found.lastindex or 0]
        idle = re.compile(
            rf"""(?x) (?: void\s* | (?:\w+\s+\w+|_\w*)\s*=\s*
                        | (?:String|str|repr|noop|ignore\w*|swallow\w*)\( )?
                {name}\b (?!\.print) [\w.()]* ;?"""
        )
        used = [each for each in self._audible if name in names_in(each)]
        return any(not idle.fullmatch(each) for each in used) or (bool(used) and len(self._audible) > 2)

    @property
    def does_nothing(self) -> bool:
        return all(map(_NOTHING.fullmatch, self.part.body))

    def is_broad(self, bindings: Iterable[Part]) -> bool:
        """`bindings` are new names, one of which may stand for what it catches."""
        if self.part.source.language == "javascript":
            return True
        caught = " ".join([self.head, *(each.value for each in bindings if each.name in names_in(self.head))])
        types = set(re.findall(r"(?<![\w.:])(?:[\w.]+(?:\.|::)|::)?([A-Z]\w*)", caught))
        is_worked_out = bool(re.search(r"(?<!catch)(?<!except)(?<!rescue)(?<=\w)\(|__", caught))
        is_bare = not types and not re.search(r"\w\.\w", caught)
        return is_bare or is_worked_out or len(types) >= _MANY_TYPES or not types.isdisjoint(BROAD)

    @cached_property
    def _audible(self) -> list[str]:
        return [statement for statement in self.part.body if not _TOO_QUIET.match(statement)]
