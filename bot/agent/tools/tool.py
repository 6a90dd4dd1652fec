"""A tool is a typed function: its signature is the schema, and its docstring the description."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, create_model

from bot.models.messages import Json, ToolSpec


@dataclass(frozen=True)
class Output:
    text: str
    is_error: bool = False
    private: bool = False
    """For the model alone: it is left out of the record."""
    hands_over: bool = False
    """The run ends here, and `text` is the reason."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Callable[[Json], Output]
    """Raises `ValidationError` on wrong arguments."""
    parallel: bool = False
    """Whether neighbouring calls to it may run at the same time."""
    acts: bool = True
    """False for a tool that only talks to the harness, which needs no approval."""


def tool(function: Callable[..., str | Output], *, parallel: bool = False, acts: bool = True) -> Tool:
    fields: dict[str, Any] = {
        name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
    }
    arguments = create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
    schema = arguments.model_json_schema()
    parameters = {
        "type": "object",
        "properties": {name: _bare(field) for name, field in schema["properties"].items()},
        "required": schema.get("required", []),
    }

    def run(given: Json) -> Output:
        # Models often write null for an argument that they mean to leave out.
        result = function(**dict(arguments.model_validate({k: v for k, v in given.items() if v is not None})))
        return Output(result) if isinstance(result, str) else result

    description = " ".join((function.__doc__ or "").split())
    return Tool(ToolSpec(function.__name__, description, parameters), run, parallel, acts)


def _bare(field: Json) -> Json:
    """A field's schema without what costs tokens and tells the model nothing."""
    plain = field["anyOf"][0] if "anyOf" in field else field
    return {key: value for key, value in plain.items() if key not in ("title", "default")}
