"""A preset made for one repository, from a file in `templates/presets/derived/`."""

import json
import re
from functools import cache
from typing import Any

from ruamel.yaml import YAML

from setpoint.model.value import Value
from setpoint.system.files import templates_dir

_LONGEST_NAME = 40


class Derived(Value, frozen=True):
    name: str
    template: str
    evidence: str
    """What shows that the repository wants it, in a phrase."""
    settings: dict[str, Any] = {}
    """Laid over the template."""
    subject: str = ""
    """Takes the place of SUBJECT in the template's text, as `evidence` does of EVIDENCE."""
    count: int | None = None

    @property
    def preset(self) -> dict[str, Any]:
        words = {"SUBJECT": self.subject, "EVIDENCE": self.evidence}
        return _merged(_filled(_template(self.template), words), self.settings | {"name": self.name})

    @property
    def text(self) -> bytes:
        return json.dumps(self.preset, indent=1, ensure_ascii=False).encode(errors="replace")


def name_for(verb: str, subject: str) -> str:
    """A loop's name, such as `replace-old-client` for `oldClient`."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", subject).lower())
    return "-".join([verb, *words])[:_LONGEST_NAME].rstrip("-")


@cache
def _template(name: str) -> Any:
    return YAML(typ="safe").load((templates_dir() / f"presets/derived/{name}.yml").read_bytes())


def _filled(value: Any, words: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(inner, words) for key, inner in value.items()}
    return re.sub("|".join(words), lambda found: words[found[0]], value) if isinstance(value, str) else value


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in over if isinstance(under.get(key), dict))
    return under | over | {key: _merged(under[key], over[key]) for key in both}
