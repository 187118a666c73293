"""Which language a file is in, and the tree-sitter grammar that parses it."""

from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from setpoint.verify.syntax import node_types

if TYPE_CHECKING:
    import tree_sitter


class Language(NamedTuple):
    family: str
    """Languages of one family share their linters, and so their suppression markers."""
    endings: str
    grammar: str = ""
    """The module `tree_sitter_NAME`. Without one, only comments and strings are told from code."""
    entry: str = "language"


MARKUP = (".vue", ".svelte", ".astro")
_LANGUAGES = (
    Language("python", ".py .pyi .pyw", "python"),
    Language("javascript", ".js .jsx .mjs .cjs", "javascript"),
    Language("javascript", f".ts .mts .cts {' '.join(MARKUP)}", "typescript", "language_typescript"),
    Language("javascript", ".tsx", "typescript", "language_tsx"),
    Language("go", ".go", "go"),
    Language("rust", ".rs", "rust"),
    Language("c-like", ".java", "java"),
    Language("c-like", ".kt .kts", "kotlin"),
    Language("c-like", ".scala .swift .cs .c .h .cc .cpp .hpp .php .dart"),
    Language("script", ".rb .rake", "ruby"),
    Language("script", ".sh .bash"),
)
_BY_ENDING = {ending: language for language in _LANGUAGES for ending in language.endings.split()}
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_PROSE_NAMES = ("README", "CHANGES", "CHANGELOG", "NEWS", "HISTORY")


def language_for(path: str) -> Language | None:
    return _BY_ENDING.get(PurePosixPath(path).suffix.lower())


def language_of(path: str) -> str | None:
    """The name of its language's family."""
    language = language_for(path)
    return language.family if language else None


def is_prose(path: str) -> bool:
    name = PurePosixPath(path).name
    is_for_a_tool = name.startswith(("requirements", "constraints", "CMakeLists"))
    return (name.lower().endswith(_PROSE) and not is_for_a_tool) or name in _PROSE_NAMES


def parse(language: Language, data: bytes) -> tuple["tree_sitter.Node", dict[str, list["tree_sitter.Node"]]]:
    """The root, and its nodes of each sort in `node_types.OUTLINE`, in the file's order."""
    import tree_sitter

    grammar, query = _load(language)
    root = tree_sitter.Parser(grammar).parse(data).root_node
    found = tree_sitter.QueryCursor(query).captures(root)
    return root, {
        sort: sorted(found.get(sort, ()), key=lambda node: (node.start_byte, -node.end_byte))
        for sort in node_types.OUTLINE
    }


@cache
def _load(language: Language) -> tuple["tree_sitter.Language", "tree_sitter.Query"]:
    import tree_sitter

    grammar = tree_sitter.Language(
        getattr(import_module(f"tree_sitter_{language.grammar}"), language.entry)()
    )
    patterns = [
        f"({name}) @{sort}"
        for sort, names in node_types.OUTLINE.items()
        for name in sorted(names)
        if grammar.id_for_node_kind(name, True)
    ]
    if language.grammar == "ruby":
        patterns.append("(block) @function")  # in the other grammars, a block is a body
    return grammar, tree_sitter.Query(grammar, "\n".join(patterns))
