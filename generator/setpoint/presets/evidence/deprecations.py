"""What the project has marked as deprecated, and still uses itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from setpoint.model.path_patterns import literal
from setpoint.model.survey import language_of
from setpoint.presets.evidence.derived import Derived, name_for
from setpoint.presets.evidence.search import Lines, Search

_MARKS = (r"@(\w+\.)?[dD]eprecated\b", r"// Deprecated:", r"#\[deprecated\b")
_MARK = re.compile(rf"[\s/*#]*(?:{'|'.join(_MARKS)})")
_LINES_BELOW = 12
_MODIFIERS = (
    r"(?:(?:export|default|declare|abstract|async|pub(?:\([\w ]+\))?|public|protected|private|internal|static"
    r"|final|open|override|inline|suspend|data|sealed|unsafe|synchronized|readonly) +)*"
)
_DECLARATION = re.compile(
    rf"\s*{_MODIFIERS}(?:(?:const +)?(?:function\*?|class|interface|type|enum|struct|trait|object|def|fn"
    r"|const|let|var|val|func(?: \([^)]*\))?|fun(?: <[^>]*>)?) +(?:\w+\.)?(\w+)"
    r"|(?!return\b|new\b|await\b|else\b|throw\b)(?:[\w.<>\[\]?, ]+ )?(\w+)(?:<[^(]*>)?\([^;]*(?:\{|\): .*)$)"
)
# A property, a variable, a field in Go, or what is imported under another name.
_OTHER_USE = re.compile(rf"^\s*{_MODIFIERS}(\w+)(?:\??:\s| :?= | as \w|\s+[\w.*\[\]]+(?: +`.*)?$)")
_NO_CODE = r"\s*(?://|/?\*|#|$)"
_ONLY_NAMES_IT = re.compile(r"\s*(?:import|export|from|(?:pub )?use)\b(?!.*[=(])|\s*\w+,?\s*$")
# A text search cannot tell one `close` from another.
_DISTINCTIVE = re.compile(r"(?=\w{8})\w*(?:[a-z0-9][A-Z]|[A-Za-z]_[A-Za-z])\w*", re.ASCII)
_MOST_SEARCHED, _MOST_PROPOSED = 400, 2
_FEWEST_CALLS, _FEWEST_USES = 3, 10  # a few mentions of a type are mostly there to go on supporting it


def derive(search: Search) -> Iterator[Derived]:
    marked = search.lines(_MARKS, after=_LINES_BELOW) or {}
    homes = _deprecated(search, marked)
    names = sorted(homes)[:_MOST_SEARCHED]
    either = re.compile(rf"\b(?:{'|'.join(names)})\b")
    declared, mentions, calls = Counter[str](), Counter[str](), Counter[str]()
    uses = defaultdict[str, list[str]](list)
    for path, lines in (search.lines([either.pattern] if names else []) or {}).items():
        for line in lines:
            if search.part(path) != "code" or re.match(_NO_CODE, line):
                continue
            for name in set(either.findall(line)):
                declared[name] += name == (_declared(line) or "".join(_OTHER_USE.findall(line)[:1]))
                mentions[name] += path not in homes[name]
                # A file with deprecations of its own probably keeps the old interface alive for users.
                if path not in marked and not _ONLY_NAMES_IT.match(line):
                    uses[name].append(path)
                    calls[name] += f"{name}(" in line
    # Where something else has the same name, its uses would be counted too.
    alone = [name for name in names if declared[name] <= len(homes[name])]
    often = [name for name in alone if calls[name] >= _FEWEST_CALLS or len(uses[name]) >= _FEWEST_USES]
    used = [name for name in often if len(set(uses[name])) > 1]
    for name in sorted(used, key=lambda name: -len(uses[name]))[:_MOST_PROPOSED]:
        settings = {
            "sensor": {"with": {"pattern": rf"^(?!{_NO_CODE}).*?\b{name}\b"}},
            "preset": {
                "languages": sorted({str(language_of(path)) for path in uses[name]}),
                "leave_out": [literal(path) for path in dict.fromkeys(homes[name])],
            },
        }
        evidence = f"{homes[name][0]} marks it as deprecated"
        yield Derived(name_for("replace", name), "deprecated", evidence, settings, name, mentions[name])


def _deprecated(search: Search, marked: Lines) -> dict[str, list[str]]:
    """For each name, the file of each declaration that is marked."""
    homes = defaultdict(list)
    for path, lines in marked.items():
        for number, line in enumerate(lines if search.part(path) == "code" else ()):
            below = lines[number + 1 : number + 1 + _LINES_BELOW]
            if _MARK.match(line) and _DISTINCTIVE.fullmatch(name := _declared(_marked(line, below))):
                homes[name].append(path)
    return homes


def _marked(mark: str, below: list[str]) -> str:
    """The first line of code after the mark, its arguments and any other annotations."""
    depth = 0 if re.match(r"\s*(//|/?\*)", mark) else mark.count("(") - mark.count(")")
    for line in below:
        if _MARK.match(line) and line.strip().startswith("@"):
            break  # Java marks it twice, and the second mark finds it
        if depth > 0 or line.strip().startswith(("@", "#[")):
            depth += line.count("(") - line.count(")")
        elif not re.match(_NO_CODE, line):
            return line
    return ""


def _declared(line: str) -> str:
    found = _DECLARATION.match(line[:200])
    return found[1] or found[2] if found else ""
