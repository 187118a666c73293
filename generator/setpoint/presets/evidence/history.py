"""What the last year's commits have been removing."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from setpoint.model.survey import SUFFIXES, language_of
from setpoint.presets.evidence.derived import Derived, name_for
from setpoint.presets.evidence.search import Lines, Search
from setpoint.sensors.adapter import folders_of

_YEAR = 365 * 24 * 3600
_MOST_FILES = 20_000  # searching a commit unpacks every file
_FEWEST_REMOVED, _FEWEST_LEFT = 5, 3
_MOST_PROPOSED = 2
_SCRIPTS = (*SUFFIXES["javascript"], *SUFFIXES["typescript"])
_SCRIPT_IMPORT = r"""(?:\bfrom |\brequire\(|^import )["'](MODULE)["'/]""", r"(?:@[\w.-]+/)?[a-z][\w.-]*"
_JVM_IMPORT = (
    r"^import (?:static )?(MODULE)\.",
    r"(?!java\.|kotlin\.)(?:(?:com|org|io|net)\.)?[a-z]\w*\.[a-z]\w*",
)
# For each language, a line that imports MODULE, and what the name of another project's module looks like.
_IMPORTS = {
    "javascript": _SCRIPT_IMPORT,
    "typescript": _SCRIPT_IMPORT,
    "java": _JVM_IMPORT,
    "kotlin": _JVM_IMPORT,
    "python": (r"^(?:from|import) (MODULE)\b", r"[a-zA-Z]\w+"),
    "go": (r'^(?:import |\t)(?:\w+ )?"(MODULE)"$', r"\w+\.\w+/[\w./-]+"),
    "rust": (r"^use (MODULE)::", r"(?!(?:std|core|alloc|crate|self|super):)\w+"),
}


def year_ago(search: Search) -> str | None:
    """The commit of a year before HEAD, or the oldest if that is at least a month old."""
    repo = search.repo
    is_partial = repo.attempt("config", "--get-regexp", r"^remote\..*\.promisor$").stdout  # it would fetch
    if is_partial or len(search.files) > _MOST_FILES or not repo.resolve("HEAD"):
        return None
    now = int(repo.text("log", "-1", "--format=%ct", "--no-show-signature"))
    for age, which in ((_YEAR, ["-1"]), (_YEAR // 12, ["--reverse"])):
        if found := repo.attempt(
            "rev-list", "--first-parent", f"--min-age={now - age}", *which, "HEAD", "--"
        ).stdout:
            return found.split()[0].decode()
    return None


def since(search: Search, commit: str) -> str:
    return "since " + search.repo.text("log", "-1", "--format=%cs", "--no-show-signature", commit, "--")


def is_driven_down(before: dict[str, int], now: dict[str, int], files: set[str]) -> bool:
    """From counts by file. Deleting a file drives nothing down, and new code must mostly do without."""
    removed = sum(max(number - now.get(path, 0), 0) for path, number in before.items() if path in files)
    was, left = sum(before.values()), sum(now.values())
    return left >= _FEWEST_LEFT and removed >= max(_FEWEST_REMOVED, was / 4) and left <= 0.7 * was


def derive(search: Search) -> Iterator[Derived]:
    """Libraries that the project is leaving."""
    spoken = {each.name: _IMPORTS[each.name] for each in search.survey.languages if each.name in _IMPORTS}
    patterns = {name: line.replace("MODULE", module) for name, (line, module) in spoken.items()}
    if not patterns or not (commit := year_ago(search)):
        return
    before, now = (
        _importers(search, search.lines(set(patterns.values()), each), patterns) for each in (commit, "")
    )
    files, own = (
        set(search.files),
        {posixpath.basename(each).replace("-", "_") for each in folders_of(search.files)},
    )
    leaving = [
        module
        for module in sorted(now, key=lambda module: (len(now[module]) - len(before[module]), module))
        if module not in sys.stdlib_module_names
        and re.split(r"[./]", module)[-1].replace("-", "_") not in own
        and is_driven_down(before[module], now[module], files)
        and (not any(path.endswith(_SCRIPTS) for path in now[module]) or _is_package(search, module))
    ]
    for module in leaving[:_MOST_PROPOSED]:
        languages = sorted({str(language_of(path)) for path in now[module]})
        pattern = spoken[languages[0]][0].replace("(MODULE)", re.escape(module))
        settings = {"sensor": {"with": {"pattern": pattern}}, "preset": {"languages": languages}}
        was, left = len(before[module]), len(now[module])
        evidence = f"the files that import it fell from {was:,} to {left:,} {since(search, commit)}"
        short = re.sub(r"^\w+\.\w+/", "", module)
        yield Derived(name_for("leave", short), "leave-library", evidence, settings, module, left)


def _is_package(search: Search, module: str) -> bool:
    """And not one of Node's own modules, or an alias for a folder."""
    return any(f'"{module}":' in text for text in search.configs(("package.json",)).values())


def _importers(search: Search, lines: Lines | None, patterns: dict[str, str]) -> dict[str, dict[str, int]]:
    found = defaultdict[str, dict[str, int]](dict)
    for path, own in (lines or {}).items():
        if search.part(path) == "code" and (pattern := patterns.get(language_of(path) or "")):
            for module in re.findall(pattern, "\n".join(own), re.MULTILINE):
                found[module][path] = 1
    return found
