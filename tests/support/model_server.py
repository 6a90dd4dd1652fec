"""A scripted model on loopback that speaks all three wire formats, and rejects what the real APIs reject.

    with ModelServer([call("bash", command="ls"), say("Done")]) as model:
        greenpatch("fix", "It is broken", env=model.env())

A script is a list of turns and faults, or a function from a `Request` to one; a list may hold such functions.
`faults={3: reset()}` answers the third request with a fault, and leaves the script where it was.
"""

import json
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.models.messages import Usage
from tests.support.wires import WIRES
from tests.support.wires.common import Answer, Rejected, prefixes, require, server_sent, signature

KEY = "stand-in-model-key-0123456789"
MODELS = {"anthropic": "anthropic:claude-sonnet-5-6", "openai": "openai:gpt-6.2-sol", "chat": "chat:stand-in"}
PATHS = {"/v1/messages": "anthropic", "/v1/responses": "openai", "/v1/chat/completions": "chat"}
MIN_CACHED_TOKENS = 1024


@dataclass(frozen=True)
class Turn:
    text: str = ""
    calls: tuple = ()
    """Pairs of a name and arguments. Arguments that are a string go out as they are."""
    thinking: str = ""
    stop: str = "end"
    reports_usage: bool = True


@dataclass(frozen=True)
class Fault:
    kind: str
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: object = None


def say(text, **options):
    return Turn(text, **options)


def call(name, /, **arguments):
    return calls((name, arguments))


def calls(*pairs, **options):
    return Turn(calls=pairs, **options)


def refuse(text=""):
    return Turn(text, stop="refusal")


def no_usage(turn):
    return replace(turn, reports_usage=False)


def fault(status=500, headers=None, body=None):
    """An HTTP reply. Its body is bytes, text or JSON; by default, an error in the format's own shape."""
    return Fault("status", status, headers or {}, body)


def reset():
    return Fault("reset")


def stall():
    """Never sends a byte."""
    return Fault("stall")


def trickle():
    """Sends keep-alive comments for ever."""
    return Fault("trickle")


def cut_stream():
    """Drops the connection in the middle of a tool call."""
    return Fault("cut_stream")


def stream_error():
    """Answers 200, then reports that it is overloaded."""
    return Fault("stream_error")


def garbage(body=b'data: {"type": \xff\x00 <html>\n\n'):
    return fault(200, {"content-type": "text/event-stream"}, body)


FAULTS = {
    "long_wait": fault(429, {"retry-after": "3600"}),
    "server_error": fault(503, {"retry-after": "0"}),
    "reset": reset(),
    "stall": stall(),
    "trickle": trickle(),
    "cut_stream": cut_stream(),
    "stream_error": stream_error(),
    "garbage": garbage(),
}


@dataclass
class Request:
    wire: str
    headers: dict
    body: dict
    port: int
    """The client's, which tells one connection from another."""
    usage: Usage | None = None
    """What the reply really took, reported or not."""

    @property
    def messages(self):
        return WIRES[self.wire].messages(self.body)

    @property
    def max_tokens(self):
        return WIRES[self.wire].max_tokens(self.body)

    @property
    def tools(self):
        return WIRES[self.wire].tools(self.body)

    @property
    def system(self):
        return "\n".join(text for role, text in WIRES[self.wire].said(self.body) if role == "system")

    @property
    def text(self):
        return "\n".join(text for _, text in WIRES[self.wire].said(self.body) if text)

    @property
    def last_text(self):
        """All that the harness added since the last reply."""
        added = []
        for role, text in WIRES[self.wire].said(self.body):
            added = [] if role in ("system", "assistant") else [*added, text]
        return "\n".join(added)


