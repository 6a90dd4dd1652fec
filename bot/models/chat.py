"""The Chat Completions format, in the dialects of the servers that speak it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bot.models.messages import Conversation, FinishReason, Json, Prompt, Reply, Stop, Usage
from bot.models.wire import (
    DONE,
    StreamFailed,
    Wire,
    counted,
    data_url,
    filled,
    finished,
    new_call,
    sendable,
)
from bot.trajectory.events import Call

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_PART_KINDS = {"thinking": "thinking", "reasoning": "thinking", "refusal": "refusal"}
# Each server has finish reasons of its own, such as `model_length` and `network_error`.
_ENDED = re.compile(r"stop|eos|end|call|\bcomplete")
_FAILED = re.compile(r"error|abort|resource")
_CUT = re.compile(r"length|max_|time")
_REFUSED = re.compile(r"filter|safety|sensitive|prohibited|refusal|recitation")


class Chat(Wire):
    endpoint = "chat/completions"
    list_name = "messages"

    def fields(self, conversation: Conversation, max_tokens: int) -> Json:
        # OpenAI's reasoning models reject the old name, and other servers silently ignore the new one.
        renamed = self.route.provider.name in ("openai", "azure") or "max_tokens" in self.refused
        cap = "max_completion_tokens" if renamed else "max_tokens"
        fields: dict[str, Any] = {cap: max_tokens, "stream_options": {"include_usage": True}}
        if conversation.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
                for tool in conversation.tools
            )
            fields["tools"] = [{"type": "function", "function": function} for function in functions]
        if self.effort:
            fields["reasoning_effort"] = self.effort
        if self.route.provider.name == "openrouter" and "anthropic/" in self.route.model:
            fields["cache_control"] = {"type": "ephemeral"}
        return fields

    def opening(self, system: str) -> Sequence[Json]:
        return [{"role": "system", "content": system}] if system.strip() else []

    def prompt(self, prompt: Prompt) -> Sequence[Json]:
        messages: list[dict[str, Any]] = [
            {"role": "tool", "tool_call_id": result.call_id, "content": filled(result.text)}
            for result in prompt.results
        ]
        if prompt.images:
            images = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in prompt.images]
            messages.append(
                {"role": "user", "content": [*images, {"type": "text", "text": filled(prompt.text)}]}
            )
        elif not messages:
            messages.append({"role": "user", "content": filled(prompt.text)})
        elif prompt.text.strip():  # Mistral refuses a `user` message after a `tool` one
            messages[-1]["content"] += f"\n\n{prompt.text}"
        return messages

    def reply(self, reply: Reply) -> Sequence[Json]:
        return [self._message(reply.text, [_tool_call(call) for call in reply.calls])]

    def read(self, events: Iterator[Json]) -> Reply:
        draft = _Draft()
        for event in events:
            if event is DONE:
                break
            draft.add(event)
        else:
            if not draft.reason:
                raise EOFError("the stream ended early")
        if _FAILED.search(draft.reason):
            raise StreamFailed({"message": f"the reply stopped with {draft.reason}"})

        calls: list[Call] = []
        tool_calls = []
        for part in draft.calls:
            calls.append(new_call(calls, part.id, part.name, "".join(part.arguments)))
            tool_calls.append(part.opaque | _tool_call(calls[-1]))
        text, refusal = draft.text("content"), draft.text("refusal")
        thoughts = {name: draft.text(name) for name in _REASONING_FIELDS if draft.text(name)}
        message = self._message(text, tool_calls) | thoughts | draft.opaque
        stop = "refusal" if refusal else _stop(draft.reason, calls)
        reasoning = next(iter(thoughts.values()), draft.text("thinking"))
        reply = finished(text or refusal, calls, reasoning, stop, _usage(draft.usage), [message])
        return replace(reply, finish_reason=_finish_reason(draft.reason))

    def output_in(self, event: Json) -> Iterable[object]:
        deltas = (choice.get("delta") or {} for choice in event.get("choices") or [])
        return (part for delta in deltas for name, part in delta.items() if name != "role")

    def as_events(self, whole: Json) -> Sequence[Json]:
        choice = whole["choices"][0]
        return [{**whole, "choices": [choice | {"delta": choice["message"]}]}, DONE]

    def _message(self, text: str, tool_calls: Sequence[Json]) -> dict[str, Any]:
        message: dict[str, Any] = {"role": "assistant", "content": filled(text)}
        if tool_calls:
            message |= {"content": text or None, "tool_calls": tool_calls}
        if self.route.provider.name == "deepseek":  # it wants the field on every turn, even an empty one
            message["reasoning_content"] = ""
        return message


@dataclass
class _PartialCall:
    index: int | None
    id: str | None
    name: str | None = None
    arguments: list[str] = field(default_factory=list)
    opaque: dict[str, Any] = field(default_factory=dict)

    def is_other_than(self, call_id: str | None) -> bool:
        """Some servers number every call 0, and some give neither numbers nor ids."""
        return self.id != call_id if self.id and call_id else self.index is None


class _Draft:
    """A reply, as far as it has arrived."""

    def __init__(self) -> None:
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self.calls: list[_PartialCall] = []
        self.opaque: dict[str, Any] = {}
        self.reason = ""
        self.usage: Json = {}

    def text(self, name: str) -> str:
        return "".join(self._texts[name])

    def add(self, event: Json) -> None:
        self.usage = event.get("usage") or (event.get("x_groq") or {}).get("usage") or self.usage
        for choice in event.get("choices") or []:
            if choice.get("error"):
                raise StreamFailed(choice["error"])
            self.reason = (choice.get("finish_reason") or self.reason).lower()
            delta = choice.get("delta") or {}
            for name in ("content", "refusal", *_REASONING_FIELDS):
                self._add_text(name, delta.get(name) or "")
            for piece in delta.get("tool_calls") or []:
                self._add_call(piece)
            for piece in delta.get("reasoning_details") or []:
                self._add_detail(piece)
            self.opaque |= _extra_content(delta)

    def _add_text(self, name: str, content: Any) -> None:
        """`content` is a string or a list of parts. Mistral's thinking is a part, with parts of its own."""
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, str):
                self._texts[name].append(part)
            else:
                kind = part.get("type")
                text = part.get("text") or (part.get(kind) if kind in _PART_KINDS else None)
                self._add_text(_PART_KINDS.get(kind, name), text or "")

    def _add_call(self, piece: Json) -> None:
        index, call_id, function = piece.get("index"), piece.get("id"), piece.get("function") or {}
        call = next((call for call in reversed(self.calls) if call.index == index), None)
        if call is None or (function.get("name") and call.is_other_than(call_id)):
            self.calls.append(call := _PartialCall(index, call_id))
        call.id, call.name = call.id or call_id, call.name or function.get("name")
        arguments = function.get("arguments") or ""
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        call.opaque |= _extra_content(piece)

    def _add_detail(self, piece: Json) -> None:
        """OpenRouter streams a signed thought in pieces, and wants it back whole."""
        details = self.opaque.setdefault("reasoning_details", [])
        name = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
        last = details[-1] if details else {}
        continues = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if name and continues and not last.get("signature"):
            text = (last.get(name) or "") + (piece.get(name) or "")
            last |= {key: value for key, value in piece.items() if value} | {name: text}
        else:
            details.append(dict(piece))


def _stop(reason: str, calls: Sequence[Call]) -> Stop:
    lost_call = "call" in reason and not calls
    if lost_call or _CUT.search(reason):
        return "cut"
    return "refusal" if _REFUSED.search(reason) else "end"


def _finish_reason(reason: str) -> FinishReason:
    if not reason:
        return "missing"
    return "known" if _ENDED.search(reason) else "unknown"


def _extra_content(piece: Json) -> dict[str, Any]:
    """Gemini's thought signature."""
    return {"extra_content": piece["extra_content"]} if piece.get("extra_content") else {}


def _usage(usage: Json) -> Usage | None:
    cache = usage.get("prompt_tokens_details") or {}
    read, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if read and written is not None:  # Gemini may count reasoning in the total alone
        written = max(written, (usage.get("total_tokens") or 0) - read)
    cached = cache.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    return counted(read, written, cached, cache.get("cache_write_tokens"), usage.get("cost"))


def _tool_call(call: Call) -> dict[str, Any]:
    call = sendable(call)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
