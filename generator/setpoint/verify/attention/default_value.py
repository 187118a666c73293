"""Where a missing value or a failure used to stop the code, it now goes on with something made up."""

import re
from collections.abc import Iterator

from setpoint.model.sensor_kinds import kind_of
from setpoint.verify.attention.edits import Edit, Patch, Place
from setpoint.verify.attention.parts import quoted

_MADE_UP = r"""(?:-?\d[\w.]*|"[^"]*"|'[^']*'|\[\]|\(?\{\s*\}|\(\)|[Ff]alse|[Tt]rue|empty\w*(?:<.*>)?\(\)|[\w:]*(?:[dD]efault|::new)\(\))"""
# The reported code insisted on a value, or a type checker said that there may be none.
_INSISTS = re.compile(r"[\w)\]]!(?![=(\[{])|\.(?:unwrap|expect)\(|type:\s*ignore|@ts-|\.get\(\)|\bas any\b")
_DEFAULTS = re.compile(
    rf"""(?x) (?:\?\?|\|\||\?:|\bor\b|\belse\b|\b(?:None|Err\(\w+\)|_)\s*=>)\s*\{{?\s*(?:return\ )?{_MADE_UP}(?![\w.(]|\s*[<>=!]=?)
      | (?:\?\?|\?:)\s*(?:return\s*$|return@\w+\s*$|continue\b|new\ |\(?\{{|[A-Z]\w*\()
      | \.(?:unwrap_or_default|orEmpty)\( | \.(?:unwrap_or|map_or|orElse|getOrDefault|getOrElse)\b(?!_)
      | \.unwrap_or_else\((?!.*(?:panic|unreachable|exit|\{{$)) | \.(?:filter_map|flat_map)\(.*\bok\b
      | \b(?:get|getattr|fetch)\(.*,\s*{_MADE_UP}\)"""
)
_SKIPS = {
    "typescript": re.compile(r"\?\.(?!.*\bthrow\b)"),
    "kotlin": re.compile(r"^\s*[\w.()\[\]]+\?\.(?!.*\?:)"),
    "rust": re.compile(r"^\s*if let (?:Ok|Some)\("),
}
_ABSENT = re.compile(
    r"\bis None\b|==\s*(?:null|undefined|nil)\b|^\(?(?:!|not )|\.is_(?:none|err)\(\)|\bnot in\b"
)
_GIVES_UP = re.compile(rf"(?:return(?:\s+{_MADE_UP})?|continue|[\w.]+\s*=\s*{_MADE_UP});?")


def find(patch: Patch) -> Iterator[Place]:
    sensor = patch.loop.sensor
    for edit in patch.fixes:
        if kind_of(sensor).checks_types or sensor.kind == "tsc" or _INSISTS.search(edit.reported_code):
            for each in (edit, *patch.helpers(edit)):
                for line, what in _defaults(each):
                    yield Place(each.file.path, line, f"{quoted(each.new.code(line))} {what}")


def _defaults(edit: Edit) -> Iterator[tuple[int, str]]:
    for line, _ in edit.gained(_DEFAULTS):
        yield line, "goes on with a default when the value is missing"
    says_so = any(
        re.search(r"\b(?:throw|raise|else|Err|error|require\w*)\b", edit.new.code(n)) for n in edit.new.lines
    )
    for line, _ in edit.gained(_SKIPS[edit.grammar]) if edit.grammar in _SKIPS and not says_so else ():
        yield line, "silently does nothing when the value is missing"
    for branch in edit.fresh("branch")[len(edit.gone("branch")) :]:
        if _ABSENT.search(branch.text) and len(branch.body) == 1 and _GIVES_UP.fullmatch(branch.body[0]):
            yield branch.line, "silently gives up, or takes a default, when the value is missing"
