"""Check, fix and edit the front matter of a SKILL.md, leaving every valid line as it was."""

import difflib
import json
import re
import textwrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from setpoint.config.constraints import SKILL_NAME
from setpoint.config.skill import KEY, Flaw, parse_skill, split
from setpoint.errors import UsageError
from setpoint.text.markdown import one_line

_FENCE = re.compile(r"(?m)^(?:-{2,}|—+|\+{3}|\.{3})[ \t]*(?:\n|\Z)")
_PREAMBLE = re.compile(r"(?:(?!```|~~~|---).*\n){1,5}(?=---\n(?:name|description):)")
_MISWRITTEN_KEY = re.compile(r"(?m)^(?: +(?=\w+:)|(?=\w+ +[^ :]))(name|description)\b *[:=]? *")
_END_OF_KEYS = re.compile(r"(?m)^(?:[ \t]*$|#{1,6} )")


def is_legal_name(name: str) -> bool:
    return len(name) <= 64 and bool(SKILL_NAME.fullmatch(name))


def flaw(text: str, folder_name: str) -> Flaw | None:
    try:
        name = parse_skill(text.encode()).front.name
    except UsageError as error:
        return Flaw("front-matter", error.message, error.help)
    if name != folder_name and is_legal_name(folder_name):
        what = f'the name "{name}" differs from its folder, {folder_name}'
        return Flaw("skill-name", what, f"write `name: {folder_name}`")
    return None


def repaired(text: str, folder_name: str) -> str | None:
    """With valid front matter that names the folder, or None if that takes judgement."""
    front, body = _loosely_split(text.replace("\r\n", "\n"))
    keys, (plain, nested, rest) = KEY.findall(front), front.partition("metadata:")
    front = (
        _MISWRITTEN_KEY.sub(lambda key: key[0] if key[1] in keys else f"{key[1]}: ", plain) + nested + rest
    )
    starts = [key.start() for key in KEY.finditer(front)]
    entries: dict[str, str] = {}
    for start, end in zip(starts, [*starts[1:], len(front)], strict=False):
        key, entry = _sound(front[start:end])
        if entries.setdefault(key, entry).strip() != entry.strip():
            return None  # given twice, differently
    name = _value(entries.get("name", ""))
    if not name or (name != folder_name and is_legal_name(folder_name)):
        spelled = folder_name if _value(f"name: {folder_name}") == folder_name else _quoted(folder_name)
        after = _commented(entries.get("name", "").partition("\n")[2])
        entries = {"name": ""} | entries | {"name": f"name: {spelled}\n{after}"}
    if not _value(entries.get("description", "")):
        entries["description"] = f"description: {_quoted(_opening(body))}\n"
    comments = _commented(front[: starts[0]] if starts else front)
    result = _like(text, f"---\n{comments}{''.join(entries.values())}---\n", body)
    return None if flaw(result, folder_name) else result


def bumped(text: str) -> tuple[str, str]:
    """The text with its patch version raised by one, and that version. The front matter must be valid."""
    front, body = split(text)
    assert front, "the caller has judged it"
    root = YAML(typ="safe", pure=True).compose(front)
    metadata = _child(root, "metadata")
    if isinstance(node := _child(metadata, "version") or _child(root, "version"), ScalarNode) and node.value:
        version = _next_version(node.value)
        front = front[: node.start_mark.index] + _quoted(version) + front[node.end_mark.index :]
    else:
        version = "0.0.1"
        front = _with_version(front, root, f"version: {_quoted(version)}")
    return _like(text, f"{front}---\n", body), version