class ModelServer:
    def __init__(self, script=(), *, window=None, faults=None, key=KEY, listing=None):
        self.requests = []
        self.rejected = []
        """Why each request that broke a rule was refused."""
        self.window, self.key = window, key
        self.listing = listing
        """The reply to `GET /v1/models`, if there is one."""
        self.closing = threading.Event()
        self._script = script if callable(script) else iter(script)
        self._faults = faults or {}
        self._cached, self._signed = set(), set()
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def env(self, wire="anthropic"):
        return {
            "GREENPATCH_MODEL": MODELS[wire],
            "GREENPATCH_BASE_URL": self.url + ("" if wire == "anthropic" else "/v1"),
            "GREENPATCH_API_KEY": self.key,
            "GREENPATCH_PRICE": "2,10",
        } | ({"GREENPATCH_CONTEXT_WINDOW": str(self.window)} if self.window else {})

    def respond(self, request):
        """A `Fault` or an `Answer`."""
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
        if number in self._faults:
            return self._faults[number]
        try:
            seen = self._check(request)
            turn = self._next(request)
        except Rejected as error:
            self.rejected.append(str(error))
            return fault(error.status, body=WIRES[request.wire].error(error.status, str(error), error.code))
        return turn if isinstance(turn, Fault) else self._answer(request, number, turn, seen)

    def _check(self, request):
        wire, headers = WIRES[request.wire], request.headers
        given = headers.get("x-api-key") or headers.get("api-key") or headers.get("authorization", "")
        require(given.removeprefix("Bearer ") == self.key, f"Incorrect API key provided: {given}", 401)
        require(
            request.wire != "anthropic" or "anthropic-version" in headers, "anthropic-version is required"
        )
        try:
            seen = prefixes(wire.parts(request.body))
            wire.check(request.body, [digest for digest, _ in seen], self._signed)
            wire.max_tokens(request.body)
        except (LookupError, TypeError, ValueError) as error:
            raise Rejected(f"The request is malformed: {error!r}") from error
        if self.window and seen[-1][1] >= self.window:
            raise wire.overflow(seen[-1][1], self.window)
        return seen

    def _next(self, request):
        with self._lock:
            turn = self._script if callable(self._script) else next(self._script, None)
        require(turn, f"The script has no turn left for: {request.last_text[-300:]}")
        try:
            return turn(request) if callable(turn) else turn
        except Exception as error:  # a dropped connection would be retried, and hide the cause
            raise Rejected(f"The script raised {error!r}") from error

    def _answer(self, request, number, turn, seen):
        digest, tokens = seen[-1]
        turn, written = _clipped(
            turn, min(request.max_tokens, self.window - tokens if self.window else 10**9)
        )
        read = stored = 0
        if tokens >= MIN_CACHED_TOKENS and (request.wire != "anthropic" or "cache_control" in request.body):
            read = max((size for prefix, size in seen if prefix in self._cached), default=0)
            stored = 0 if request.wire == "chat" else tokens - read
            self._cached.add(digest)
        request.usage = Usage(tokens, written, read, stored)
        self._signed.add(signed := signature(digest, turn.thinking))
        made = [(f"call_{number}_{index}", *pair) for index, pair in enumerate(turn.calls)]
        asked = request.wire != "chat" or request.body.get("stream_options", {}).get("include_usage")
        usage = request.usage if turn.reports_usage and asked else None
        return Answer(request.body["model"], turn.thinking, signed, turn.text, made, turn.stop, usage)


def _clipped(turn, max_tokens):
    """The turn as far as `max_tokens` lets it come, with its arguments in JSON, and its size in tokens."""
    arguments = [given if isinstance(given, str) else json.dumps(given) for _, given in turn.calls]
    room, kept = 4 * max_tokens, []
    for part in (turn.thinking, turn.text, *arguments):
        data = part.encode(errors="surrogatepass")
        kept.append(part if len(data) <= room else data[: max(room, 0)].decode(errors="ignore"))
        room -= len(data)
    thinking, text, *arguments = kept
    made = [(name, part) for (name, _), part in zip(turn.calls, arguments, strict=True) if part or room >= 0]
    turn = replace(turn, thinking=thinking, text=text, calls=made, stop="cut" if room < 0 else turn.stop)
    return turn, max(1, max_tokens - max(room, 0) // 4)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_GET(self):
        listing = self.server.model.listing if self.path == "/v1/models" else None
        self.send_whole(fault(404, body="Not found") if listing is None else fault(200, body=listing))

    def do_POST(self):
        size = int(self.headers["content-length"])
        if len(content := self.rfile.read(size)) < size:
            raise ConnectionAbortedError
        if self.path not in PATHS:
            return self.send_whole(fault(404, body="Not found"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(PATHS[self.path], headers, json.loads(content), self.client_address[1])
        self.wire = WIRES[request.wire]
        answer = self.server.model.respond(request)
        if isinstance(answer, Answer):
            return self.send_stream(map(server_sent, self.wire.stream(answer)))
        if answer.kind == "status":
            return self.send_whole(answer)
        self.close_connection = answer.kind != "stream_error"
        return getattr(self, answer.kind)()

    def send_whole(self, reply):
        body = self.wire.error(reply.status, "An injected fault") if reply.body is None else reply.body
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.begin(
            reply.status, {"content-type": "application/json", "content-length": len(body)} | reply.headers
        )
        self.wfile.write(body)

    def send_stream(self, chunks, *, end=True):
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if end:
            self.wfile.write(b"0\r\n\r\n")

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def half_a_reply(self):
        answer = Answer(
            "stand-in", "", "0", "Let me look.", [("call_0", "bash", '{"command": "ls"}')], "end", None
        )
        return [server_sent(event) for event in self.wire.stream(answer)][:-3]

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()

    def stall(self):
        self.server.model.closing.wait()

    def trickle(self):
        ticks = iter(lambda: self.server.model.closing.wait(0.02), True)
        self.send_stream((b": keep-alive\n\n" for _ in ticks), end=False)

    def cut_stream(self):
        self.send_stream(self.half_a_reply(), end=False)

    def stream_error(self):
        self.send_stream([*self.half_a_reply(), server_sent(self.wire.error(529, "Overloaded"))])
