"""Where a missing value or a failure used to stop the code, it now goes on with something made up."""

import re
from collections.abc import Iterator

from setpoint.verify.attention.edits import Edit, Place
from setpoint.verify.attention.patch import Patch

_MADE_UP = r"""(?:Ok\(|Some\()?(?: -?\d[\w.]* | "[^"]*" | '[^']*' | \[\] | \(?\{\s*\} | \(\)
    | [Ff]alse | [Tt]rue | empty\w*(?:<.*>)?\(\) | [\w:]*(?:[dD]efault|::new)\(\) )"""
# The reported code insisted on a value, or a checker's doubt about one was silenced.
_INSISTS = re.compile(r"[\w)\]]!(?![=(\[{])|\.(?:unwrap|expect)\(|type:\s*ignore|@ts-|\.get\(\)")
_DEFAULTS = re.compile(
    rf"""(?x) (?:\?\?|\|\||\?:|\bor\b|\belse\b|\b(?:None|Err\(\w+\)|_)\s*=>|\?\ [^?:]+\ :)
        \s*\{{?\s*(?:return\ )?{_MADE_UP}(?![\w(]|\s*[<>=!]=?)
      | (?:\?\?|\?:)\s*(?:return(?:@\w+)?\s*$|continue\b|new\ |\(?\{{|[A-Z]\w*\()
      | \.(?:unwrap_or_default|orEmpty)\( | \.(?:unwrap_or|map_or|orElse|getOrDefault|getOrElse)\b(?!_)
      | \.unwrap_or_else\((?!.*(?:panic|unreachable|exit|\{{$)) | \.(?:filter_map|flat_map)\(.*\bok\b
      | \.flat_map\(.*\b(?:parse|from_str|try_\w+)\b | \.flatten\(\) | \b(?:const|let)\ \{{[^=]*=\s*{_MADE_UP}
      | \b(?:get|getattr|fetch)\(.*,\s*{_MADE_UP}\) | \breturn\ {_MADE_UP}\ if\b"""
)
_SKIPS = {
    "typescript": re.compile(r"\?\."),
    "kotlin": re.compile(r"^\s*[\w.()\[\]]+\?\.(?!.*\?:)"),
    "rust": re.compile(r"^\s*if let (?:Ok|Some)\("),
}
_FAILS = re.compile(r"\b(?:throw|raise|else|Err|error|require\w*|check\w*)\b")
_ABSENT = re.compile(
    r"\bis None\b|==\s*(?:null|undefined|nil)\b|^\(?(?:!|not )|\.is_(?:none|err)\(|\bnot in\b"
)
_PRESENT = re.compile(r"\(?[\w.]+(?: is not None|\s*!==?\s*(?:null|undefined))?\)?")
_GIVES_UP = re.compile(rf"(?x)(?:return(?:\s+{_MADE_UP}\)?)?|continue|[\w.]+\s*=\s*{_MADE_UP});?")


def find(patch: Patch) -> Iterator[Place]:
    for fix in patch.fixes:
        if patch.checks_types or _INSISTS.search(fix.reported_code):
            for edit in (fix, *patch.helpers(fix)):
                yield from (*_expressions(edit), *_branches(edit))


def _expressions(edit: Edit) -> Iterator[Place]:
    was = " ".join(map(edit.old.code, edit.old.lines))
    for line, code in edit.gained(_DEFAULTS):
        empty = re.search(r"\[\]$|\{\}$", code)
        if not (empty and re.search(rf"[,=]\s*{re.escape(empty[0])}", was)):  # the old code made one too
            yield edit.at(line, f"{edit.new.quoted(line)} goes on with a default when the value is missing")
    if edit.grammar in _SKIPS and not edit.new.matching(_FAILS):
        for line, _ in edit.gained(_SKIPS[edit.grammar]):
            yield edit.at(line, f"{edit.new.quoted(line)} silently does nothing when the value is missing")


def _branches(edit: Edit) -> Iterator[Place]:
    gives_up = "this silently gives up, or takes a default, when the value is missing"
    for branch in edit.fresh("branch")[len(edit.gone("branch")) :]:
        if _ABSENT.search(branch.text) and len(branch.body) == 1 and _GIVES_UP.fullmatch(branch.body[0]):
            yield edit.at(branch.line, gives_up)
        elif _PRESENT.fullmatch(branch.text) and not edit.new.matching(_FAILS):
            yield edit.at(branch.line, "this silently does nothing when the value is missing")
    for binding in edit.fresh("binding") if edit.grammar == "rust" else ():
        if _GIVES_UP.fullmatch(binding.text.partition("else {")[2].strip(" \n;}")):
            yield edit.at(binding.line, gives_up)
