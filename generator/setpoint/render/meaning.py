"""What a generated file says, apart from how a formatter has laid it out."""

import json
import re
from collections.abc import Callable, Iterator

from setpoint.render import action_pins


def meaning(suffix: str, text: str) -> str:
    """Equal for two texts that differ only in layout, or in the pins of their actions."""
    return json.dumps(_READERS.get(suffix, _lines)(text), sort_keys=True, default=str)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _yaml(text: str) -> object:
    """Comments count, since a person's would be lost. `eslint --fix` deletes its own if it is not needed."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    text = action_pins.without_pins(text)
    comments = " ".join(re.findall(r"(?<!\S)#(?! eslint-disable$)(.*)", text, re.MULTILINE))
    try:
        data = json.loads(json.dumps(YAML(typ="safe").load(text), default=str))
    except (YAMLError, TypeError, ValueError):
        return text
    return data, re.findall(r"\w+", comments)


def _markdown(text: str) -> object:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    def parts(tokens: list[Token]) -> Iterator[str]:
        for token in tokens:
            if token.children:
                yield from parts(token.children)
            elif token.type in ("text", "softbreak"):
                yield token.content or " "
            elif not token.type.startswith("paragraph"):
                language = token.info if token.type == "fence" else ""
                yield f" <{token.tag} {token.attrs.get('href', '')} {language} {token.content}> "
            else:
                yield " "

    return "".join(parts(MarkdownIt().enable("table").parse(text))).split()


_READERS: dict[str, Callable[[str], object]] = {
    ".json": _json,
    ".md": _markdown,
    ".schema": _json,
    ".yml": _yaml,
}
