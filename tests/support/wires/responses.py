"""OpenAI Responses."""

from tests.support.wires.common import Wire, check_answers, check_names, require, texts


class Responses(Wire):
    fields = frozenset(
        [
            "model",
            "stream",
            "max_output_tokens",
            "input",
            "tools",
            "store",
            "include",
            "reasoning",
            "prompt_cache_key",
        ]
    )

    def max_tokens(self, body):
        require(16 <= body["max_output_tokens"] <= 128_000, "max_output_tokens: must be from 16 to 128000")
        return body["max_output_tokens"]

    def messages(self, body):
        return body["input"]

    def said(self, body):
        return [
            ("tool", item["output"])
            if "output" in item
            else (item.get("role", "assistant"), "\n".join(texts(item.get("content"))))
            for item in body["input"]
        ]

    def check_messages(self, body, digests, signed):
        items = body["input"]
        calls, outputs, reasoning = [], [], None
        for item, following in zip(items, [*items[1:], {}], strict=True):
            if item.get("type") == "reasoning":
                reasoning = item["id"]
                require(item.get("encrypted_content"), f"Item with id '{reasoning}' not found", 404)
                require(item["encrypted_content"] in signed, "The encrypted content could not be verified")
                follows = reasoning in following.get("id", "")
                require(follows, f"Item '{reasoning}' was provided without its required following item")
            elif "id" in item:
                paired = reasoning and reasoning in item["id"]
                require(paired, f"Item '{item['id']}' was provided without its required 'reasoning' item")
            if item.get("type") == "function_call":
                check_names([item["name"]])
                calls.append(item["call_id"])
            elif item.get("type") == "function_call_output":
                outputs.append(item["call_id"])
        check_answers(calls, outputs)

    def stream(self, answer):
        for number, event in enumerate(self.events(answer)):
            yield event | {"sequence_number": number}

    def events(self, answer):
        response = {
            "id": "resp_1",
            "object": "response",
            "created_at": 0,
            "model": answer.model,
            "output": [],
        }
        response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "status": "in_progress"}
        yield {"type": "response.created", "response": response}
        thought = f"rs_{answer.signature[:16]}"
        summary = [{"type": "summary_text", "text": answer.thinking}] if answer.thinking else []
        items = [
            {"type": "reasoning", "id": thought, "summary": summary, "encrypted_content": answer.signature}
        ]
        status = {"status": "incomplete" if answer.stop == "cut" else "completed"}
        if answer.text:
            content = [{"type": "output_text", "text": answer.text, "annotations": []}]
            phase = "commentary" if answer.calls else "final_answer"
            message = {"type": "message", "id": f"msg_{thought}", "role": "assistant", "phase": phase}
            items.append(message | status | {"content": content})
        for call_id, name, arguments in answer.calls:
            item = {"type": "function_call", "id": f"fc_{thought}_{call_id}", "call_id": call_id}
            items.append(item | status | {"name": name, "arguments": arguments})
        for index, item in enumerate(items):
            begun = {name: value for name, value in item.items() if name != "encrypted_content"}
            yield {"type": "response.output_item.added", "output_index": index, "item": begun}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        response = response | {"output": items, "status": "completed"}
        if usage := answer.usage:
            cache = {"cached_tokens": usage.cache_read_tokens, "cache_write_tokens": usage.cache_write_tokens}
            response["usage"] = {
                "input_tokens": usage.input_tokens,
                "input_tokens_details": cache,
                "output_tokens": usage.output_tokens,
                "output_tokens_details": {"reasoning_tokens": len(answer.thinking) // 4},
                "total_tokens": usage.input_tokens + usage.output_tokens,
            }
        if answer.stop != "end":
            reason = "max_output_tokens" if answer.stop == "cut" else "content_filter"
            response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
        yield {"type": f"response.{response['status']}", "response": response}
