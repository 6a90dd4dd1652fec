"""Anthropic Messages."""

from tests.support.wires.common import (
    Rejected,
    Wire,
    check_answers,
    check_names,
    pieces,
    require,
    signature,
    texts,
)


class Messages(Wire):
    fields = frozenset(
        [
            "model",
            "stream",
            "max_tokens",
            "messages",
            "system",
            "tools",
            "thinking",
            "output_config",
            "cache_control",
        ]
    )

    def max_tokens(self, body):
        require(1 <= body["max_tokens"] <= 128_000, "max_tokens: must be from 1 to 128000")
        return body["max_tokens"]

    def said(self, body):
        return [("system", "\n".join(texts(body.get("system")))), *super().said(body)]

    def check_messages(self, body, digests, signed):
        require(
            body.get("thinking", {}).get("type", "adaptive") == "adaptive", "thinking.type: not supported"
        )
        require(body["messages"][-1]["role"] == "user", "This model does not support prefill")
        waiting = []
        for number, message in enumerate(body["messages"]):
            blocks = message["content"]
            kinds = [block["type"] for block in blocks]
            require(blocks, f"messages.{number}: content must not be empty")
            require(kinds[-1] != "thinking", "The final block in an assistant message cannot be `thinking`")
            results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            require(set(kinds[: len(results)]) <= {"tool_result"}, "tool_result blocks must come first")
            check_answers(waiting, results)
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            for block in blocks:
                self.check_block(block, digests[number + 1])

    def check_block(self, block, prefix):
        match block["type"]:
            case "text":
                require(block["text"].strip(), "text content blocks must contain non-whitespace text")
            case "tool_use":
                check_names([block["name"]])
                require(isinstance(block["input"], dict), "tool_use.input: must be an object")
            case "tool_result":
                require(block["content"] or not block.get("is_error"), "content cannot be empty if is_error")
            case "thinking":
                valid = block["signature"] == signature(prefix, block["thinking"])
                require(
                    valid, "Invalid `signature` in `thinking` block: it is bound to a different conversation"
                )

    def error(self, status, message, code=None):
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        kind = (kinds | {529: "overloaded_error"}).get(status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def overflow(self, tokens, window):
        return Rejected(f"prompt is too long: {tokens} tokens > {window} maximum")

    def stream(self, answer):
        usage = answer.usage
        counts = usage and {
            "input_tokens": usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens,
            "cache_read_input_tokens": usage.cache_read_tokens,
            "cache_creation_input_tokens": usage.cache_write_tokens,
            "output_tokens": 1,
        }
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": answer.model,
            "content": [],
        }
        yield {"type": "message_start", "message": message | {"usage": counts}}
        yield {"type": "ping"}
        thought = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(answer.thinking)]
        thought.append({"type": "signature_delta", "signature": answer.signature})
        blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
        if answer.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(answer.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for call_id, name, arguments in answer.calls:
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(arguments)]
            blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        end = "tool_use" if answer.calls else "end_turn"
        delta = {"stop_reason": {"end": end, "cut": "max_tokens", "refusal": "refusal"}[answer.stop]}
        yield {
            "type": "message_delta",
            "delta": delta,
            "usage": usage and {"output_tokens": usage.output_tokens},
        }
        yield {"type": "message_stop"}
