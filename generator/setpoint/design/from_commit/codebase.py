"""The repository's files at HEAD, in which the rest of the work is."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from setpoint.design.from_commit.commit import code_lines, is_record
from setpoint.design.from_commit.imports import Import, import_lines, imports_of, literal, without_imports
from setpoint.model.path_patterns import covered
from setpoint.sensors import regex_prefilter
from setpoint.system.git import Repo
from setpoint.system.scratch import scratch_folder
from setpoint.verify.diff import Version

Place = tuple[str, int]


class Codebase:
    def __init__(self, repo: Repo, types: Sequence[str], foreign: Sequence[str]) -> None:
        """Those that `types` covers, and `foreign` does not."""
        paths = covered(types, repo.names("ls-tree", "-r", "-z", "--name-only", "HEAD"))
        paths = {path for path in paths - covered(foreign, paths) if not is_record(path)}
        self._places: dict[str, dict[Place, str]] = {}
        with scratch_folder() as folder:
            repo.export("HEAD", paths, folder)
            plain = [path for path in paths if (folder / path).is_file() and not (folder / path).is_symlink()]
            self.files = [Version(path, "100644", (folder / path).read_bytes()) for path in sorted(plain)]

        self._by_path = {file.path: file for file in self.files}

    def is_import(self, place: Place) -> bool:
        return place[1] in import_lines(self._by_path[place[0]])

    def holding(self, text: str) -> list[Version]:
        return [file for file in self.files if text in file.text]

    def places(self, pattern: str) -> dict[Place, str]:
        """Each line that matches, as for the regex sensor."""
        if pattern not in self._places:
            compiled = re.compile(pattern, re.MULTILINE)
            needles = regex_prefilter.required(compiled) or [""]
            files = (file for file in self.files if any(needle in file.text for needle in needles))
            self._places[pattern] = {
                (file.path, number): line
                for file in files
                for number, line in enumerate(file.lines, 1)
                if compiled.search(line)
            }
        return self._places[pattern]

    def places_in_code(self, pattern: str) -> set[Place]:
        """Less those at which only a comment or a string matches."""
        return {
            (path, number)
            for (path, number), line in self.places(pattern).items()
            for found in re.finditer(pattern, line)
            if code_lines(self._by_path[path])[number - 1][found.start() : found.end()].strip()
        }

    def imports(self, pattern: str) -> dict[Version, list[Import]]:
        """The imports at which the pattern matches, in each file that has any."""
        found: dict[Version, list[Import]] = defaultdict(list)
        for path, number in self.places(pattern):
            file = self._by_path[path]
            found[file] += [each for each in imports_of(file) if number in each.lines]
        return found

    def has_module(self, module: str) -> bool:
        """Whether it seems to be the project's own."""
        parts = re.split(r"[./:]+", module.lstrip("@~"))
        tail = "/".join(["", *parts[-2:], ""])
        stems = (f"/{posixpath.splitext(file.path)[0]}/" for file in self.files)
        return parts[0] in ("", "crate", "super") or any(tail in stem for stem in stems)


def members_of(owner: str, files: Iterable[Version]) -> Counter[str]:
    """What follows each use of a name: `.member`, or nothing."""
    name = literal(owner)
    # With the name first, the search skips ahead to it.
    pattern = re.compile(rf"{name}(?<![\w$.]{name})\b((?:\.|::|->)\w+)?")
    return Counter(member for file in files for member in pattern.findall(without_imports(file)))
