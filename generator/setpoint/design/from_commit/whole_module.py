"""Whether a commit begins to leave a module altogether, and the terms for all use of that module.

One commit rarely meets every function of a library that it leaves.
"""

import re
from collections import Counter
from collections.abc import Iterator

from setpoint.design.from_commit.codebase import Codebase, members_of
from setpoint.design.from_commit.imports import import_pattern, imports_of
from setpoint.design.from_commit.names import Removal, Use
from setpoint.design.from_commit.terms import Term, any_member, these_members, unowned
from setpoint.design.from_commit.vocabulary import KEYWORDS, Message, is_everyday, is_outdated, is_shim
from setpoint.verify.diff import FileDiff

_STRAY = 0.1  # the share of a name's uses that may be something else of the same name


def leaves_module(removal: Removal, message: Message, codebase: Codebase) -> bool:
    module, freed = removal.module, _freed(removal)
    if is_shim(module) and removal.lost:
        return True
    if not freed or is_everyday(module) or removal.is_named_in_full(message):
        return False
    if removal.is_module_named(message) or is_outdated(module):
        return True
    if len(freed) < len(removal.files):
        return False
    lost = {each.member for each in removal.lost}
    if codebase.has_module(module):
        return lost == {""} and not removal.uses
    if lost == {""}:
        return len(removal.uses) > 1 or all(map(_gains_an_import, freed))
    importers = codebase.imports(_imports(removal))
    imported = Counter(each.member for found in importers.values() for each in found)
    is_replaced = len(lost) > 1 or all(map(_gains_an_import, freed))
    return is_replaced and 2 * sum(imported[member] for member in lost) > imported.total()


def module_terms(removal: Removal, codebase: Codebase) -> Iterator[Term]:
    """Its imports, and what its importers use and other files do not."""
    module, freed, importers = removal.module, _freed(removal), codebase.imports(_imports(removal))
    yield Term(_imports(removal), [module.removeprefix("./")], is_import=True)
    names = {each.name for found in importers.values() for each in found if each.module.startswith(module)}
    bound = {name for name in names if re.fullmatch(r"[\w$]+", name)} - (KEYWORDS - {"_"})
    plain = [use for use in removal.uses if not use.owner]
    # Its successor may well have the same names, so that only their imports change.
    rebound = {each.name for file in removal.files for each in imports_of(file.new)}
    is_drop_in = is_shim(module) or any(each.member and each.name in rebound for each in removal.lost)
    if is_drop_in:
        bound &= {each.name for found in importers.values() for each in found if not each.member} | {module}
    for name in sorted(bound):
        holders = codebase.holding(name)
        inside = members_of(name, (file for file in holders if file in importers))
        outside = members_of(name, (file for file in holders if file not in importers))
        before, after = (members_of(name, side) for side in ([f.old for f in freed], [f.new for f in freed]))
        kept = {member for member, times in after.items() if times > _STRAY * before[member]}
        own = [each for each in inside if each not in kept and outside[each] <= _STRAY * inside[each]]
        is_all = not kept and outside.total() <= _STRAY * inside.total()
        if is_all and 2 * inside[""] > inside.total():
            plain.append(Use("", name))
        elif members := [member for member in own if member]:
            yield Term(any_member(name, members[0]) if is_all else these_members(name, members))
    yield from (Term(term.pattern) for term in unowned(sorted(plain), removal, codebase))
    unbound = (use for use in sorted(removal.uses) if use.owner and use.root not in bound)
    yield from (Term(these_members(use.owner, [use.name])) for use in unbound)


def _imports(removal: Removal) -> str:
    return import_pattern(removal.importer, removal.module)


def _freed(removal: Removal) -> list[FileDiff]:
    """The changed files that no longer import the module."""
    files = removal.files if removal.lost else []
    return [file for file in files if not re.search(_imports(removal), file.new.text, re.MULTILINE)]


def _gains_an_import(file: FileDiff) -> bool:
    before = {each.module for each in imports_of(file.old)}
    return any(each.module not in before for each in imports_of(file.new))
