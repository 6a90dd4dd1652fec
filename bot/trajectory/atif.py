"""Events to and from ATIF, the Agent Trajectory Interchange Format.

The main context is the document and each other context an embedded sub-agent trajectory. What ATIF has no
field for goes into `extra`, with each event's place in the run, so that the round trip loses nothing.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bot import __version__
from bot.errors import InputError
from bot.trajectory.codec import decode, encode
from bot.trajectory.events import MAIN, Call, Event, Observed, Prompted, Replied

SCHEMA_VERSION = "ATIF-v1.8"
Json = dict[str, Any]
_METRICS = {
    "prompt_tokens": "input_tokens",
    "cached_tokens": "cached_tokens",
    "completion_tokens": "output_tokens",
    "cost_usd": "cost_usd",
}
_FILLER = {
    "source": "system",
    "message": "The run ended before the model was asked.",
    "extra": {"filler": True},
}
"""ATIF requires a step."""


def to_atif(events: Sequence[Event]) -> Json:
    steps: dict[str, list[Json]] = {MAIN: []}
    asked: dict[tuple[str, str], Json] = {}
    others = []
    for order, event in enumerate(events):
        if isinstance(event, Prompted):
            step = {"source": event.role, "message": event.text, "extra": {"order": order}}
            steps.setdefault(event.context, []).append(step)
        elif isinstance(event, Replied):
            step = _agent_step(event, order)
            steps.setdefault(event.context, []).append(step)
            asked |= {(event.context, call.id): step for call in event.calls}
        elif isinstance(event, Observed) and (event.context, event.call_id) in asked:
            extra = {"order": order, "is_error": event.is_error}
            observation = asked[event.context, event.call_id].setdefault("observation", {"results": []})
            observation["results"].append(
                {"source_call_id": event.call_id, "content": event.text, "extra": extra}
            )
        else:
            others.append({"order": order, **encode(event)})

    document = _trajectory(steps.pop(MAIN) or [_FILLER])
    replies = [event for event in events if isinstance(event, Replied)]
    document["final_metrics"] = {
        f"total_{name}": sum(getattr(reply, field) for reply in replies) for name, field in _METRICS.items()
    }
    document["extra"] = {"greenpatch": {"version": 1, "events": others}}
    if steps:
        document["subagent_trajectories"] = [
            {"trajectory_id": context, **_trajectory(own)} for context, own in steps.items()
        ]
    return document


def from_atif(document: Any) -> list[Event]:
    """Also reads other agents' ATIF, whose events come in the document's order."""
    if not isinstance(document, Mapping) or not str(document.get("schema_version")).startswith("ATIF-v1."):
        raise InputError("This is not an ATIF trajectory: its `schema_version` is not ATIF-v1.x.")
    try:
        found = [*_part(_part(document, "extra"), "greenpatch").get("events", ()), *_read(document, MAIN)]
        if all(data.get("order") is not None for data in found):
            found.sort(key=lambda data: data["order"])
        return [decode(data) for data in found]
    except KeyError as error:
        raise InputError(f"The ATIF trajectory lacks {error}.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"The ATIF trajectory has a value of the wrong type: {error}") from error


def _trajectory(steps: list[Json]) -> Json:
    model = next(({"model_name": step["model_name"]} for step in steps if "model_name" in step), {})
    return {
        "schema_version": SCHEMA_VERSION,
        "agent": {"name": "greenpatch", "version": __version__, **model},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
    }


def _agent_step(reply: Replied, order: int) -> Json:
    optional = {
        "reasoning_content": reply.reasoning,
        "tool_calls": [_tool_call(call) for call in reply.calls],
    }
    return {
        "source": "agent",
        "model_name": reply.model,
        "message": reply.text,
        **{name: value for name, value in optional.items() if value},
        "metrics": {name: getattr(reply, field) for name, field in _METRICS.items()},
        "extra": {"order": order},
    }


def _tool_call(call: Call) -> Json:
    arguments = call.parsed_arguments() or {}
    written = {} if _spelled(arguments) == call.arguments else {"extra": {"written": call.arguments}}
    return {"tool_call_id": call.id, "function_name": call.name, "arguments": arguments, **written}


def _spelled(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)


def _read(trajectory: Mapping[str, Any], context: str) -> Iterator[Json]:
    model = _part(trajectory, "agent").get("model_name") or ""
    for step in trajectory["steps"]:
        extra = _part(step, "extra")
        common = {"context": context, "order": extra.get("order"), "text": _text(step["message"])}
        if step["source"] == "agent":
            yield common | _reply(step, model)
        elif not extra.get("filler"):
            yield common | {"event": "prompted", "role": step["source"]}
        for result in _part(step, "observation").get("results") or ():
            yield {
                "event": "observed",
                "context": context,
                "order": _part(result, "extra").get("order"),
                "call_id": result.get("source_call_id") or "",
                "text": _text(result.get("content")),
                "is_error": _part(result, "extra").get("is_error") is True,
            }
    for other in trajectory.get("subagent_trajectories") or ():
        yield from _read(other, other["trajectory_id"])


def _reply(step: Mapping[str, Any], model: str) -> Json:
    calls = [
        {
            "id": call["tool_call_id"],
            "name": call["function_name"],
            "arguments": _part(call, "extra").get("written", _spelled(call["arguments"])),
        }
        for call in step.get("tool_calls") or ()
    ]
    return {
        "event": "replied",
        "model": model if step.get("model_name") is None else step["model_name"],
        "reasoning": step.get("reasoning_content") or "",
        "calls": calls,
        **{field: _part(step, "metrics").get(name) or 0 for name, field in _METRICS.items()},
    }


def _part(parent: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """ATIF's optional objects may be absent or null."""
    return parent.get(name) or {}


def _text(content: Any) -> Any:
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"[{part['type']}]" for part in content)
    return content or ""
