"""The `network` setting: a proxy for the hosts that it names, and forwarding to local services."""

import ipaddress
import re
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from urllib.parse import urlsplit

from bot.errors import InputError
from bot.hosts import NAME, WEB_PORTS, HostPattern

LOCAL = ("localhost", "127.0.0.1")
MAX_CONNECTIONS, MAX_REFUSED, MAX_NAME, MAX_HEAD_BYTES = 128, 50, 253, 65536
CONNECT_S = 30


class Network:
    def __init__(self, entries: Sequence[str]) -> None:
        rules = [_parse(entry) for entry in entries]
        self.hosts = [rule for rule in rules if rule.name not in LOCAL]
        self.services = sorted({rule.ports[0] for rule in rules if rule.name in LOCAL})
        self.ports = [*self.services, 0] if rules else []
        """What a private network must listen on. The last, any free port, is the proxy's."""
        self._refused: dict[str, None] = {}
        self._slots = threading.Semaphore(MAX_CONNECTIONS)
        self._listeners: list[socket.socket] = []

    @property
    def refused(self) -> list[str]:
        return list(self._refused)

    def variables(self, proxy: socket.socket) -> dict[str, str]:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        names = {"http_proxy": address, "https_proxy": address, "no_proxy": "localhost,127.0.0.1,::1"}
        return names | {name.upper(): value for name, value in names.items()} | {"NODE_USE_ENV_PROXY": "1"}

    def listen(self) -> socket.socket:
        """Start the proxy on the host's own loopback."""
        self._listeners.append(listener := socket.create_server(("127.0.0.1", 0)))
        self.serve(listener)
        return listener

    def serve(self, listener: socket.socket) -> None:
        """Answer on `listener` until it is shut down: as the service on its port, or else as the proxy."""
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def close(self) -> None:
        while self._listeners:
            with self._listeners.pop() as listener:
                listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                self._slots.acquire()
                threading.Thread(target=self._answer, args=(client,), daemon=True).start()

    def _answer(self, client: socket.socket) -> None:
        with client, client.makefile("rb") as incoming, suppress(OSError):
            port = client.getsockname()[1]
            if port in self.services:
                _relay(client, incoming, socket.create_connection(("localhost", port), CONNECT_S))
            else:
                self._proxy(client, incoming)
        self._slots.release()

    def _proxy(self, client: socket.socket, incoming: BufferedReader) -> None:
        try:
            host, port, head = _read_request(incoming)
            server = self._connect(host, port)
        except ValueError:
            client.sendall(_reply("400 Bad Request", "This proxy takes CONNECT, or an http:// address."))
        except PermissionError:
            if len(self._refused) < MAX_REFUSED:
                self._refused[host if port in WEB_PORTS else f"{host}:{port}"] = None
            client.sendall(_reply("403 Forbidden", f"The `network` setting does not allow {host}:{port}."))
        except OSError as error:
            client.sendall(_reply("502 Bad Gateway", str(error)))
        else:
            with server:
                if head:
                    server.sendall(head)
                else:
                    client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                _relay(client, incoming, server)

    def _connect(self, host: str, port: int) -> socket.socket:
        """A refused name is never looked up, since a look-up can carry data out."""
        if not any(rule.allows(host, port) for rule in self.hosts):
            raise PermissionError
        failure: OSError = PermissionError()
        for *_, (address, *_) in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
            if address == host or not _is_this_machine(str(address)):
                try:
                    return socket.create_connection((str(address), port), CONNECT_S)
                except OSError as error:
                    failure = error
        raise failure


def _parse(entry: str) -> HostPattern:
    rule = HostPattern.parse(entry, "network")
    if rule.name in LOCAL and min(rule.ports) < 1024:
        raise InputError(f"`{entry}` in `network` needs a port from 1024 up, such as localhost:5432.")
    return rule


def _is_this_machine(address: str) -> bool:
    """Whoever controls an allowed name could point it at a local service, or at a cloud's metadata."""
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified


def _read_request(incoming: BufferedReader) -> tuple[str, int, bytes]:
    """The host, the port, and the head to send there: none for a tunnel."""
    lines: list[str] = []
    room = MAX_HEAD_BYTES
    while line := incoming.readline(room).decode("latin-1").rstrip("\r\n"):
        lines.append(line)
        room = max(0, room - len(line))
    request, *headers = lines
    method, target, version = request.split(" ")
    tunnel = method == "CONNECT"
    url = urlsplit(f"http://{target}" if tunnel else target)
    host = (url.hostname or "").removesuffix(".")
    if not room or url.scheme != "http" or len(host) > MAX_NAME or not re.fullmatch(NAME, host):
        raise ValueError(target)
    if tunnel:
        return host, url.port or 443, b""
    path = url._replace(scheme="", netloc="").geturl() or "/"
    kept = [line for line in headers if not line.lower().startswith(("host:", "connection:", "proxy-"))]
    own = [f"{method} {path} {version}", f"Host: {url.netloc.rpartition('@')[2]}", "Connection: close"]
    return host, url.port or 80, "\r\n".join([*own, *kept, "", ""]).encode("latin-1")


def _reply(status: str, text: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\ngreenpatch: {text}\n".encode()


def _relay(client: socket.socket, incoming: BufferedReader, server: socket.socket) -> None:
    server.settimeout(None)
    with server, server.makefile("rb") as outgoing:
        upward = threading.Thread(target=_pour, args=(incoming, server), daemon=True)
        upward.start()
        _pour(outgoing, client)
        upward.join()


def _pour(source: BufferedReader, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.read1(65536):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
