"""A scripted model that accepts any agent's request, answers at once, and notes the time."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.models.messages import Usage
from tests.support.model_server import PATHS
from tests.support.wires import WIRES
from tests.support.wires.common import Answer, server_sent

SUMMARY = "Mend the fault\n\nIt is done."


@dataclass
class Exchange:
    body: bytes
    asked: float
    answered: float = 0.0


@dataclass
class Model:
    calls: Sequence[tuple[str, dict]]
    """One a reply. Every later reply is the summary."""
    before_reply: Callable[[int], None]
    url: str = ""
    exchanges: list[Exchange] = field(default_factory=list)

    def answer(self, name: str, size: int) -> Answer:
        number = len(self.exchanges)
        self.before_reply(number)
        calls = [
            (f"call_{number}", tool, json.dumps(given)) for tool, given in self.calls[number - 1 : number]
        ]
        return Answer(name, "", str(number), "" if calls else SUMMARY, calls, "end", Usage(size // 4, 20))


def writes(files: Mapping[str, str]) -> list[tuple[str, dict]]:
    return [("write", {"path": path, "content": content}) for path, content in files.items()]


@contextmanager
def serve(
    calls: Sequence[tuple[str, dict]] = (), before_reply: Callable[[int], None] = lambda _: None
) -> Iterator[Model]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.model = Model(calls, before_reply, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.model
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or every step gains 40 ms

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        exchange = Exchange(self.rfile.read(int(self.headers["content-length"])), time.time())
        self.server.model.exchanges.append(exchange)
        request = json.loads(exchange.body)
        answer = self.server.model.answer(request["model"], len(exchange.body))
        if request.get("stream"):
            events = WIRES[PATHS[self.path]].stream(answer)
            kind, reply = "text/event-stream", b"".join(map(server_sent, events))
        else:
            kind, reply = "application/json", json.dumps(_completion(answer)).encode()
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(reply)))
        exchange.answered = time.time()
        self.end_headers()
        self.wfile.write(reply)


def _completion(answer: Answer) -> dict:
    """Chat Completions without streaming, which only mini-swe-agent asks for."""
    calls = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        for call_id, name, arguments in answer.calls
    ]
    message = {"role": "assistant", "content": answer.text, "tool_calls": calls}
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": answer.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }
