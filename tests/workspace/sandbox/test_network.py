"""Every server here is the test's own. One on 127.0.0.2 stands for a remote host."""

import socket
from contextlib import closing

import pytest

from bot.errors import InputError
from bot.hosts import HostPattern
from bot.workspace.sandbox.network import Network
from tests.support.sandboxes import CONFINING, web_server

REMOTE = "127.0.0.2"


def get(url):
    return f"python -Sc 'import urllib.request as r; print(r.urlopen(\"{url}\").read().decode())'"


def connect(host, port):
    talk = (
        f's = socket.create_connection(("{host}", {port})); s.send(b"hi\\n\\n"); print(s.makefile().read())'
    )
    return f"python -Sc 'import socket; {talk}'"


@pytest.mark.parametrize("kind", CONFINING)
def test_a_named_host_is_reached_through_the_proxy_and_others_are_listed(make_box, kind):
    with web_server(REMOTE) as allowed, web_server(REMOTE) as other:
        box = make_box(kind, network=f"{REMOTE}:{allowed.port}")
        assert box.output(get(f"http://{REMOTE}:{allowed.port}/a?b")) == "hello"
        assert "403" in box.run(get(f"http://{REMOTE}:{other.port}/")).output
        assert box.run(connect(REMOTE, allowed.port)).status == 1
    assert [head.split(b"Host")[0] for head in allowed.heard] == [b"GET /a?b HTTP/1.1"]
    assert other.heard == []
    assert box.sandbox.refused_hosts == [f"{REMOTE}:{other.port}"]
    assert box.output("echo ${UV_OFFLINE-online}") == "online"


@pytest.mark.parametrize("kind", CONFINING)
def test_a_service_is_at_its_usual_address_and_no_other_port_is(make_box, kind):
    with web_server() as service, web_server() as other:
        box = make_box(kind, network=f"localhost:{service.port}")
        for side in ("agent", "gate"):
            assert box.output(connect("localhost", service.port), side=side).endswith("hello")
        assert box.run(connect("127.0.0.1", other.port)).status == 1
    assert (service.heard, other.heard) == ([b"hi", b"hi"], [])


def test_under_landlock_a_socket_is_tcp_and_cannot_leave_the_loopback(make_box):
    script = """
from socket import *
tcp = socket()
print(tcp.getsockopt(SOL_SOCKET, SO_BINDTODEVICE, 16))
for attempt in (
    lambda: tcp.setsockopt(SOL_SOCKET, SO_BINDTODEVICE, b""),
    lambda: socket(type=SOCK_DGRAM),
    lambda: tcp.sendto(b"hi", MSG_FASTOPEN, ("127.0.0.1", PORT)),
):
    try: attempt()
    except PermissionError: print("denied")
"""
    with web_server() as service, web_server() as other:
        box = make_box("landlock", network=f"localhost:{service.port}")
        output = box.output(f"python -Sc '{script}'".replace("PORT", str(other.port)))
    assert output.split() == [r"b'lo\x00'", "denied", "denied", "denied"]


def ask_proxy(network, request):
    with closing(network), socket.create_connection(network.listen().getsockname()) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        with client.makefile("rb") as reply:
            return reply.read()


def test_a_tunnel_carries_bytes_both_ways():
    with web_server(REMOTE) as server:
        target = f"{REMOTE}:{server.port}"
        reply = ask_proxy(Network([target]), f"CONNECT {target} HTTP/1.1\r\n\r\nearly\n\n".encode())
    assert reply == b"HTTP/1.1 200 Connection established\r\n\r\nHTTP/1.0 200 OK\r\n\r\nhello"
    assert server.heard == [b"early"]


def test_a_refused_name_is_never_looked_up_and_an_allowed_one_cannot_lead_to_this_machine(monkeypatch):
    looked_up, real = [], socket.getaddrinfo

    def resolve(host, *rest, **options):
        looked_up.append(host)
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with web_server() as server:
        network = Network([f"*.allowed.test:{server.port}"])
        for host in ("a.allowed.test", "refused.test"):
            reply = ask_proxy(network, f"CONNECT {host}:{server.port} HTTP/1.1\r\n\r\n".encode())
            assert reply.startswith(b"HTTP/1.1 403")
    assert server.heard == []
    assert [host for host in looked_up if host.endswith("test")] == ["a.allowed.test"]


@pytest.mark.parametrize(
    "request_",
    [
        b"",
        b"\xff\x00\n\n",
        b"GET / HTTP/1.1\n\n",
        b"CONNECT `@x`:1 HTTP/1.1\n\n",
        b"CONNECT a:b HTTP/1.1\n\n",
    ],
)
def test_a_malformed_request_is_answered_and_never_reported(request_):
    network = Network([])
    assert ask_proxy(network, request_).startswith(b"HTTP/1.1 400")
    assert network.refused == []


@pytest.mark.parametrize(
    ("entry", "host", "port", "allowed"),
    [
        ("Example.test.", "example.test", 443, True),
        ("example.test", "example.test", 22, False),
        ("example.test", "a.example.test", 443, False),
        ("*.example.test", "a.b.example.test", 80, True),
        ("*.example.test", "badexample.test", 80, False),
        ("example.test:8443", "example.test", 443, False),
    ],
)
def test_a_rule_allows_only_what_it_names(entry, host, port, allowed):
    assert HostPattern.parse(entry, "network").allows(host, port) is allowed


@pytest.mark.parametrize("entry", ["*", "https://example.test", "a.test:0", "a.test:70000", "localhost"])
def test_a_wrong_entry_is_named(make_box, entry):
    with pytest.raises(InputError, match="in `network`") as refusal:
        make_box("auto", network=entry)
    assert f"`{entry}`" in str(refusal.value)
