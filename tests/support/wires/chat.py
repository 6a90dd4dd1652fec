"""Chat Completions, as strict as the strictest of its servers."""

import json

from tests.support.wires.common import (
    Wire,
    check_answers,
    check_names,
    pieces,
    require,
    signature,
)


class Chat(Wire):
    fields = frozenset(
        [
            "model",
            "stream",
            "stream_options",
            "max_tokens",
            "messages",
            "tools",
            "reasoning_effort",
            "cache_control",
        ]
    )

    def max_tokens(self, body):
        require(body["max_tokens"] >= 1, "max_tokens: must be at least 1")
        return body["max_tokens"]

    def tools(self, body):
        return [tool["function"]["name"] for tool in body.get("tools", [])]

    def check_messages(self, body, digests, signed):
        waiting, answered = [], []
        for number, message in enumerate(body["messages"]):
            if message["role"] == "tool":
                answered.append(message["tool_call_id"])
                continue
            check_answers(waiting, answered)
            require(not answered or message["role"] != "user", "Unexpected role 'user' after role 'tool'")
            calls = message.get("tool_calls", [])
            waiting, answered = [call["id"] for call in calls], []
            require(message["role"] != "system" or number == 0, "The system message must come first")
            require(message["content"] or calls, f"messages[{number}]: content or tool_calls must be set")
            for call in calls:
                check_names([call["function"]["name"]])
                require(
                    isinstance(json.loads(call["function"]["arguments"]), dict), "arguments: not an object"
                )
            if (
                calls
                and (issued := signature(digests[number + 1], message.get("reasoning_content", ""))) in signed
            ):
                echoed = calls[0].get("extra_content", {}).get("google", {}).get("thought_signature")
                require(echoed == issued, "Function call is missing a thought_signature")
        check_answers(waiting, answered)

    def stream(self, answer):
        base = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": answer.model}
        deltas = [{"role": "assistant", "content": ""}]
        deltas += [{"reasoning_content": piece} for piece in pieces(answer.thinking)]
        deltas += [{"content": piece} for piece in pieces(answer.text)]
        for index, (call_id, name, arguments) in enumerate(answer.calls):
            start = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
            if index == 0:
                start["extra_content"] = {"google": {"thought_signature": answer.signature}}
            parts = [start, *({"function": {"arguments": piece}} for piece in pieces(arguments))]
            deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
        yield from (
            base | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas
        )
        end = "tool_calls" if answer.calls else "stop"
        reason = {"end": end, "cut": "length", "refusal": "content_filter"}[answer.stop]
        yield base | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
        if usage := answer.usage:
            counts = {
                "prompt_tokens": usage.input_tokens,
                "prompt_tokens_details": {"cached_tokens": usage.cache_read_tokens},
                "completion_tokens": usage.output_tokens,
                "total_tokens": usage.input_tokens + usage.output_tokens,
            }
            yield base | {"choices": [], "usage": counts}
        yield "[DONE]"
