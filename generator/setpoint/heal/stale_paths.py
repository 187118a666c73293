"""Paths that a skill names and that are gone, and where git shows that they went."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from setpoint.config.skill import named_files
from setpoint.config.skill_files import MAIN, SkillFiles

# Only ASCII joins a path to its neighbours, since Chinese puts no space around one.
_START = r"(?a:(?<![\w/.@+%~$-])|(?<=(?<!\S)[@_])(?=\S*\.[a-z]))"  # also after a lone @ or an emphasis
_END = r"(?a:(?![\w@+%-]|\.\w|/[\w.])|(?=_(?![\w/]|\.\w)))"
_BARE = r"/?[\w.@+%-]+(?:/[\w.@+%-]+)*/?"
_QUOTED = re.compile(r"`([^`\n]{1,200})`|\]\(<([^>\n]{1,200})>")
_MOST_RENAMES = 20  # in a row, of one file
_PATHS_PER_CALL = 1000
_INDEX = "--cached"  # stands for the commit that a `git mv` has yet to become


class Stale(NamedTuple):
    file: str
    written: str
    successor: str | None
    """What to write in its place; None if the path was deleted, or split up."""

    def __str__(self) -> str:
        return f"{self.written} is now {self.successor}" if self.successor else f"{self.written} is gone"


def stale_paths(skill: SkillFiles) -> list[Stale]:
    """A word is a path only if the repository once had it, or if the skill links to it as its own file."""
    absent = {
        (file, written): readings
        for file in skill.files
        for written in _words(skill.text(file))
        if (readings := _readings(skill, file, written)) and not any(map(skill.exists, readings))
    }
    fates = _fates(skill, {path for readings in absent.values() for path in readings})
    own = named_files(skill.text())
    found = []
    for (file, written), readings in absent.items():
        if path := next((path for path in readings if path in fates), None):
            now = fates[path]
            found.append(Stale(file, written, now and _spelled(now, readings[path], written)))
        elif file == MAIN and written.removeprefix("./") in own:
            found.append(Stale(file, written, None))
    return [s for s in found if not s.successor or _follow(skill.text(s.file), [s]) != skill.text(s.file)]


def followed(skill: SkillFiles, moves: Iterable[Stale]) -> SkillFiles:
    """The skill with each renamed path under its new name."""
    moves = list(moves)
    return skill.edited({f: _follow(skill.text(f), [m for m in moves if m.file == f]) for f in skill.files})


def _follow(text: str, moves: list[Stale]) -> str:
    successors = {move.written: move.successor for move in moves if move.successor}
    if not successors:
        return text

    def rename(found: re.Match[str]) -> str:
        new, (before, after) = successors[found[0]], (text[: found.start()], text[found.end() :])
        line = before.rpartition("\n")[2] + " " + after.partition("\n")[0]
        if re.search(_START + re.escape(new) + _END, line):
            return found[0]  # a line with both names tells of the move
        return new.replace(" ", "%20") if before.endswith("](") else new

    longest_first = sorted(successors, key=len, reverse=True)
    return re.sub(f"{_START}(?:{'|'.join(map(re.escape, longest_first))}){_END}", rename, text)


def _words(text: str) -> list[str]:
    """Without a dot or a slash, `build` may as well be a verb; `Makefile` may not."""
    bare = [w.rstrip(".") for flag in (re.UNICODE, re.ASCII) for w in re.findall(_START + _BARE, text, flag)]
    bare += [word[1:].removesuffix("_") for word in bare if word.startswith(("@", "_"))]
    quoted = (re.sub(r"(?<=/)\*.*", "", span) or link for span, link in _QUOTED.findall(text))
    words = dict.fromkeys((*bare, *quoted))
    return [word for word in words if re.search(r"[./]|^[A-Z]\w+file$", word) and word.isprintable()]


def _readings(skill: SkillFiles, file: str, written: str) -> dict[str, str]:
    """Each path that the word may mean, with the folder from which it is then counted."""
    bases = [posixpath.dirname(skill.path(file)), skill.folder, "."]
    if written.startswith("/"):  # as in a link from the root, or after `${CLAUDE_SKILL_DIR}`
        bases = [".", skill.folder]
    paths = {posixpath.normpath(posixpath.join(b, unquote(written).lstrip("/"))): b or "." for b in bases}
    return {p: b for p, b in paths.items() if p.split("/")[0] not in (".", "..") and p.isprintable()}


def _spelled(path: str, base: str, written: str) -> str:
    """In the manner of the old name."""
    relative = posixpath.relpath(f"/{path}", f"/{base}")
    lead = next((lead for lead in ("./", "/") if written.startswith(lead)), "")
    return (
        ("" if relative.startswith("../") and lead == "./" else lead) + relative + "/" * written.endswith("/")
    )


def _fates(skill: SkillFiles, paths: set[str], hops: int = _MOST_RENAMES) -> dict[str, str | None]:
    """For each of the paths that history knows, its name today, or None."""
    fates: dict[str, str | None] = {}
    renames: dict[str, dict[str, str]] = {}
    for commit, deleted in _deletions(skill, sorted(paths)):
        for path in paths.difference(fates):
            if deleted == path or deleted.startswith(f"{path}/"):
                if commit not in renames:
                    renames[commit] = _renames(skill, commit)
                fates[path] = _successor(path, renames[commit])
    onward = {new for new in fates.values() if new and not skill.exists(new)}
    later = _fates(skill, onward, hops - 1) if hops else {}
    return {path: later.get(new) if new and new in onward else new for path, new in fates.items()}


def _deletions(skill: SkillFiles, paths: list[str]) -> Iterator[tuple[str, str]]:
    """Commit and file, newest first. One walk of the history serves many paths."""
    flags: tuple[str, ...] = ("--diff-filter=D", "--no-renames", "--name-only", "-z")
    if paths and skill.listed is None:
        yield from ((_INDEX, name) for name in skill.repo.names("diff-index", *flags, _INDEX, "HEAD", "--"))
    flags += ("--no-follow", "--no-show-signature")
    for start in range(0, len(paths), _PATHS_PER_CALL):
        some, commit = paths[start : start + _PATHS_PER_CALL], ""
        log = ("--literal-pathspecs", "log", *flags, "--format=/%H", skill.revision, "--", *some)
        for name in skill.repo.names(*log):
            if name.startswith("/"):  # as no path does
                commit = name[1:]
            else:
                yield commit, name.removeprefix("\n")


def _renames(skill: SkillFiles, commit: str) -> dict[str, str]:
    diff = (
        ("diff-index", _INDEX, "HEAD") if commit == _INDEX else ("diff-tree", "--no-commit-id", "-r", commit)
    )
    words = skill.repo.names(*diff, "-z", "--find-renames", "--diff-filter=R", "--name-status", "--")
    pairs = zip(words[1::3], words[2::3], strict=True)
    return {old: new for old, new in pairs if new.isprintable() and "`" not in new}


def _successor(path: str, renames: dict[str, str]) -> str | None:
    """A folder has one only if its files went to the same place."""
    if path in renames:
        return renames[path]
    inside = {old.removeprefix(path): new for old, new in renames.items() if old.startswith(f"{path}/")}
    homes = {new.removesuffix(tail) for tail, new in inside.items() if new.endswith(tail)}
    return homes.pop() if len(homes) == 1 else None
