"""The OpenAI Responses format, with nothing stored on the server."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bot.models.messages import Conversation, Json, Prompt, Reply, Stop, Usage
from bot.models.wire import StreamFailed, Wire, counted, data_url, filled, finished, new_call, sendable
from bot.trajectory.events import Call


class Responses(Wire):
    endpoint = "responses"
    list_name = "input"

    def fields(self, conversation: Conversation, max_tokens: int) -> Json:
        digest = hashlib.sha256(conversation.system.encode(errors="replace")).hexdigest()
        fields: dict[str, Any] = {"max_output_tokens": max_tokens, "store": False}
        fields["prompt_cache_key"] = f"greenpatch-{digest[:16]}"
        if conversation.tools:
            fields["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                    "strict": False,
                }
                for tool in conversation.tools
            ]
        if self.family.takes_effort:
            fields["include"] = ["reasoning.encrypted_content"]
        if self.effort:
            fields["reasoning"] = {"effort": self.effort}
        return fields

    def opening(self, system: str) -> Sequence[Json]:
        """A message, because the newest models never cache `instructions`."""
        return [{"role": "system", "content": system}] if system.strip() else []

    def prompt(self, prompt: Prompt) -> Sequence[Json]:
        items: list[Json] = [
            {"type": "function_call_output", "call_id": result.call_id, "output": filled(result.text)}
            for result in prompt.results
        ]
        if prompt.text.strip() or prompt.images or not items:
            parts = [
                {"type": "input_image", "image_url": data_url(image), "detail": "auto"}
                for image in prompt.images
            ]
            parts.append({"type": "input_text", "text": filled(prompt.text)})
            items.append({"role": "user", "content": parts})
        return items

    def reply(self, reply: Reply) -> Sequence[Json]:
        message = {"type": "message", "role": "assistant", "content": filled(reply.text)}
        said = [message] if reply.text.strip() or not reply.calls else []
        return [*said, *map(_function_call, reply.calls)]

    def read(self, events: Iterator[Json]) -> Reply:
        items: list[Json] = []
        for event in events:
            match event.get("type"):
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.failed":
                    raise StreamFailed(event["response"].get("error"))
                case "response.completed" | "response.incomplete":
                    response = event["response"]
                    return _reply(items or response.get("output") or [], response)
        raise EOFError("the stream ended early")

    def output_in(self, event: Json) -> Iterable[object]:
        return event.get("item"), event.get("delta")

    def as_events(self, whole: Json) -> Sequence[Json]:
        items = ({"type": "response.output_item.done", "item": item} for item in whole["output"])
        return [
            *items,
            {"type": "response.failed" if whole.get("error") else "response.completed", "response": whole},
        ]


def _reply(items: Sequence[Json], response: Json) -> Reply:
    calls: list[Call] = []
    native: list[Json] = []
    for item in items:
        if item["type"] == "function_call":
            calls.append(new_call(calls, item.get("call_id"), item.get("name"), item.get("arguments") or ""))
            native.append({**item, **_function_call(calls[-1])})
        elif item["type"] != "reasoning" or item.get("encrypted_content") or item.get("content"):
            native.append(item)  # a bare reasoning id would be looked up in a store that is off
    while native and native[-1]["type"] == "reasoning":
        native.pop()
    # Commentary announces calls. Without any, it is no answer and no part of one.
    said = _parts([item for item in items if calls or item.get("phase") != "commentary"], "message")
    thought = _parts(items, "reasoning")
    text = "\n\n".join(part.get("text") or part.get("refusal") or "" for part in said)
    reasoning = "\n\n".join(part["text"] for part in thought)
    return finished(
        text, calls, reasoning, _stop(response, said), _usage(response.get("usage") or {}), native
    )


def _parts(items: Sequence[Json], kind: str) -> list[Json]:
    chosen = (item for item in items if item["type"] == kind)
    return [part for item in chosen for part in item.get("content") or item.get("summary") or []]


def _stop(response: Json, said: list[Json]) -> Stop:
    reason = (response.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part.get("type") == "refusal" for part in said):
        return "refusal"
    return "end" if response.get("status", "completed") == "completed" else "cut"


def _usage(usage: Json) -> Usage | None:
    cache = usage.get("input_tokens_details") or {}
    read, written = usage.get("input_tokens"), usage.get("output_tokens")
    return counted(
        read, written, cache.get("cached_tokens"), cache.get("cache_write_tokens"), usage.get("cost")
    )


def _function_call(call: Call) -> Json:
    call = sendable(call)
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
