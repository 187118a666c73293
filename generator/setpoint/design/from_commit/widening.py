"""From the names that a commit gave up to a regular expression: those alone, or all of their kind.

One commit rarely meets every function of a library that it leaves. The expression goes beyond what the commit
shows only on evidence, and never takes in what the changed files still use.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.commit import code_lines
from setpoint.design.from_commit.imports import import_lines, import_pattern, imports_of, literal, one_of
from setpoint.design.from_commit.names import Removal, Use, first_word, variables
from setpoint.design.from_commit.vocabulary import (
    COMMONPLACE,
    KEYWORDS,
    Message,
    is_everyday,
    is_outdated,
    words,
)
from setpoint.verify.diff import FileDiff, Version

_DEFINERS = ("def", "func", "function", "fn", "fun")
_STRAY = 0.1  # the share of a name's uses that may be something else of the same name


class Term(NamedTuple):
    pattern: str
    titles: Sequence[str] = ()
    """What it matches, as a person would write it. None for what only goes with another term."""
    is_import: bool = False


class Widening:
    def __init__(self, removal: Removal, message: Message, codebase: Codebase) -> None:
        self.removal, self.message, self.codebase = removal, message, codebase
        self.uses = sorted(removal.uses)
        self.path = next((edit.file.old.path for edit, _ in removal.imports), "")
        self.after = [file.new for file in removal.files]

    def terms(self) -> list[Term]:
        return list(self._module() if self._leaves_module() else self._parts())

    def _leaves_module(self) -> bool:
        module, freed = self.removal.module, self._freed() if self.removal.imports else []
        if not freed or is_everyday(module) or self._names_only_members():
            return False
        if self.removal.is_module_named(self.message):
            return True
        if len(freed) < len(self.removal.files):
            return False
        if is_outdated(module):
            return True
        lost = {each.member for imports in self.removal.imports.values() for each in imports}
        if self.codebase.has_module(module):
            return lost == {""} and (not self.uses or self._is_most_of(self.uses))
        return len(self.uses) > 1 or len(lost) > 1 or all(map(self._gains_an_import, self.removal.files))

    def _gains_an_import(self, file: FileDiff) -> bool:
        before = {each.module for each in imports_of(file.old)}
        return any(each.module not in before for each in imports_of(file.new))

    def _freed(self) -> list[FileDiff]:
        """The changed files that no longer import the module."""
        pattern = re.compile(import_pattern(self.path, self.removal.module), re.MULTILINE)
        return [file for file in self.removal.files if not pattern.search(file.new.text)]

    def _names_only_members(self) -> bool:
        named = [use for use in self.uses if self.message.names(str(use)) or self.message.names(use.bare)]
        return bool(named) and named == self.uses and not any(u.bare in self.removal.module for u in named)

    def _is_most_of(self, uses: list[Use]) -> bool:
        """Whether the commit met several of the owner's members, and the ones that are used most."""
        used = _members(uses[0].owner, self.codebase.holding(uses[0].owner))
        return len(uses) > 1 and 2 * sum(used[use.name] for use in uses) >= used.total()

    def _module(self) -> Iterator[Term]:
        """Its imports, and what its importers use and other files do not."""
        module, freed = self.removal.module, self._freed()
        pattern = import_pattern(self.path, module)
        yield Term(pattern, [module.removeprefix("./")], is_import=True)
        importers = self.codebase.imports(pattern)
        names = {
            each.name for found in importers.values() for each in found if each.module.startswith(module)
        }
        bound = {name for name in names if re.fullmatch(r"[\w$]+", name)} - (KEYWORDS - {"_"})
        plain = [use for use in self.uses if not use.owner]
        for name in sorted(bound):
            holders = self.codebase.holding(name)
            inside = _members(name, (file for file in holders if file in importers))
            outside = _members(name, (file for file in holders if file not in importers))
            before, after = (
                _members(name, side) for side in ([f.old for f in freed], [f.new for f in freed])
            )
            kept = {m for m, times in after.items() if times > _STRAY * before[m]}
            own = [m for m in inside if m not in kept and outside[m] <= _STRAY * inside[m]]
            is_all = not kept and outside.total() <= _STRAY * inside.total()
            if "" in own and is_all and 2 * inside[""] > inside.total():
                plain.append(Use("", name))
            elif members := [member for member in own if member]:
                yield Term(_owned(name, members, is_all))
        yield from (Term(term.pattern) for term in self._plain(plain))
        seen = [use for use in self.uses if use.owner and re.split(r"[.:]", use.owner)[0] not in bound]
        yield from (Term(_owned(use.owner, [use.name])) for use in seen)

    def _parts(self) -> Iterator[Term]:
        lost = [each for imports in self.removal.imports.values() for each in imports]
        by_owner = defaultdict(list)
        for use in self.uses:
            by_owner[use.owner].append(use)
        for owner, uses in by_owner.items():
            if family := self._family(uses):
                yield family
            elif owner and self._leaves_owner(uses):
                yield Term(_owned(owner, [use.name for use in uses], is_all=True), [owner])
                for each in {each[:3]: each for each in lost if each.name == owner}.values():
                    members = [each.member] if each.member else []
                    yield Term(import_pattern(self.path, each.module, members), is_import=True)
            elif owner:
                yield Term(_owned(owner, [use.name for use in uses]), list(map(str, uses)))
            else:
                yield from self._plain(uses)
        still_used = {each.name for file in self.after for each in imports_of(file)}
        if moved := [each for each in lost if each.name in still_used or not self.uses]:
            members = [each.member for each in moved if each.member]
            titles = [f"{each} from {self.removal.module}" for each in sorted(set(members))]
            pattern = import_pattern(self.path, self.removal.module, members)
            yield Term(pattern, titles or [self.removal.module], is_import=True)

    def _family(self, uses: list[Use]) -> Term | None:
        """Such as every `self.assert...`."""
        word = first_word(uses)
        if not word or self._names_only_members() or not (len(uses) > 1 or self.message.names(word)):
            return None
        start = str(uses[0]).removesuffix(uses[0].bare) + word
        lead, rest = _edge(str(uses[0])) + literal(start), "_" if uses[0].bare[len(word)] == "_" else "[A-Z]"
        # What is left after a thorough commit was left on purpose. Any other shows only the replacement.
        added = (code_lines(edit.file.new)[n - 1] for edit in self.removal.edits for n in edit.added)
        is_thorough = self.removal.evidence(self.message).is_thorough
        kept = set(
            re.findall(rf"{lead}({rest}\w*)", "\n".join(map(_code, self.after) if is_thorough else added))
        )
        kept -= {use.bare.removeprefix(word) for use in uses}
        but = rf"(?!{one_of(sorted(kept))}\b)" if kept else ""
        return Term(rf"{lead}{but}{rest}\w*{self._ending(uses)}", [f"{start}*"])

    def _leaves_owner(self, uses: list[Use]) -> bool:
        """Such as `console`, or `os.path`."""
        owner = uses[0].owner
        root = re.split(r"[.:-]", owner)[0]
        if root in KEYWORDS or any(root in variables(file.old) for file in self.removal.files):
            return False
        if _members(owner, self.after) or self._names_only_members():
            return False
        if self.message.names(owner) or is_outdated(owner):
            return True
        return (root != owner or not is_everyday(self.removal.module or root)) and self._is_most_of(uses)

    def _plain(self, uses: list[Use]) -> Iterator[Term]:
        """Names without an owner. Those that are spelt alike share a term."""
        alike = defaultdict(list)
        for use in dict.fromkeys(uses):
            sign, ending = use.name.removesuffix(use.bare), self._ending([use])
            alike[literal(sign) or (r"\b" if ending == "!" else _edge(use.name)), ending].append(use)
        for (start, ending), group in alike.items():
            names = one_of([use.bare for use in group])
            definers = [each for each in _DEFINERS if self._defines(each, group)]
            unless = "".join(f"(?<!{each} )" for each in definers) * (start != r"\.")
            titles = [use.name + "!" * (ending == "!") for use in group]
            yield Term(f"{unless}{start}{names}{ending}", titles)

    def _defines(self, keyword: str, uses: list[Use]) -> bool:
        return any(self.codebase.holding(f"{keyword} {use.bare}(") for use in uses)

    def _ending(self, uses: list[Use]) -> str:
        calls = set[str]().union(*(self.removal.calls.get(use, {""}) for use in uses))
        if calls == {"!"}:
            return "!"
        # An imported name is also matched where it is imported.
        is_imported = self.removal.module and not any(use.bare.lower() in COMMONPLACE for use in uses)
        return r"\(" if calls == {"("} and not is_imported else r"\b"


def _owned(owner: str, members: list[str], is_all: bool = False) -> str:
    sign = re.sub(r"[\w$]+", "", members[0])
    names = r"\w+" if is_all else one_of([member.lstrip(".:->") for member in members]) + r"\b"
    return _edge(owner) + literal(owner + sign) + names


def _edge(text: str) -> str:
    """What may not come before it. A short, plain name is somebody's attribute too."""
    root = re.split(r"[^\w$]", text)[0]
    return "" if not root else r"\b" if len(words(root)) > 1 or root[0].isupper() else r"(?<![\w.$])"


def _members(owner: str, files: Iterable[Version]) -> Counter[str]:
    """What follows each use of a name outside imports: `.member`, or nothing."""
    name = literal(owner)
    # With the name first, the search skips ahead to it.
    pattern = re.compile(rf"{name}(?<![\w$.]{name})\b((?:\.|::|->)\w+)?")
    return Counter(member for file in files for member in pattern.findall(_code(file)))


@lru_cache(maxsize=4096)
def _code(file: Version) -> str:
    imported = import_lines(file)
    return "\n".join(line for number, line in enumerate(code_lines(file), 1) if number not in imported)
