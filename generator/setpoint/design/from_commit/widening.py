"""From the names that a commit gave up to terms for them: for those alone, or for all of their kind.

A term goes beyond what the commit shows only on evidence, and never takes in what replaces it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from setpoint.design.from_commit.codebase import Codebase, members_of
from setpoint.design.from_commit.commit import code_lines
from setpoint.design.from_commit.imports import Import, import_pattern, imports_of, literal, without_imports
from setpoint.design.from_commit.names import Removal, Use, first_word
from setpoint.design.from_commit.terms import Term, any_member, edge, ending, none_of, these_members, unowned
from setpoint.design.from_commit.vocabulary import Message, is_everyday, is_outdated
from setpoint.design.from_commit.whole_module import leaves_module, module_terms

_SEVERAL = 3


def terms_for(removal: Removal, message: Message, codebase: Codebase) -> list[Term]:
    if leaves_module(removal, message, codebase):
        return list(module_terms(removal, codebase))
    return list(_Parts(removal, message, codebase).terms())


class _Parts:
    def __init__(self, removal: Removal, message: Message, codebase: Codebase) -> None:
        self.removal, self.message, self.codebase = removal, message, codebase
        self.may_widen = not removal.is_named_in_full(message)

    def terms(self) -> Iterator[Term]:
        removal, by_owner = self.removal, defaultdict(list)
        for use in sorted(removal.uses):
            by_owner[use.owner].append(use)
        for owner, uses in by_owner.items():
            if family := self._family(uses):
                yield family
            elif owner and self._leaves_owner(uses):
                yield from self._whole_owner(uses)
            elif owner:
                yield Term(these_members(owner, [use.name for use in uses]), list(map(str, uses)))
                yield from self._other_spellings(uses)
            else:
                yield from unowned(uses, removal, self.codebase)
        still_bound = {each.name for file in removal.files for each in imports_of(file.new)}
        if moved := [each for each in removal.lost if each.name in still_bound or not removal.uses]:
            members = sorted({each.member for each in moved if each.member})
            titles = [f"{each} from {removal.module}" for each in members] or [removal.module]
            yield Term(import_pattern(removal.importer, removal.module, members), titles, is_import=True)

    def _family(self, uses: list[Use]) -> Term | None:
        """Such as every `.assert...`."""
        word = first_word(uses)
        if not (word and self.may_widen and (len(uses) > 1 or self.message.names(word))):
            return None
        start = str(uses[0]).removesuffix(uses[0].bare) + word
        lead, rest = edge(str(uses[0])) + literal(start), "_" if uses[0].bare[len(word)] == "_" else "[A-Z]"
        kept = self._kept(rf"{lead}({rest}\w*)") - {use.bare.removeprefix(word) for use in uses}
        return Term(rf"{lead}{none_of(kept)}{rest}\w*{ending(uses, self.removal)}", [f"{start}*"])

    def _leaves_owner(self, uses: list[Use]) -> bool:
        """Such as `console`, or `os.path`."""
        owner, imported = uses[0].owner, self._import_of(uses[0])
        if not self.may_widen or self.removal.is_variable(uses[0].root):
            return False
        full = _full_name(imported) + owner.removeprefix(uses[0].root) if imported else owner
        kept = self._kept_members(uses)
        if self.message.names(owner) or is_outdated(full):
            return len(kept) <= len(uses)
        if is_everyday(full) or _SEVERAL * len(kept) > len(uses):
            return False
        used = members_of(owner, self.codebase.holding(owner))
        is_most = 2 * sum(used[use.name] for use in uses) >= used.total()
        return len(uses) >= _SEVERAL or (len(uses) > 1 and is_most)

    def _whole_owner(self, uses: list[Use]) -> Iterator[Term]:
        owner, kept = uses[0].owner, self._kept_members(uses)
        yield Term(any_member(owner, uses[0].name, but=kept), [owner])
        for each in self.removal.lost:
            if each.name == owner and not kept:
                members = [each.member] if each.member else []
                yield Term(import_pattern(self.removal.importer, each.module, members), is_import=True)

    def _other_spellings(self, uses: list[Use]) -> Iterator[Term]:
        """As other files reach the same names, under an alias or by importing them directly."""
        for use in uses:
            if not (imported := self._import_of(use)):
                continue
            full = _full_name(imported) + str(use).removeprefix(use.root)
            others = {each[:3]: each for file in self.codebase.holding(use.bare) for each in imports_of(file)}
            for each in sorted(others.values(), key=lambda each: each[:3]):
                if each.name and full == _full_name(each):
                    terms = unowned([Use("", each.name)], self.removal, self.codebase)
                    yield from (Term(term.pattern) for term in terms)
                elif each.name and full.startswith(_full_name(each) + "."):
                    owner = each.name + full.removeprefix(_full_name(each)).removesuffix(use.name)
                    yield from [Term(these_members(owner, [use.name]))] * (owner != use.owner)

    def _import_of(self, use: Use) -> Import | None:
        found = (each for file in self.removal.files for each in imports_of(file.old))
        return next((each for each in found if each.name == use.root), None)

    def _kept_members(self, uses: list[Use]) -> set[str]:
        owner = uses[0].owner
        return self._kept(edge(owner) + literal(owner) + r"((?:\.|::|->)\w+)") - {use.name for use in uses}

    def _kept(self, pattern: str) -> set[str]:
        """A thorough commit left on purpose what it left. Any other shows only its replacements."""
        texts = [
            code_lines(edit.file.new)[number - 1] for edit in self.removal.edits for number in edit.added
        ]
        if self.removal.evidence(self.message).is_thorough:
            texts = [without_imports(file.new) for file in self.removal.files]
        return set(re.findall(pattern, "\n".join(texts)))


def _full_name(imported: Import) -> str:
    """What the name that it binds stands for. `import os.path` binds `os`."""
    if not imported.member:
        return imported.name if imported.module.startswith(f"{imported.name}.") else imported.module
    return f"{imported.module}.{imported.member}"