def _loosely_split(text: str) -> tuple[str, str]:
    """Finds front matter that starts late or lacks one of its fences."""
    front, body = split(text)
    if front and not re.search(r"\n\n#{1,6} .*\n\n", front):  # else a rule in the body passed for the fence
        return textwrap.dedent(front.partition("\n")[2]), body
    rest = text.lstrip()
    if preamble := _PREAMBLE.match(rest):
        front, body = _loosely_split(rest[preamble.end() :])
        return front, f"\n{preamble[0].rstrip()}\n{body}"
    if opening := _FENCE.match(rest):
        rest = rest[opening.end() :].lstrip("\n")
    if not ((opening and KEY.match(rest)) or re.match("(?:name|description) ?[:=]", rest)):
        return "", "\n" + text.lstrip("\n")
    rest += "" if rest.endswith("\n") else "\n"
    blank, closing = _END_OF_KEYS.search(rest), _FENCE.search(rest)
    assert blank, "the text ends in a line break"
    if closing and not rest[blank.start() : closing.start()].strip():
        return rest[: closing.start()], rest[closing.end() :]
    return rest[: blank.start()], rest[blank.start() :]


def _sound(entry: str) -> tuple[str, str]:
    """A key and its lines, respelled only if YAML cannot read them as they were meant."""
    key, _, value = (part.rstrip(" \t") for part in entry.partition(":"))
    meant = next(iter(difflib.get_close_matches(key.lower(), ("name", "description"), 1, 0.75)), key)
    is_text = meant in ("name", "description", "license", "compatibility")
    spaced = re.sub(r"(?m)^ *\t[ \t]*", "  ", re.sub(r"\A\t?(?=\S)", " ", value))
    for spelling in (entry if meant == key else "", f"{meant}:{spaced}"):
        read = _loaded(spelling)
        if isinstance(read, dict) and not (is_text and isinstance(read.get(meant), dict | list)):
            return meant, spelling
    first, _, others = entry.partition("\n")
    if others.strip() and (meant == "name" or re.fullmatch(r"""[\w-]+: *(["']).*\1 *""", first)):
        return meant, _sound(f"{first}\n")[1] + _commented(others)
    if meant == "metadata":
        return meant, entry
    words = " ".join(value.split())
    if words[:1] in "\"'" and (words.endswith(words[:1]) or words.count(words[:1]) == 1):
        words = words[1:].removesuffix(words[:1])
    return meant, f"{meant}: {_quoted(words)}\n"


def _commented(lines: str) -> str:
    """Lines that belong to no key are kept, where YAML does not read them."""
    return re.sub(r"(?m)^(?![ \t]*(?:#|$))", "# ", lines)


def _loaded(entry: str) -> object:
    try:
        return YAML(typ="base", pure=True).load(entry)
    except (YAMLError, RecursionError, ValueError):
        return None


def _value(entry: str) -> str:
    read = _loaded(entry)
    return str(next(iter(read.values()), "")).strip() if isinstance(read, dict) else ""


def _opening(body: str) -> str:
    """The first paragraph, or failing that the first heading."""
    blocks = [block.strip() for block in re.split(r"\n\s*\n|^(#.*)$", body, flags=re.MULTILINE) if block]
    paragraphs = [block for block in blocks if block[:1].isalpha()]
    return one_line(next(iter(paragraphs or filter(None, blocks)), "").lstrip("# "), 1024)


def _child(node: Any, key: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _next_version(version: str) -> str:
    if not (found := re.search(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?", version)):
        return f"{version}-0.0.1"
    major, minor, patch = found.groups("0")
    return f"{version[: found.start()]}{major}.{minor}.{int(patch) + 1}{version[found.end() :]}"


def _with_version(front: str, root: MappingNode, entry: str) -> str:
    metadata = _child(root, "metadata")
    if not isinstance(metadata, MappingNode):
        if not root.flow_style:
            return re.sub(r"(?m)^metadata:.*\n", "", front) + f"metadata:\n  {entry}\n"
        metadata, entry = root, f"metadata: {{{entry}}}"
    if metadata.flow_style:
        at = front.index("{", metadata.start_mark.index) + 1
        return f"{front[:at]}{entry}{', ' if metadata.value else ''}{front[at:]}"
    first = metadata.value[0][0].start_mark
    return f"{front[: first.index]}{entry}\n{' ' * first.column}{front[first.index :]}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _like(original: str, front: str, body: str) -> str:
    """Joined with the line ends of the original."""
    return (front + body).replace("\n", "\r\n") if "\r\n" in original else front + body
