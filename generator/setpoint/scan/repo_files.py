"""The files of the repository under scan, each read and parsed at most once."""

import json
import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Hashable
from fnmatch import fnmatchcase
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from ruamel.yaml.error import YAMLError

from setpoint.config.typed_yaml import MAX_BYTES, decode_text
from setpoint.scan.lenient_yaml import parse_yaml, table

Reader = TypeVar("Reader", bound=Callable[..., Any])


def join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


def once(reader: Reader) -> Reader:
    """Remember what a function of a checkout, and of hashable values, returned."""

    @wraps(reader)
    def remembered(repo_files: "RepoFiles", *args: Hashable) -> Any:
        if (reader, args) not in repo_files.answers:
            repo_files.answers[reader, args] = reader(repo_files, *args)
        return repo_files.answers[reader, args]

    return cast(Reader, remembered)


class RepoFiles:
    """A file that cannot be read is empty, and leaves a warning."""

    def __init__(self, root: Path, files: list[str]) -> None:
        self.root = root.resolve()
        self.files = files
        self.warnings: list[str] = []
        self.answers: dict[Hashable, Any] = {}
        self._known = set(files)
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in files:
            folder, _, name = path.rpartition("/")
            self._names[folder or "."].append(name)
        self.folders = {"."}
        for folder in self._names:
            while folder not in self.folders:
                self.folders.add(folder)
                folder = parent(folder)

    def has(self, folder: str, name: str = ".") -> bool:
        return join(folder, name) in self._known

    def first(self, folder: str, *names: str) -> str | None:
        """The path of the first of these files that the folder has."""
        return next((join(folder, name) for name in names if self.has(folder, name)), None)

    @once
    def holding(self, name: str) -> list[str]:
        """The folders that have a file of this name."""
        return [folder for folder, names in self._names.items() if name in names]

    def matching(self, folder: str, pattern: str) -> list[str]:
        """The folder's own files whose whole name matches a regular expression."""
        matches = re.compile(pattern).fullmatch
        return [join(folder, name) for name in self._names.get(folder, ()) if matches(name)]

    def mentioning(self, pattern: str, *paths: str) -> str | None:
        """The first of these files in which a regular expression matches."""
        return next((path for path in paths if re.search(pattern, self.text(path))), None)

    @once
    def text(self, path: str) -> str:
        file = self.root / path
        try:
            # A link may dangle, or lead out of the repository.
            if path not in self._known or not file.is_file() or not file.resolve().is_relative_to(self.root):
                return ""
            if file.stat().st_size > MAX_BYTES:
                if not re.search(r"[.-]lock\b", path):
                    self.warn(path, f"it is over {MAX_BYTES:,} bytes")
                return ""
            return decode_text(file.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
        except OSError as error:
            self.warn(path, error.strerror or "it cannot be opened")
            return ""

    @once
    def data(self, path: str) -> dict[str, Any]:
        """A JSON, TOML or YAML file, as its name says."""
        parsers: dict[str, Callable[[str], Any]] = {"json": json.loads, "toml": tomllib.loads}
        parse = parsers.get("toml" if path.endswith("Pipfile") else path.rpartition(".")[2], parse_yaml)
        try:
            return table(parse(self.text(path))) if self.text(path).strip() else {}
        except (ValueError, YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
            self.warn(path, problem + (f" (at line {mark.line + 1})" if mark else ""))
            return {}

    def source(self, path: str, *patterns: str) -> str:
        """The line on which the last of these expressions matches, each sought after the one before."""
        content, start = self.text(path), 0
        for pattern in patterns:
            if found := re.compile(pattern, re.MULTILINE).search(content, start):
                start = found.end()
        return f"{path}:{len(content[:start].splitlines()) or 1}"

    def warn(self, path: str, problem: str) -> None:
        self.warnings.append(f"{path} was skipped: {problem}")


def evidence(repo_files: RepoFiles, folder: str, **files: tuple[str, ...]) -> dict[str, str]:
    """Each manager for which the folder has one of the given files."""
    found = {manager: repo_files.first(folder, *names) for manager, names in files.items()}
    return {manager: f"{path}:1" for manager, path in found.items() if path}


def globbed(repo_files: RepoFiles, folder: str, patterns: list[str], manifest: str) -> list[str]:
    """The folders with a manifest that a workspace's patterns cover; `!` excludes."""

    def covers(pattern: str, path: str) -> bool:
        whole = join(folder, pattern)
        return fnmatchcase(path, whole) and ("**" in whole or whole.count("/") == path.count("/"))

    return sorted(
        path
        for path in (repo_files.holding(manifest) if patterns else ())
        if path != folder
        and any(covers(pattern, path) for pattern in patterns)
        and not any(covers(pattern[1:], path) for pattern in patterns if pattern.startswith("!"))
    )
