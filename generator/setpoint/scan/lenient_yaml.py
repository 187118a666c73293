"""Read other tools' files leniently: a part that is missing, or has the wrong shape, is empty."""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

MAX_DEPTH = 40
MAX_ITEMS = 2_000


class Text(str):
    """A YAML scalar that knows its line. Nothing is converted, so 3.10 and `on` stay as written."""

    line: int


def parse_yaml(content: str) -> Any:
    """The last document. An alias shares its anchor's value, so nested aliases cost nothing."""
    try:
        return _last_document(YAML(typ="safe").parse(content))
    except YAMLError:  # the quick parser refuses some valid YAML, such as `ports: [5432:5432]`
        return _last_document(YAML(typ="safe", pure=True).parse(content))


def _last_document(stream: Iterator[Any]) -> Any:
    anchors, document = dict[str, Any](), None
    for event in stream:
        if isinstance(event, events.NodeEvent):
            document = _value(event, stream, anchors, 0)
    return document


def _value(event: Any, stream: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested over {MAX_DEPTH} levels deep")
    if isinstance(event, events.AliasEvent):
        return anchors.get(event.anchor)
    value: Any = []
    if isinstance(event, events.ScalarEvent):
        value = Text(event.value)
        value.line = event.start_mark.line + (2 if event.style in ("|", ">") else 1)
    else:
        while not isinstance(child := next(stream), events.CollectionEndEvent):
            value.append(_value(child, stream, anchors, depth + 1))
    if isinstance(event, events.MappingStartEvent):
        pairs = zip(value[::2], value[1::2], strict=True)
        value = {key: item for key, item in pairs if isinstance(key, str)}
        for merged in items(value.pop("<<", None)):
            value = table(merged) | value
    anchors[event.anchor] = value
    return value


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = _at(value, keys)
    return found if isinstance(found, dict) else {}


def text(value: Any, *keys: str) -> str:
    found = _at(value, keys)
    return found if isinstance(found, str) else ""


def items(value: Any, *keys: str) -> list[Any]:
    """A list; one value stands for a list of one."""
    found = _at(value, keys)
    return found[:MAX_ITEMS] if isinstance(found, list) else [found] if found else []


def texts(value: Any, *keys: str) -> list[str]:
    return [item for item in items(value, *keys) if isinstance(item, str)]


def text_table(value: Any, *keys: str) -> dict[str, str]:
    return {str(key): item for key, item in table(value, *keys).items() if isinstance(item, str)}


def is_on(value: Any, *keys: str) -> bool:
    found = _at(value, keys)
    return found is True or text(found).strip().lower() in ("true", "yes", "on")


def located(path: str, value: object) -> str:
    """The source of a value from `parse_yaml`."""
    return f"{path}:{getattr(value, 'line', 1)}"
