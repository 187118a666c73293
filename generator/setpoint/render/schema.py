"""The JSON Schema of `loop.yml`, which gives editors completion."""

import json
from functools import cache
from typing import Any

import msgspec

from setpoint.model.design import Design
from setpoint.model.sensor_kinds import KINDS

Schema = dict[str, Any]


@cache
def as_json() -> str:
    (_, *options), definitions = msgspec.json.schema_components(
        [Design, *(kind.options for kind in KINDS.values())], ref_template="#/definitions/{name}"
    )
    definitions = {name: _as_people_write(part) for name, part in definitions.items()}
    definitions["Command"] = {"anyOf": [{"type": "string"}, definitions["Command"]]}
    definitions["Design"]["properties"]["dampener"]["enum"].append(False)  # `off`, to YAML 1.1
    definitions["Sensor"]["allOf"] = [
        {"if": {"properties": {"kind": {"const": kind}}}, "then": {"properties": {"with": own}}}
        for kind, own in zip(KINDS, options, strict=True)
    ]
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", **definitions.pop("Design")}
    return json.dumps(schema | {"definitions": definitions}, indent=2) + "\n"


def _as_people_write(part: Schema) -> Schema:
    """Refuse unknown keys as the reader does, but allow homes for anchors, and one value for a list."""
    fields = {name: _field(field) for name, field in part["properties"].items()}
    return part | {"properties": fields, "patternProperties": {"^x-": {}}, "additionalProperties": False}


def _field(field: Schema) -> Schema:
    if "anyOf" in field:
        return field | {"anyOf": [_field(option) for option in field["anyOf"]]}
    if "prefixItems" in field:  # draft 7, which editors know best, has this as `items`
        return {key: field[key] for key in ("type", "minItems", "maxItems")} | {"items": field["prefixItems"]}
    return {"anyOf": [field, field["items"]]} if "items" in field else field
