"""What a file imports, and the regular expression for a module's imports. A row for each language."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from setpoint.design.from_commit.commit import code_lines
from setpoint.verify.diff import Version


class Import(NamedTuple):
    module: str
    name: str
    """What the file calls it. Empty if it binds no name."""
    member: str
    """Empty if it is the module itself."""
    lines: range


_Bound = Iterator[tuple[str, str, str]]


class _Language(NamedTuple):
    suffixes: str
    statement: str
    read: Callable[[re.Match[str]], _Bound]
    """The module, name and member of each thing that a statement imports."""
    whole: str
    """A regular expression for any import of MODULE."""
    part: str = ""
    """The same for one of its MEMBERS."""


def _listed(text: str) -> Iterator[tuple[str, str]]:
    """Each item of `a, b as c`, with the name that it gets."""
    for item in re.sub(r"(#|//).*|\btype\s+(?=\w)", "", text).split(","):
        if found := re.search(r"([\w$.*]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", item):
            yield found[1], found[2] or found[1]


def _python(found: re.Match[str]) -> _Bound:
    for item, name in _listed(found["names"]):
        if module := (found["module"] or "").lstrip("."):
            yield module, name, item
        else:
            yield item, name.partition(".")[0], ""


def _javascript(found: re.Match[str]) -> _Bound:
    module = found["module"]
    if module.startswith("."):  # each folder reaches it by another path
        module = "./" + posixpath.basename(re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", module))
    whole, _, members = (found["names"] or found["target"] or "").partition("{")
    bound = [(module, name, found["member"] or "") for _, name in _listed(whole)]
    bound += [(module, name, item) for item, name in _listed(members)]
    yield from bound or [(module, "", "")]


def _go(found: re.Match[str]) -> _Bound:
    usual = posixpath.basename(re.sub(r"[/.]v\d+$", "", found["module"])).removeprefix("go-")
    yield found["module"], (found["name"] or usual).strip("_."), ""


def _jvm(found: re.Match[str]) -> _Bound:
    yield found["module"], found["member"].rpartition(".")[2].strip("*"), found["member"]


def _rust(found: re.Match[str]) -> _Bound:
    paths = [""]
    for path, alias, end in re.findall(r"([\w:*]*)(?:\s+as\s+(\w+))?\s*([{},;])", found["tree"]):
        if end == "{":
            paths.append(paths[-1] + path)
            continue
        if path:
            module, _, member = (paths[-1] + path).removesuffix("::self").rpartition("::")
            yield module or member, alias or member, member if module else ""
        if end == "}" and len(paths) > 1:
            paths.pop()


def _unnamed(found: re.Match[str]) -> _Bound:
    yield found["module"], "", ""


_LANGUAGES = (
    _Language(
        ".py .pyi",
        r"^[ \t]*(?:from +(?P<module>[\w.]+) +)?import +(?P<names>\([^)]*\)|(?:\\\n|[^\n;])+)",
        _python,
        r"^\s*(?:from|import) \.*MODULE\b",
        r"^\s*from \.*MODULE import .*\bMEMBERS\b",
    ),
    _Language(
        ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro",
        r"(?:\bimport\s+(?:(?P<names>[\w$\s,*{}]{1,2000}?)\s*\bfrom\s*)?"
        r"|(?:(?:\b(?:const|let|var|import)\s+|^[ \t,]*)(?P<target>[\w$]+|\{[^{}]*\})\s*=\s*)?\brequire\()"
        r"""['"](?P<module>[^'"\n]+)['"](?:\)\.(?P<member>\w+)\b(?!\())?""",
        _javascript,
        r"""\b(?:from |import |require\()['"]MODULE['"/]""",
        r"""\bMEMBERS\b.*['"]MODULE['"]""",
    ),
    _Language(
        ".go",
        r'^(?:import |\t)(?:(?!return|case)(?P<name>[\w.]+) )?"(?P<module>[\w./~-]+)"(?=[ \t\r]*(?://.*)?$)',
        _go,
        r'^(?:import)?\s+(?:\w+ )?"MODULE"(?!\S)',
    ),
    _Language(
        ".java .kt .kts .scala",
        r"^import +(?:static +)?(?P<module>[a-z]\w*(?:\.[a-z]\w*)*)\.(?P<member>[\w*][\w.*]*)",
        _jvm,
        r"^import (?:static )?MODULE\.(?![a-z]\w*\.)",
        r"^import (?:static )?MODULE\.MEMBERS\b",
    ),
    _Language(
        ".rs",
        r"^[ \t]*(?:pub(?:\(\w+\))? +)?(?:use|extern crate) +(?P<tree>[\w\s:{},*]+;)",
        _rust,
        r"\b(?:use|extern crate) MODULE\b",
        r"\buse MODULE::.*\bMEMBERS\b",
    ),
    _Language(
        ".rb .rake",
        r"""^[ \t]*require[ (]+['"](?P<module>[^'"\n]+)['"]""",
        _unnamed,
        r"""\brequire[ (]['"]MODULE['"/]""",
    ),
    _Language(".cs", r"^using +(?P<module>[\w.]+);", _unnamed, r"^using MODULE[;.]"),
    _Language(
        ".c .h .cc .cpp .hpp", r'^# *include *[<"](?P<module>[^>"\n]+)', _unnamed, r'#include [<"]MODULE[>"]'
    ),
)
_BY_SUFFIX = {suffix: language for language in _LANGUAGES for suffix in language.suffixes.split()}


@lru_cache(maxsize=4096)
def imports_of(version: Version) -> list[Import]:
    if not (language := _BY_SUFFIX.get(posixpath.splitext(version.path)[1])):
        return []
    text, code, found = version.text, code_lines(version), list[Import]()
    for statement in re.finditer(language.statement, text, re.MULTILINE):
        first = text.count("\n", 0, statement.start()) + 1
        lines = range(first, first + statement[0].count("\n") + 1)
        if code[first - 1].strip():  # and not in a comment or a string
            found += [Import(*bound, lines) for bound in language.read(statement)]
    return found


def import_lines(version: Version) -> set[int]:
    return {number for each in imports_of(version) for number in each.lines}


@lru_cache(maxsize=4096)
def without_imports(version: Version) -> str:
    """The rest of its code."""
    imported = import_lines(version)
    return "\n".join(line for number, line in enumerate(code_lines(version), 1) if number not in imported)


def import_pattern(path: str, module: str, members: Sequence[str] = ()) -> str:
    """Matches where a file like this one imports the module, or with `members`, one of those."""
    language = _BY_SUFFIX[posixpath.splitext(path)[1]]
    spelt = literal(module)
    if module.startswith("./"):
        spelt = rf"\.[\w./-]*/{literal(module[2:])}(?:\.\w+)?"
    template = language.part if members and language.part else language.whole
    return template.replace("MEMBERS", one_of(members)).replace("MODULE", spelt)


def literal(text: str) -> str:
    """`re.escape`, without the backslashes that only make it hard to read."""
    return re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", text)


def one_of(texts: Sequence[str]) -> str:
    spelt = sorted(set(map(literal, texts)))
    return spelt[0] if len(spelt) == 1 else f"(?:{'|'.join(spelt)})"
