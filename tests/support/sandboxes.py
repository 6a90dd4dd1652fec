"""A real sandbox on a machine of the test's own making, and servers for it to reach or not."""

import socket
import socketserver
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from bot.deadline import Deadline
from bot.settings import load
from bot.workspace.sandbox.choose import choose
from tests.support.projects import PATH

BUBBLEWRAP = pytest.param("bubblewrap", marks=pytest.mark.rig)
CONFINING = [BUBBLEWRAP, "landlock"]
ALL = [*CONFINING, pytest.param("none", marks=pytest.mark.rig)]
"""Landlock's tests also run all of the code of `none`."""


@dataclass
class Result:
    status: int | None
    output: str


class Box:
    def __init__(self, folder, kind, env=None, private=(), **settings):
        self.scratch = folder / "scratch"
        environ = {"PATH": PATH, "HOME": str(folder / "home"), **(env or {})}
        self.sandbox = choose(
            load({"sandbox": kind, **settings}, {}), self.scratch / "stage", private, environ
        )

    def run(self, command, side="agent", deadline=None, **options):
        with tempfile.TemporaryFile(dir=self.scratch) as log:
            status = self.sandbox.run(self.scratch / side, command, log, deadline or Deadline(60), **options)
            log.seek(0)
            return Result(status, log.read(1 << 20).decode())

    def output(self, command, **options):
        result = self.run(command, **options)
        assert result.status == 0, result.output
        return result.output.strip()

    def has(self, name, side="agent"):
        with self.sandbox.hold(self.scratch / side) as place:
            return (place / "repo" / name).exists()


def until(condition):
    deadline = Deadline(30)
    while not condition():
        deadline.check()
        time.sleep(0.01)


class Greeter(socketserver.StreamRequestHandler):
    """Answers one HTTP request, and keeps its head."""

    def handle(self):
        self.server.heard.append(b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n"), b"")))
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nhello")


def web_server(host="127.0.0.1"):
    return serving(Greeter, host)


@contextmanager
def serving(handler, host="127.0.0.1"):
    with socketserver.TCPServer((host, 0), handler) as server:
        server.heard, server.port = [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def listener(family, kind, address):
    with socket.socket(family, kind | socket.SOCK_NONBLOCK) as listening:
        listening.bind(address)
        if kind == socket.SOCK_STREAM:
            listening.listen()
        yield listening
