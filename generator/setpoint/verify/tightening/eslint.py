"""ESLint's config is a program. It is tighter if its code is the same and its literals exempt less."""

import json
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from setpoint.sensors import globs
from setpoint.sensors.js_literals import Code, Items, Js, Member, Members
from setpoint.sensors.tools.eslint_config import ERROR, OFF, Block, Config, is_bare, may_hold_rules, severity
from setpoint.verify.tightening.edit import Edit

_IGNORING = ("ignores", "excludedFiles")
_OTHER = "something other than its lists of exemptions has changed"


def reads(path: str) -> bool:
    return may_hold_rules(path) or posixpath.basename(path) == "package.json"


def loosening(edit: Edit) -> str | None:
    sources = [edit.old, edit.new]
    if posixpath.basename(edit.path) == "package.json":
        sources = [json.dumps(dict(json.loads(text or "{}")).get("eslintConfig")) for text in sources]
    if None in sources:
        return "another config would apply if one came or went"
    old, new = (Config(edit.path, str(text).encode()) for text in sources)
    return next(_Comparison(old).of(old.root, new.root), None)


class _Comparison:
    def __init__(self, old: Config) -> None:
        self.old_style = old.old_style
        self.mentions = Counter(rule.key for block in old.blocks for rule in block.rules)

    def of(self, old: Js, new: Js, *, in_list: bool = False) -> Iterator[str]:
        if old == new:
            return
        if isinstance(old, Code) and isinstance(new, Code) and old.kind == new.kind:
            yield from self._pairwise(old.parts, new.parts)
        elif isinstance(old, Items) and isinstance(new, Items) and old.callee == "globalIgnores":
            if len(old.values) != len(new.values) or not all(map(_has_shrunk, old.values, new.values)):
                yield "`globalIgnores` may now cover more"
        elif isinstance(old, Items) and isinstance(new, Items):
            # To any function but one like `defineConfig`, the first argument may be something else.
            fixed = int(bool(old.callee) and not old.callee.lower().endswith("config"))
            yield from self._pairwise(old.values[:fixed], new.values[:fixed])
            yield from self._sequence(old.values[fixed:], new.values[fixed:])
        elif isinstance(old, Members) and isinstance(new, Members):
            yield from self._object(old, new, in_list and self._may_ignore_less(old))
        else:
            yield _OTHER

    def _pairwise(self, old: Sequence[Js], new: Sequence[Js], *, in_list: bool = False) -> Iterator[str]:
        if len(old) != len(new):
            yield _OTHER
        for was, now in zip(old, new, strict=False):
            yield from self.of(was, now, in_list=in_list)

    def _sequence(self, old: Sequence[Js], new: Sequence[Js]) -> Iterator[str]:
        """Later blocks win, so an exemption has to stay between the same two others."""
        (others_before, runs_before), (others, runs) = self._split(old), self._split(new)
        yield from self._pairwise(others_before, others, in_list=True)
        for was, now in zip(runs_before, runs, strict=False):
            for block in now:
                for glob, rule in ((glob, rule.key) for glob in block.files or () for rule in block.rules):
                    if not any(_exempts(each, glob, rule, block.ignores or []) for each in was):
                        yield f"it now switches off {rule} for {glob}"

    def _split(self, values: Sequence[Js]) -> tuple[list[Js], list[list[Block]]]:
        """Everything else, and the runs of blocks between those that only switch rules off."""
        others, runs = list[Js](), [list[Block]()]
        for value in values:
            if isinstance(value, Members) and (block := Block(value, self.old_style)).only_switches_off:
                runs[-1].append(block)
            else:
                others.append(value)
                runs.append([])
        return others, runs

    def _object(self, old: Members, new: Members, may_ignore_less: bool) -> Iterator[str]:
        may_go = ("overrides", "ignorePatterns", *_IGNORING * may_ignore_less)
        kept = [each for each in old.members if each.key in new.keys or each.key not in may_go]
        if [each.key for each in kept] != [each.key for each in new.members]:
            yield _OTHER
            return
        gone = [(each, Member(each.key, Items(()))) for each in old.members if each not in kept]
        for was, now in (*zip(kept, new.members, strict=True), *gone):
            if was.key == "rules" and isinstance(was.value, Members) and isinstance(now.value, Members):
                yield from _rules(was.value.members, now.value.members)
            elif was.key in ("overrides", "extends", None):
                yield from self.of(was.value, now.value)
            elif was.key in may_go:
                if not _has_shrunk(was.value, now.value):
                    yield f"`{was.key}` may now cover more"
            elif was != now:
                yield f"`{was.key}` has changed in a block that does more than switch rules off"

    def _may_ignore_less(self, source: Members) -> bool:
        """Fewer ignores bring more files under a block. That is stricter only if all of the block is."""
        if not source.keys <= {"name", "files", "rules", "plugins", *_IGNORING}:
            return False
        return isinstance(source.get("rules") or Members(), Members) and all(
            each.key
            and severity(each.value) == ERROR
            and (is_bare(each.value) or self.mentions[each.key] == 1)
            for each in Block(source, self.old_style).rules
        )


def _exempts(block: Block, glob: str, rule: str | None, ignores: list[str]) -> bool:
    return (
        any(each.key == rule for each in block.rules)
        and set(block.ignores or ()) <= set(ignores)
        and any(globs.includes(each, glob, crosses=False) for each in block.files or ())
    )


def _rules(old: Sequence[Member], new: Sequence[Member]) -> Iterator[str]:
    """One that is off may go, one may be raised with its options, and a bare error may come."""
    waiting = list(old)
    for rule in new:
        same = next((n for n, each in enumerate(waiting) if each.key == rule.key), None)
        if same is not None and all(map(_is_off, waiting[:same])) and _is_as_strict(waiting[same], rule):
            del waiting[: same + 1]
        elif not _is_bare_error(rule):
            yield f"the setting of {rule.key or 'a rule'} has changed, and not only to a higher severity"
    for rule in waiting:
        if not _is_off(rule):
            yield f"{rule.key or 'a rule'} was on and is gone; a warning may only be raised to an error"


def _is_off(rule: Member) -> bool:
    return bool(rule.key) and severity(rule.value) == OFF


def _is_bare_error(rule: Member) -> bool:
    return bool(rule.key) and severity(rule.value) == ERROR and is_bare(rule.value)


def _is_as_strict(old: Member, new: Member) -> bool:
    was, now = severity(old.value), severity(new.value)
    options = [each.value.values[1:] if isinstance(each.value, Items) else () for each in (old, new)]
    return old == new or (was is not None and now is not None and now >= was and options[0] == options[1])


def _has_shrunk(old: Js, new: Js) -> bool:
    """Only plain patterns are gone, and the order stays, since a negated one undoes those before it."""
    if not isinstance(old, Items) or not isinstance(new, Items):
        return old == new
    staying = [each for each in old.values if each in new.values or not _is_plain(each)]
    return staying == list(new.values)


def _is_plain(pattern: Js) -> bool:
    return isinstance(pattern, str) and not pattern.startswith("!")
