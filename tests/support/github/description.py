"""GitHub's OpenAPI description: it routes requests, checks them, and completes and checks replies."""

import functools
import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema

FOLDER = Path(__file__).with_name("descriptions")
DOCUMENT = json.loads((FOLDER / "rest.json").read_text())
OPERATIONS = DOCUMENT["operations"]
NEUTRAL = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "null": None}


def route(method, path):
    """The operation's id and its path parameters, or None and nothing."""
    for name, operation in OPERATIONS.items():
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation["path"].replace("{ref}", "(?P<ref>.+)"))
        if operation["method"] == method and (found := re.fullmatch(pattern, path)):
            return name, {key: unquote(value) for key, value in found.groupdict().items()}
    return None, {}


def check_request(name, query, body):
    operation = OPERATIONS[name]
    for key, value in query.items():
        schema = operation["query"][key]
        jsonschema.Draft202012Validator(schema).validate(
            int(value) if schema.get("type") == "integer" else value
        )
    if operation["request"]:
        _completed(operation["request"], body)
        _validator(name, "request").validate(body)


def reply(name, value):
    """`value`, with a neutral filling for the required fields that the stand-in does not model."""
    completed = _completed(OPERATIONS[name]["reply"], value)
    _validator(name, "reply").validate(completed)
    return completed


@functools.cache
def _validator(name, part):
    return jsonschema.Draft202012Validator({**OPERATIONS[name][part], "$defs": DOCUMENT["$defs"]})


def _followed(schema):
    return DOCUMENT["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _completed(schema, value):
    """Raises `KeyError` on a field that the description lacks, which JSON Schema would let pass."""
    schema = _followed(schema)
    if choices := schema.get("anyOf"):
        if choices[0] != {"type": "null"}:
            return _completed(choices[0], value) if value is None else _chosen(choices, value)
        return None if value is None else _completed(choices[1], value)
    if "properties" in schema:
        fields = dict.fromkeys(schema.get("required", ())) | (value or {})
        return {key: _completed(schema["properties"][key], item) for key, item in fields.items()}
    if value is None:
        return schema["enum"][0] if "enum" in schema else NEUTRAL.get(schema.get("type"), {})
    return [_completed(schema["items"], item) for item in value] if "items" in schema else value


def _chosen(choices, value):
    fitting = (c for c in choices if isinstance(value, dict) and _followed(c).get("properties"))
    return next((_completed(choice, value) for choice in fitting), value)
