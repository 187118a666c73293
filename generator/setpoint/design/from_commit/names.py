"""The functions, methods and imports that a commit stopped using, with related ones together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from setpoint.design.from_commit.commit import Commit, Edit, code_lines
from setpoint.design.from_commit.evidence import Evidence, Line, Tally
from setpoint.design.from_commit.imports import Import, import_lines, imports_of, literal
from setpoint.design.from_commit.vocabulary import COMMONPLACE, KEYWORDS, VERBS, Message, words
from setpoint.verify.diff import FileDiff, Version

_CHAIN = re.compile(
    r"(?<![\w$@])@?[A-Za-z_$][\w$]*(?:\s*(?:\??\.|::|->)[A-Za-z_]\w*)*|\.[A-Za-z_]\w*(?:\.\w+)*"
)
_PART = re.compile(r"(?:\.|::|->|@)?[\w$]+")
_CALL = re.compile(r"!(?=\s*[({\[])|(?:<[\w ,.]*>)?\(")
_DEFINED = re.compile(r"\b(?:def|class|func|function|fn|fun|struct|enum|type|interface)\s+([\w$]+)")
_VARIABLES = re.compile(
    r"""\b(?:let|const|var|val|for|as)\s+(?:mut\s+)?([\w$, ]+|[({\[][\w$,\s]+)
    | ^[ \t]*(?:[\w$<>\[\]]+\ )*((?:[\w$]+,\ )*[\w$]+)(?::[^=\n]+)?\ *:?=(?![=>])
    | \b(?:def|func|function|fn|fun)\b\ *(?:\((\w+)[^()]*\)\ )?[\w$]*\ ?\(([^()]*)
    | (\([^()]*\)|[\w$]+)\ *(?:=>|->\ ) | (?:do|[({,])\ ?\|([\w, ]+)\|
    | \b[A-Z][\w<>\[\]]*\ ([a-z]\w*)(?=[,;)]|\ :)""",
    re.MULTILINE | re.VERBOSE,
)
_DECLARED = re.compile(r"(?:^|,)[\s({\[*&.]*(?:mut |[A-Z][\w<>\[\]]* )?([a-z_$][\w$]*)")
_SELF = ("self", "this", "cls", "$this")


class Chain(NamedTuple):
    """Such as `os`, `.path`, `.join`. One that follows an expression starts with an empty part."""

    parts: tuple[str, ...]
    call: str
    """`(`, `!` for a macro, or nothing."""


class Use(NamedTuple):
    """Such as `os.path` and `.join`; or no owner, and `print` or `.unwrap`."""

    owner: str
    name: str

    def __str__(self) -> str:
        return self.owner + self.name

    @property
    def root(self) -> str:
        return re.split(r"[.:-]", self.owner)[0]

    @property
    def bare(self) -> str:
        return self.name.lstrip(".:->@")


@dataclass
class Removal:
    """Uses that belong together: they have one module, one owner, or the same first word."""

    module: str
    uses: dict[Use, set[Line]] = field(default_factory=lambda: defaultdict(set))
    calls: dict[Use, set[str]] = field(default_factory=lambda: defaultdict(set))
    imports: dict[Line, list[Import]] = field(default_factory=lambda: defaultdict(list))
    """Those that went, whether or not the names that they bound did."""

    @property
    def lines(self) -> frozenset[Line]:
        return frozenset(self.imports).union(*self.uses.values())

    @property
    def edits(self) -> set[Edit]:
        return {edit for edit, _ in self.lines}

    @property
    def files(self) -> list[FileDiff]:
        return sorted({edit.file for edit in self.edits}, key=lambda file: file.path)

    @property
    def lost(self) -> list[Import]:
        return [each for imports in self.imports.values() for each in imports]

    @property
    def importer(self) -> str:
        """A file that lost an import."""
        return next(edit.file.old.path for edit, _ in self.imports)

    def is_variable(self, name: str) -> bool:
        return name in _SELF or (not self.module and any(name in variables(file.old) for file in self.files))

    def is_named_in_full(self, message: Message) -> bool:
        """Whether the subject names each of the uses, and so means no more than those."""
        named = [use for use in self.uses if message.names(str(use)) or message.names(use.bare)]
        return bool(named) and len(named) == len(self.uses) and not any(u.bare in self.module for u in named)

    def is_module_named(self, message: Message) -> bool:
        parts = [part for part in re.split(r"[./:@]+", self.module) if len(part) > 2 and part != "com"]
        ends = ["/".join(parts[-2:]), *parts[-1:]] if "/" in self.module else [self.module, *parts[-1:]]
        return bool(parts) and any(map(message.names, ends))

    def evidence(self, message: Message) -> Evidence:
        left = 0
        for use in self.uses:
            pattern = re.compile(r"(?<![\w$.])" * (not use.name.startswith(".")) + rf"{literal(str(use))}\b")
            left += sum(bool(pattern.search(line)) for file in self.files for line in code_lines(file.new))
        spellings = {text for use in self.uses for text in (use.bare, str(use), use.owner) if text}
        is_named = self.is_module_named(message) or any(map(message.names, spellings))
        if family := first_word(list(self.uses)):
            is_named = is_named or message.names(family)
        is_distinctive = bool(self.module) or any(
            self.calls[use] != {""} and not self._is_commonplace(use) for use in self.uses
        )
        is_distinctive = is_distinctive or (len(self.uses) > 2 and len(self.lines) >= 10)
        return Evidence(self.lines, left, is_named, is_distinctive)

    def _is_commonplace(self, use: Use) -> bool:
        return use.bare.lower() in COMMONPLACE and (not use.owner or self.is_variable(use.root))


def removals(commit: Commit) -> list[Removal]:
    chains = Tally(commit, _chains)
    pieces = Tally(commit, lambda version, lines: _pieces(_chains(version, lines)))
    found: dict[str, Removal] = {}
    for chain, lines in chains.gone.items():
        for line in lines:
            file = line[0].file
            module = next((each.module for each in imports_of(file.old) if _binds(each, chain)), "")
            if use := _use(chain, file, bool(module), pieces):
                module = module if use.owner or not use.name.startswith(".") else ""
                key = module or use.owner or first_word([use]) or use.name
                removal = found.setdefault(key, Removal(module))
                removal.uses[use].add(line)
                removal.calls[use].add(chain.call if chain.parts[-1] == use.name else "")
    for line, lost, is_replaced in _lost_imports(commit):
        removal = found.get(lost.module, Removal(lost.module))
        # Otherwise it was only unused.
        if is_replaced or removal.uses or removal.is_module_named(commit.message):
            found[lost.module] = removal
            removal.imports[line].append(lost)
    return list(found.values())


def first_word(uses: list[Use]) -> str:
    """What all the names start with, as `assertIn` and `assertTrue` do, if that sets them apart."""
    starts = {each[0] if len(each := words(use.bare)) > 1 else "" for use in uses}
    word = starts.pop() if len(starts) == 1 else ""
    is_start = all(use.bare.startswith(word) for use in uses)
    return word if is_start and len(word) > 2 and word.lower() not in COMMONPLACE | VERBS else ""


@lru_cache(maxsize=1024)
def variables(version: Version) -> Counter[str]:
    """The variables and parameters of a file, with the number of their declarations."""
    declared = (",".join(groups) for groups in _VARIABLES.findall("\n".join(code_lines(version))))
    return Counter(name for text in declared for name in _DECLARED.findall(text))


@lru_cache(maxsize=1024)
def definitions(version: Version) -> frozenset[str]:
    return frozenset(_DEFINED.findall("\n".join(code_lines(version))))


def _chains(version: Version, numbers: tuple[int, ...]) -> Iterator[tuple[Chain, int]]:
    imported = import_lines(version)
    code = code_lines(version) if numbers else []
    text = "\n".join("" if number in imported else code[number - 1] for number in numbers)
    for found in _CHAIN.finditer(text):
        parts = [""] * found[0].startswith(".") + _PART.findall(found[0])
        call = _CALL.match(text, found.end())
        yield Chain(tuple(parts), call[0][-1] if call else ""), numbers[text.count("\n", 0, found.end())]


def _pieces(chains: Iterator[tuple[Chain, int]]) -> Iterator[tuple[str, int]]:
    """Each part, and each start of a chain."""
    for chain, number in chains:
        starts = ("".join(chain.parts[:end]) for end in range(2, len(chain.parts) + 1))
        yield from ((piece, number) for piece in {*chain.parts, *starts})


def _binds(imported: Import, chain: Chain) -> bool:
    return bool(imported.name) and imported.name == chain.parts[0].lstrip("@")


def _use(chain: Chain, file: FileDiff, is_imported: bool, pieces: Tally[str]) -> Use | None:
    """The part of a chain that the commit gave up, with as much before it as is the same everywhere."""
    root, *members = chain.parts
    own = definitions(file.old) - definitions(file.new)
    gone = [part for part in members if part in pieces.gone and part.lstrip(".") not in own]
    is_variable = not is_imported and (not root or root in _SELF or root in variables(file.old))
    if not members:
        is_wanted = is_imported or chain.call or root.startswith("@")
        is_own = chain.call != "!" and (is_variable or root in KEYWORDS or root in own)
        return Use("", root) if is_wanted and not is_own and root in pieces.gone else None
    if not is_variable:
        end = members.index(gone[-1]) if gone else len(members) - 1
        use = Use(root + "".join(members[:end]), members[end])
        return use if str(use) in pieces.gone else None
    if not gone:
        # As from `t.ok` to `t.assert.ok`. If the variable went too, it was only renamed.
        is_moved = root and root not in pieces.gone and "".join(chain.parts) in pieces.gone
        return Use(root, members[0]) if is_moved and chain.call and not members[1:] else None
    name = max(gone, key=lambda part: len(pieces.gone[part]))
    owner = "".join(chain.parts[: members.index(name) + 1])
    needs_owner = name.lstrip(".").lower() in COMMONPLACE or name in pieces.added
    return Use(owner if needs_owner and root else "", name)


def _lost_imports(commit: Commit) -> Iterator[tuple[Line, Import, bool]]:
    """Each with whether another import took its place."""
    for edit in commit.edits:
        old, new = ({each[:3]: each for each in imports_of(side)} for side in (edit.file.old, edit.file.new))
        gained = {each.name for key, each in new.items() if key not in old}
        kept = {(each.module, each.member) for each in new.values()}
        for each in old.values():
            numbers = [number for number in edit.removed if number in each.lines]
            if numbers and (each.module, each.member) not in kept:
                own = next((n for n in numbers if each.name in edit.file.old.line(n)), numbers[0])
                yield (edit, own), each, each.name in gained
