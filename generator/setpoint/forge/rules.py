"""The rules that hold for a branch, from rulesets at every level and from classic protection."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote

from setpoint.forge.connection import Connection


class Rules(NamedTuple):
    listed: list[dict[str, Any]]

    def of(self, kind: str) -> list[dict[str, Any]]:
        """The parameters of each rule of this type."""
        return [rule.get("parameters") or {} for rule in self.listed if rule["type"] == kind]

    @property
    def kinds(self) -> set[str]:
        return {rule["type"] for rule in self.listed}

    @property
    def wants_up_to_date(self) -> bool:
        """A merge queue tests against the latest base itself."""
        rules = self.of("required_status_checks")
        return not self.of("merge_queue") and any(
            r.get("strict_required_status_checks_policy") for r in rules
        )

    def broken_pattern(self, kind: str, text: str) -> str | None:
        """The first rule of this type that the text fails, in words."""
        for rule in self.of(kind):
            if rule and _fits(rule["operator"], rule["pattern"], text) == bool(rule.get("negate")):
                verb = {"regex": "match", "contains": "contain"}.get(rule["operator"])
                verb = verb or rule["operator"].replace("s_", " ")
                return f"must {'not ' * bool(rule.get('negate'))}{verb} `{rule['pattern']}`"
        return None


def rules_for(forge: Connection, branch: str) -> Rules | None:
    """None if the token may not read them. Classic protection is not among them."""
    listed = forge.read_if_allowed(f"rules/branches/{quote(branch)}", per_page=100)
    return None if listed is None else Rules(listed)


def required_checks(forge: Connection, branch: str, rules: Rules | None) -> set[str]:
    protection = (forge.read_if_allowed(f"branches/{quote(branch)}") or {}).get("protection") or {}
    classic = protection.get("required_status_checks") or {}
    names = set(classic.get("contexts", ()) if classic.get("enforcement_level") != "off" else ())
    for rule in rules.of("required_status_checks") if rules else ():
        names |= {check["context"] for check in rule.get("required_status_checks", ())}
    return names


def _fits(operator: str, pattern: str, text: str) -> bool | None:
    """None for an expression that GitHub reads and Python does not."""
    literal = re.escape(pattern)
    forms = {"starts_with": rf"\A{literal}", "ends_with": rf"{literal}\Z", "contains": literal}
    try:
        return bool(re.search(forms.get(operator, pattern.replace(r"\z", r"\Z")), text))
    except re.error:
        return None
