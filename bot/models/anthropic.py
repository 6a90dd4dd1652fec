"""The Anthropic Messages format."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bot.models.messages import Conversation, Json, Prompt, Reply, Stop, Usage
from bot.models.wire import Wire, counted, filled, finished, in_base64, new_call, sendable
from bot.trajectory.events import Call

CACHE = {"type": "ephemeral"}

_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}
_STOPS: dict[str, Stop] = {"end_turn": "end", "tool_use": "end", "stop_sequence": "end", "refusal": "refusal"}


class Anthropic(Wire):
    endpoint = "messages"
    list_name = "messages"

    def fields(self, conversation: Conversation, max_tokens: int) -> Json:
        """The marker at the top follows the last block, so no message changes from request to request."""
        fields: dict[str, Any] = {"max_tokens": max_tokens, "cache_control": CACHE}
        if conversation.system.strip():
            fields["system"] = [{**_text(conversation.system), "cache_control": CACHE}]
        if conversation.tools:
            fields["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in conversation.tools
            ]
        if self.family.thinks_adaptively:  # what these models say between calls arrives as thinking
            fields["thinking"] = {"type": "adaptive", "display": "summarized"}
        if self.effort:
            fields["output_config"] = {"effort": self.effort}
        return fields

    def opening(self, system: str) -> Sequence[Json]:
        return []

    def prompt(self, prompt: Prompt) -> Sequence[Json]:
        blocks: list[Json] = [
            {"type": "tool_result", "tool_use_id": result.call_id, "content": filled(result.text)}
            | ({"is_error": True} if result.is_error else {})
            for result in prompt.results
        ]
        for image in prompt.images:
            source = {"type": "base64", "media_type": image.media_type, "data": in_base64(image)}
            blocks.append({"type": "image", "source": source})
        if prompt.text.strip() or not blocks:
            blocks.append(_text(prompt.text))
        return [{"role": "user", "content": blocks}]

    def reply(self, reply: Reply) -> Sequence[Json]:
        blocks = [_text(reply.text)] if reply.text.strip() or not reply.calls else []
        return [{"role": "assistant", "content": blocks + [_tool_use(call) for call in reply.calls]}]

    def read(self, events: Iterator[Json]) -> Reply:
        blocks: dict[int, Json] = {}
        pieces: defaultdict[int, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        usage: dict[str, Any] = {}
        ending: Json = {}
        for event in events:
            match event.get("type"):
                case "message_start":  # its count of output tokens is only the count so far
                    usage = {**(event["message"].get("usage") or {}), "output_tokens": None}
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta" if field := _DELTA_FIELDS.get(event["delta"]["type"]):
                    pieces[event["index"]][field].append(event["delta"][field])
                case "message_delta":
                    ending = event["delta"] if event["delta"].get("stop_reason") else ending
                    usage |= {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
                case "message_stop" if ending:
                    break
        if not ending:
            raise EOFError("the stream ended early")
        whole = [_joined(block, pieces[index]) for index, block in blocks.items()]
        return _reply(whole, ending, _usage(usage))

    def output_in(self, event: Json) -> Iterable[object]:
        return event.get("content_block"), event.get("delta")

    def as_events(self, whole: Json) -> Sequence[Json]:
        blocks = enumerate(whole["content"])
        return [
            *({"type": "content_block_start", "index": n, "content_block": block} for n, block in blocks),
            {"type": "message_delta", "delta": whole, "usage": whole.get("usage")},
            {"type": "message_stop"},
        ]


def _joined(block: Json, pieces: dict[str, list[str]]) -> Json:
    return {**block, **{name: "".join([block.get(name) or "", *parts]) for name, parts in pieces.items()}}


def _reply(blocks: list[Json], ending: Json, usage: Usage | None) -> Reply:
    calls: list[Call] = []
    content: list[Json] = []
    for block in blocks:
        if block["type"] == "tool_use":
            arguments = block.get("partial_json") or json.dumps(block.get("input") or {})
            calls.append(new_call(calls, block.get("id"), block.get("name"), arguments))
            rest = {name: value for name, value in block.items() if name != "partial_json"}
            content.append(rest | _tool_use(calls[-1]))
        elif block["type"] != "text" or block["text"].strip():
            content.append(block)
    text = "\n\n".join(block["text"] for block in content if block["type"] == "text")
    thoughts = [block["thinking"] for block in content if block["type"] == "thinking" and block["thinking"]]
    while content and content[-1]["type"] in ("thinking", "redacted_thinking"):
        content.pop()  # a turn that ends in thinking is rejected when it is sent back
    reason = ending["stop_reason"]
    stop = "cut" if reason == "tool_use" and not calls else _STOPS.get(reason, "cut")
    if stop == "refusal":
        text = "\n\n".join(filter(None, [text, _grounds(ending.get("stop_details") or {})]))
    return finished(
        text, calls, "\n\n".join(thoughts), stop, usage, [{"role": "assistant", "content": content}]
    )


def _grounds(details: Json) -> str:
    category = details.get("category") and f"Its category is {details['category']}."
    return " ".join(filter(None, [details.get("explanation"), category]))


def _usage(usage: Json) -> Usage | None:
    read, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
    return counted(
        (usage.get("input_tokens") or 0) + read + written, usage.get("output_tokens"), read, written
    )


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": filled(text)}


def _tool_use(call: Call) -> dict[str, Any]:
    call = sendable(call)
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
