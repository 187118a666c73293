"""The commit or range that the user named, less the noise beside its edits."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from setpoint.design.from_commit.vocabulary import Message
from setpoint.errors import UsageError
from setpoint.model.lock_files import manifest_of
from setpoint.model.path_patterns import matches
from setpoint.system.git import Repo
from setpoint.verify.diff import FileDiff, Hunk, Version, read_diff
from setpoint.verify.syntax.source import source_of

_RANGE = re.compile(r"(?!:/)(.*?)\.{2,3}(.*)")
_RECORDS = re.compile(
    r"(?i)(^|/)((change(s|log|set)?|history|news|authors|contributors)(\.(md|rst|txt))?$|\.changeset/"
    r"|change(s|log)(\.d)?/[^/]*\.(md|rst|txt)$|news(fragments)?/[^/]*\.(md|rst|txt)$|go\.(sum|mod)$)"
    r"|\.(lock|snap|svg|map)$"
)
_PROSE_OR_DATA = (
    ".md",
    ".mdx",
    ".rst",
    ".txt",
    ".adoc",
    ".json",
    ".yml",
    ".yaml",
    ".toml",
    ".xml",
    ".ini",
    ".cfg",
)
_LAYOUT = re.compile(r"""[\s"'`,;()]+""")
_LONGEST_LINE = 1000  # beyond this it is data, or minified
_MOST_SUBJECTS = 50


@dataclass(frozen=True, eq=False)
class Edit:
    """A hunk's lines that changed in more than layout, and that did not merely move."""

    file: FileDiff
    hunk: Hunk
    removed: tuple[int, ...]
    added: tuple[int, ...]


@dataclass(frozen=True)
class Commit:
    """One commit, or a range taken as one."""

    label: str
    """As git abbreviates it."""
    subjects: tuple[str, ...]
    """Oldest first, and without those of merges."""
    is_merged: bool
    """Whether HEAD holds it."""
    paths: tuple[str, ...]
    """All that it touched."""
    files: tuple[FileDiff, ...]
    """Its source files, or if it changed none, its other text files."""

    @cached_property
    def message(self) -> Message:
        return Message(self.subjects)

    @property
    def is_code(self) -> bool:
        return any(_is_code(file.path) for file in self.files)

    @cached_property
    def edits(self) -> list[Edit]:
        removed = {_essence(line.text) for file in self.files for line in file.removed}
        added = {_essence(line.text) for file in self.files for line in file.added}
        return [edit for file in self.files if file.new.exists for edit in _edits(file, removed, added)]


def ends(repo: Repo, revision: str) -> tuple[str, str]:
    """The commits before and after. A merge stands for all that it brought to its first parent."""
    revision = revision.strip().removesuffix("^!")
    if not revision:
        raise UsageError("--from-commit names no commit", "give one, such as HEAD, or a range: main..topic")
    if both := _RANGE.fullmatch(revision):
        start, head = (_resolved(repo, end or "HEAD") for end in both.groups())
        if not (base := repo.merge_base(start, head)):
            help = "run `git fetch --unshallow`" if _is_shallow(repo) else "name two commits of one branch"
            raise UsageError(f"the ends of {revision} have no history in common here", help)
        if base == head:
            raise UsageError(f"the range {revision} holds no commit", "put the older commit first: OLD..NEW")
        return base, head
    head = _resolved(repo, revision)
    if base := repo.resolve(head + "^"):
        return base, head
    if b"\nparent " in repo.run("cat-file", "commit", head).partition(b"\n\n")[0]:
        raise UsageError(
            f"this clone is shallow and lacks the parent of {revision}, so what it changed is unknown",
            "run `git fetch --deepen=1`, or `git fetch --unshallow`",
        )
    raise UsageError(
        f"{revision} is the first commit: it only adds files, and so shows no pattern",
        "name a commit that replaces the old way with the new",
    )


def read_commit(repo: Repo, revision: str, foreign: Sequence[str]) -> Commit:
    """`foreign` holds patterns for generated and vendored files."""
    base, head = ends(repo, revision)
    every = read_diff(repo, base, head)
    texts = [file for file in every if _is_written_by_hand(file, foreign)]
    code = [file for file in texts if _is_code(file.path)]
    log = repo.run(
        "rev-list", "--no-merges", f"--max-count={_MOST_SUBJECTS}", "--reverse", "--encoding=UTF-8",
        "--format=%x00%s%x00", f"{base}..{head}",
    )  # fmt: skip
    short = [repo.text("rev-parse", "--short", end) for end in (base, head)]
    return Commit(
        short[1] if repo.resolve(head + "^") == base else "..".join(short),
        tuple(message.strip() for message in log.decode(errors="replace").split("\0")[1::2]),
        repo.is_ancestor(head, "HEAD"),
        tuple(file.path for file in every),
        tuple(code or texts),
    )


@lru_cache(maxsize=4096)
def code_lines(version: Version) -> list[str]:
    """With comments and the insides of strings blanked out."""
    return source_of(version).skeleton.split("\n")


def is_record(path: str) -> bool:
    """A changelog, a lock file or the like, which changes beside any work."""
    return bool(manifest_of(path) or _RECORDS.search(path))


def file_type(path: str) -> str:
    """A pattern for files like this one."""
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    return f"*{suffix}" if suffix else stem


def _resolved(repo: Repo, revision: str) -> str:
    if not repo.resolve(revision) and _is_shallow(repo):
        raise UsageError(
            f'"{revision}" is not a commit here, and this clone is shallow', "run `git fetch --unshallow`"
        )
    return repo.commit_of(revision)


def _is_shallow(repo: Repo) -> bool:
    return repo.text("rev-parse", "--is-shallow-repository") == "true"


def _is_code(path: str) -> bool:
    return posixpath.splitext(path)[1] not in ("", *_PROSE_OR_DATA)


def _is_written_by_hand(file: FileDiff, foreign: Sequence[str]) -> bool:
    is_text = all(
        side.mode.startswith(("100", "000")) and not side.is_binary for side in (file.old, file.new)
    )
    return is_text and not is_record(file.path) and not matches(foreign, file.path)


def _edits(file: FileDiff, all_removed: set[str], all_added: set[str]) -> Iterator[Edit]:
    removed, added = ({_essence(line.text) for line in lines} for lines in (file.removed, file.added))
    for hunk in file.hunks:
        old = {number: _essence(file.old.line(number)) for number in hunk.old}
        new = {number: _essence(file.new.line(number)) for number in hunk.new}
        if "".join(old.values()) != "".join(new.values()):
            lines = _unmoved(old, added, all_added), _unmoved(new, removed, all_removed)
            if any(lines):
                yield Edit(file, hunk, *lines)


def _unmoved(lines: dict[int, str], in_this_file: set[str], in_any_file: set[str]) -> tuple[int, ...]:
    """A line or two that turn up in another file did not move: that file wraps them."""
    texts = {number: text for number, text in lines.items() if 0 < len(text) < _LONGEST_LINE}
    is_block = sum(text in in_any_file for text in texts.values()) > 2
    return tuple(n for n, text in texts.items() if text not in (in_any_file if is_block else in_this_file))


def _essence(line: str) -> str:
    """What no formatter changes."""
    return _LAYOUT.sub("", line)
