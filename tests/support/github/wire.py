"""HTTP on loopback, and the ways in which it goes wrong."""

import base64
import contextlib
import json
import socket
import struct
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    data: bytes
    operation: str | None = None
    """An OpenAPI operation's id, `graphql`, `git`, `lfs` or `download`."""
    fault: str | None = None

    @property
    def secret(self):
        scheme, _, secret = self.headers.get("Authorization", "").partition(" ")
        return base64.b64decode(secret).decode().partition(":")[2] if scheme.lower() == "basic" else secret

    @property
    def body(self):
        return json.loads(self.data) if self.data and self.operation != "git" else None


@dataclass
class Response:
    status: int
    data: bytes = b""
    headers: dict = field(default_factory=dict)


def as_json(status, value, headers=None):
    return Response(
        status, json.dumps(value).encode(), {"Content-Type": "application/json", **(headers or {})}
    )


REFUSALS = {
    "rate_limit": as_json(429, {"message": "API rate limit exceeded"}, {"Retry-After": "3600"}),
    "brief_rate_limit": as_json(
        403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": "1"}
    ),
    "too_quickly": as_json(
        422,
        {"message": "Validation Failed", "errors": [{"resource": "PullRequestReview", "code": "abuse"}]},
    ),
    "server_error": Response(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"}),
    "forbidden": as_json(
        403,
        {"message": "Resource not accessible by integration"},
        {"X-Accepted-GitHub-Permissions": "issues=write"},
    ),
    "archived": as_json(403, {"message": "Repository was archived so is read-only."}),
}
FAULTS = ("rate_limit", "server_error", "reset", "stall", "cut", "garbage", "lost_reply")
"""With the last three the request takes effect, though the client cannot tell."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def serve(self):
        github, address = self.server.github, urlsplit(self.path)
        request = Request(
            self.command, address.path, dict(parse_qsl(address.query)), self.headers, self.read()
        )
        fault = github.admit(request)
        if fault in REFUSALS:
            return self.send(REFUSALS[fault])
        if fault == "stall":
            self.rfile.read(1)  # until the client gives up
        if fault in ("reset", "stall"):
            return self.reset()
        response = github.respond(request)
        if fault == "lost_reply":
            return self.reset()
        if fault == "garbage":
            response.data = b"\xff\xfe<html>\x00 not what was asked for"
        return self.send(response, cut=fault == "cut")

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = serve  # noqa: N815

    def read(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def send(self, response, cut=False):
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": len(response.data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.data[: len(response.data) // 2] if cut else response.data)
        self.close_connection |= cut

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def log_message(self, *_):
        pass
