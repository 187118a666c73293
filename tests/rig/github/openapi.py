"""Holds the fake to GitHub's own OpenAPI description."""

import json
import os
import re
import zlib
from functools import cache

from jsonschema import Draft7Validator, ValidationError, validators

from tests.rig import tools

SOURCE = tools.TOOLS / "npm/openapi/node_modules/@octokit/openapi/generated/api.github.com.json"
KEPT = re.compile(
    r"/orgs/\{org\}/repos$|/users/\{username\}$|/repos/\{owner\}/\{repo\}/(branches|check-runs|git)/|"
    r"/user$|/repos/\{owner\}/\{repo\}($|/(actions|coll|commits|cont|envi|issues|labels|pulls|rules|stat))"
)
UNDESCRIBED = {"nullable": True}  # a few fields are required, yet not declared
BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


@cache
def _description():
    """The parts that we use. They are kept in a file, since the whole takes a while to load."""
    extract = tools.TOOLS / f"npm/openapi/extract-{zlib.crc32(KEPT.pattern.encode())}.json"
    if not extract.exists():
        whole = json.loads(SOURCE.read_bytes())
        kept = {"paths": {path: item for path, item in whole["paths"].items() if KEPT.match(path)}}
        pending = [kept["paths"]]
        while pending:
            for kind, name in re.findall(
                r'"#/components/(schemas|responses)/([^"]+)"', json.dumps(pending.pop())
            ):
                if (ref := f"#/components/{kind}/{name}") not in kept:
                    kept[ref] = whole["components"][kind][name]
                    pending.append(kept[ref])
        draft = extract.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(kept))
        draft.replace(extract)
    return json.loads(extract.read_bytes())


def _follow(node):
    return _description()[node["$ref"]] if "$ref" in node else node


def _json_schema(node):
    return _follow(node).get("content", {}).get("application/json", {}).get("schema")


def _unless_nullable(keyword):
    def check(validator, wanted, value, schema):
        if not (value is None and schema.get("nullable")):
            yield from Draft7Validator.VALIDATORS[keyword](validator, wanted, value, schema)

    return check


def _ref(validator, ref, value, schema):
    yield from map(ValidationError, _named_problems(ref, json.dumps(value)))


@cache  # the same users and repository recur in every reply
def _named_problems(ref, text):
    return problems(json.loads(text), _description()[ref])


Validator = validators.extend(
    Draft7Validator,
    {word: _unless_nullable(word) for word in ("type", "enum", "allOf", "oneOf")} | {"$ref": _ref},
)


def problems(value, schema):
    if value is None and schema.get("nullable"):
        return []
    return [f"{error.json_path}: {error.message}" for error in Validator(schema).iter_errors(value)]


def _blank(schema):
    schema = _follow(schema)
    if schema.get("nullable"):
        return None
    return schema["enum"][0] if "enum" in schema else _complete(BLANKS[schema["type"]], schema)


def _complete(value, schema):
    """Add blanks for the required fields that the fake does not model; refuse a field that GitHub lacks."""
    schema = _follow(schema)
    if isinstance(value, list) and "items" in schema:
        return [_complete(item, schema["items"]) for item in value]
    if not isinstance(value, dict):
        return value
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        fitting = [
            each for each in map(_follow, choices) if value.keys() <= each.get("properties", {}).keys()
        ]
        schema = min(fitting, key=lambda each: len(each.get("required", [])), default={})
    if parts := schema.get("allOf"):
        schema = max(map(_follow, parts), key=lambda each: len(each.get("properties", {})))
    if not (declared := schema.get("properties")):
        return value
    unknown = value.keys() - declared.keys()
    assert not unknown, f"GitHub's {schema.get('title', 'reply')} has no field {sorted(unknown)}"
    blanks = {
        name: _blank(declared.get(name, UNDESCRIBED))
        for name in schema.get("required", [])
        if name not in value
    }
    return blanks | {name: _complete(item, declared[name]) for name, item in value.items()}


def request_problems(method, template, body):
    schema = _json_schema(_description()["paths"][template][method.lower()].get("requestBody", {}))
    return problems(body, schema) if schema else []


def conform(method, template, status, reply):
    """A successful reply, completed. Raises AssertionError if GitHub could not have sent it."""
    responses = _description()["paths"][template][method.lower()]["responses"]
    assert str(status) in responses, f"GitHub never answers {method} {template} with {status}"
    if not (schema := _json_schema(responses[str(status)])):
        assert reply is None, f"GitHub's {status} for {method} {template} has no body"
        return None
    reply = _complete(reply, schema)
    found = problems(reply, schema)
    assert not found, f"the reply to {method} {template} breaks GitHub's description: {found[:3]}"
    return reply
