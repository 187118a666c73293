"""What a name or a commit message says about whether something is being left behind."""

import re
from collections.abc import Sequence

_KEYWORDS = """
    abstract and as assert async await begin break case catch class const continue def default defer del do
    elif else elsif end enum except export extends false False final finally fn for from fun func function
    go if impl implements import in instanceof is lambda let loop match mod move mut new nil None not null
    of or override package pass private protected pub public raise range ref return self Self static struct
    super switch then this throw throws true True try type typeof undefined unless use val void when where
    while with bool boolean int float str string err _
"""
_COMMONPLACE = """
    add all any append apply args as at bind body build bytes call check clear clone close collect config
    contains copy count create data debug delete dict do done each empty end enumerate equal equals err
    error errors exists extend fail file filter find first fmt format from get has id includes index info
    init insert int into is isinstance items iter join key keys last len length list load log make map match
    max message min name new next ok on open options parse pass path pop post push put range read remove
    replace request resolve response result run same send set size slice some sort sorted split start status
    stop str string strip sum test text to trim tuple type update url use value values warn with write zip
"""
_VERBS = """
    calculate can compute convert ensure execute fetch generate handle prepare process render save should show
    validate
"""
KEYWORDS = frozenset(_KEYWORDS.split())
COMMONPLACE = frozenset(_COMMONPLACE.split())
"""Names that unrelated things share, so that one says little without what it belongs to."""
VERBS = frozenset(_VERBS.split())
"""These too start the names of functions that have nothing to do with each other."""
_EVERYDAY_MODULES = re.compile(
    r"""(node:)?(abc|assert|asyncio|bytes|collections|context|contextlib|core|crypto|datetime|errors|filepath
    |fmt|fs|functools|http|io|itertools|java|json|kotlin|logging|math|net|numpy|os|pandas|path|pathlib|pytest
    |re|react|reflect|regexp|shutil|sort|std|strconv|strings|subprocess|sync|sys|testing|time|typing|url|util
    |Array|Date|JSON|Math|Number|Object|Promise|String|System|document|process|window)([.:/].*)?""",
    re.VERBOSE,
)
_SHIMS = re.compile(r"(six|past|unittest2|nose|distutils|pkg_resources|imp)(\..*)?|io/ioutil")
_OUTDATED = re.compile(
    r"(?i:legacy|deprecated|obsolete)|(?<![a-z])old(?![a-z])|Old(?![a-z])|^(os\.path|System\.(out|err))$"
)
_REPLACING = re.compile(
    r"(?i)\b(remov|replac|drop|migrat|switch|instead|stop|port(s|ed|ing)?\b|convert|us(e|es|ing)\b|deprecat"
    r"|avoid|no (longer|more)|rid\b|away|prefer|favou?r|renam|mov(e|ing)|rewrit|swap|eliminat|moderni[sz]"
    r"|adopt|up(date|grade)\b.* to\b|chang\w+ .* to\b)|->|→"
)
_OTHER_WORK = re.compile(
    r"(?i)\b(fix|bug|feat|add(s|ed)?\b|implement|support|improve|allow|handle|release|bump)"
)
_TOPIC = re.compile(r"^(\[[^]]*\] *|\S+: +)+")


def words(name: str) -> list[str]:
    """Of `assertEqual` or `expect_ok`."""
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", name)


def is_everyday(module: str) -> bool:
    """Whether projects go on using the rest of it when they give up one of its functions."""
    return bool(_EVERYDAY_MODULES.fullmatch(module)) and not is_shim(module)


def is_shim(module: str) -> bool:
    """Whether it is known to be superseded, so that nobody gives up only a part of it."""
    return bool(_SHIMS.fullmatch(module))


def is_outdated(module: str) -> bool:
    """Whether it is likely to be given up as a whole."""
    return bool(_OUTDATED.search(module))


class Message:
    """What commits' subjects say. A name counts only in a subject that is about replacing something."""

    def __init__(self, subjects: Sequence[str]) -> None:
        self._text = "\n".join(filter(_REPLACING.search, (_TOPIC.sub("", each) for each in subjects)))
        self.speaks_of_other_work = not self._text and any(map(_OTHER_WORK.search, subjects))

    @property
    def speaks_of_replacing(self) -> bool:
        return bool(self._text)

    def names(self, name: str) -> bool:
        """The name itself, and not as the start of a longer one such as `name.member`."""
        spelt = rf"(?<!\w){re.escape(name)}"
        if name.lower() in COMMONPLACE or name in KEYWORDS:  # plain English, unless it is written as code
            return bool(re.search(rf"[`.]{spelt}(?!\.?\w)|{spelt}[(!]", self._text))
        return bool(re.search(rf"(?i){spelt}(s|\d)?(?!(\.|::)?\w)", self._text))
