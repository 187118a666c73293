"""The library of failure patterns: Setpoint's own, and those that a repository adds."""

import io
import re
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import msgspec
from ruamel.yaml import YAML

from setpoint.config.constraints import SKILL_NAME, regex_problem
from setpoint.config.typed_yaml import Document, decode_text, suggestion
from setpoint.model.design import GuardName, Texts
from setpoint.model.loop import LOOPS_DIR
from setpoint.model.reply import FaultKind
from setpoint.model.value import Value
from setpoint.system import log
from setpoint.system.files import templates_dir, write_whole
from setpoint.text.markdown import one_line

PATTERNS_PATH = f"{LOOPS_DIR}/patterns.yml"
FORMAT_VERSION = 1
UNKNOWN_VALIDATION = "failed-validation"

Category = Literal[
    "data-access", "syntax", "performance", "access-control", "data-type", "data-quality",
    "external-service", "file-system",
]  # fmt: skip
Severity = Literal["critical", "high", "medium", "low"]
RootCause = Literal["logic", "stale-knowledge", "edge-case", "environment"]
Party = Literal["skill", "surroundings"]


class Pattern(Value, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    pattern: str = ""
    """A regular expression that is searched for in the error."""
    kinds: Texts = ()
    """The guards or kinds of failure to which it applies; all, if empty."""
    category: Category
    severity: Severity
    root_cause: RootCause = "logic"
    at_fault: Party = "skill"
    auto_fix: bool = False
    diagnosis: str
    fix_strategy: str

    def matches(self, kind: str, error: str) -> bool:
        """A pattern with neither `pattern` nor `kinds` is found by other means than an error's text."""
        if self.kinds and kind not in self.kinds:
            return False
        return bool(re.search(self.pattern, error, re.MULTILINE) if self.pattern else self.kinds)


class _File(Value, frozen=True):
    version: int = FORMAT_VERSION
    patterns: tuple[Pattern, ...] = ()


Library = dict[str, Pattern]
"""By id, in the order in which they are tried."""


@cache
def built_in() -> Library:
    # Our own file needs no forgiving reader, and this one is ten times faster.
    loaded = YAML(typ="safe").load(templates_dir() / "heal/patterns.yml")
    return {pattern.id: pattern for pattern in msgspec.convert(loaded, _File).patterns}


def library(data: bytes | None) -> Library:
    """Given the repository's file. Its new patterns come first; one with a known id replaces that one."""
    own = {pattern.id: pattern for pattern in _parse(data)} if data else {}
    return {id: pattern for id, pattern in own.items() if id not in built_in()} | built_in() | own


def library_in(root: Path) -> Library:
    path = root / PATTERNS_PATH
    return library(path.read_bytes() if path.is_file() else None)


def learn(root: Path, error: str, pending: str) -> None:
    """Give an error that no pattern knew a pattern of its own, now that a repair has cured it."""
    known, general = library_in(root), built_in()[UNKNOWN_VALIDATION]
    said = [line.strip() for line in error.splitlines()[1:] if re.search(r"[^\W\d]{3}", line)]
    if not said:  # the first line is ours
        return
    line = next((line for line in reversed(said) if re.search(r"(?i)error|fail", line)), said[-1])[:120]
    # Paths and numbers differ from one time to the next.
    words = (r"\S+" if re.search(r"[/\d]", word) else re.escape(word) for word in line.split())
    id = "-".join(re.findall(r"[a-z]+", re.sub(r"\S*[/\d]\S*", "", line).lower())[:5])
    if id and id not in known:
        diagnosis, strategy = f"Validation says: {line}", one_line(pending, 300) or general.fix_strategy
        changed = {"id": id, "pattern": r"\s+".join(words), "diagnosis": diagnosis, "fix_strategy": strategy}
        _append(root, msgspec.structs.replace(general, **changed))
        log.say(f"Added the pattern {id} to {PATTERNS_PATH}; read it and commit it.")


def _append(root: Path, pattern: Pattern) -> None:
    """Keeps the file's comments."""
    path, yaml, out = root / PATTERNS_PATH, YAML(), io.BytesIO()
    yaml.preserve_quotes, yaml.width = True, 200
    yaml.indent(mapping=2, sequence=4, offset=2)
    known = yaml.load(decode_text(path.read_bytes())) if path.is_file() else None
    content = known or {"version": FORMAT_VERSION}
    if not isinstance(listed := content.get("patterns"), list):
        content["patterns"] = [listed] if listed else []
    content["patterns"].append(msgspec.json.decode(msgspec.json.encode(pattern)))
    yaml.dump(content, out)
    write_whole(path, out.getvalue())


def _parse(data: bytes) -> tuple[Pattern, ...]:
    document = Document(data, PATTERNS_PATH)
    version = (document.peek("version") or "").strip()
    if version.isdigit() and version != str(FORMAT_VERSION):
        what = f"is {version}, and this Setpoint reads version {FORMAT_VERSION}"
        raise document.error(("version",), what, "upgrade Setpoint, or write `version: 1`")
    # Nobody means to match the line break that ends a block scalar, or a pasted no-break space.
    patterns = tuple(
        msgspec.structs.replace(each, pattern=each.pattern.rstrip("\n").replace("\xa0", r"\s"))
        for each in document.read(_File).patterns
    )
    for index, pattern in enumerate(patterns):
        if problem := _problem(pattern, [earlier.id for earlier in patterns[:index]]):
            key, what, help = problem
            raise document.error(("patterns", index, key), what, help)
    return patterns


def _problem(pattern: Pattern, taken: list[str]) -> tuple[str, str, str] | None:
    ours = built_in().get(pattern.id)
    kinds = {*get_args(GuardName), *get_args(FaultKind), *(k for p in built_in().values() for k in p.kinds)}
    if not SKILL_NAME.fullmatch(pattern.id):
        return "id", "must be lower-case letters, digits and hyphens", "write it like `flaky-fixture`"
    if pattern.id in taken:
        return "id", f'"{pattern.id}" is given twice', "keep one of the two, or rename it"
    if problem := regex_problem(pattern.pattern):
        return "pattern", problem, r"escape symbols, like `print\(`"
    if not (pattern.pattern or pattern.kinds or ours):
        return "pattern", "is missing", "add `pattern:` with a regular expression for the error"
    if unknown := next((kind for kind in pattern.kinds if kind not in kinds), None):
        return "kinds", f'cannot hold "{unknown}"', suggestion(unknown, sorted(kinds))
    if pattern.auto_fix and not (ours and ours.auto_fix):
        help = "take it out; the agent drafts the repair from `fix_strategy`"
        return "auto_fix", "cannot be true: Setpoint has no code that repairs this", help
    return None
