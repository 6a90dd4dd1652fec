"""The system call filter: it closes the ways out that neither namespaces nor Landlock cover."""

import errno
import fcntl
import os
import socket
import struct
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from bot.errors import SandboxError

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
NUMBERS = {  # in the order of MACHINES
    "socket": (41, 198),
    "socketpair": (53, 199),
    "sendto": (44, 206),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    "prlimit64": (302, 261),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "io_uring_setup": (425, 425),
}
ABSENT = ("add_key", "request_key", "keyctl", "io_uring_setup")
"""The caller's keyrings may hold secrets, and io_uring opens sockets behind this filter's back."""
FLAGS_ARGUMENT = {"sendto": 3, "sendmsg": 2, "sendmmsg": 3}
INTERNET = (socket.AF_INET, socket.AF_INET6)
SOCKET_KIND = 0xF
X32_CALL = 0x40000000

LOAD, AND, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x54, 0x15, 0x45, 0x06
CALL_OFFSET, MACHINE_OFFSET, ARGUMENTS_OFFSET = 0, 4, 16
NOTIF_RECV, NOTIF_SEND, NOTIF_ADDFD = 0xC0502100, 0xC0182101, 0x40182103
ADDFD_FLAG_SEND = 2
QUESTION = struct.Struct("QIIiIQ6Q")


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


ALLOW, ASK = _step(RETURN, 0x7FFF0000), _step(RETURN, 0x7FC00000)
DENY, UNKNOWN = _step(RETURN, 0x50000 | errno.EACCES), _step(RETURN, 0x50000 | errno.ENOSYS)


def _when(value: int, then: bytes, test: int = IF_EQUAL) -> bytes:
    return _step(test, value, 0, len(then) // 8) + then


def _argument(index: int) -> bytes:
    return _step(LOAD, ARGUMENTS_OFFSET + 8 * index)


def _one_of(values: Collection[int], then: bytes) -> bytes:
    return b"".join(_when(value, then) for value in values)


@cache
def program(*, unix: bool, internet: bool, loopback: bool = False) -> bytes:
    """Which sockets a command may open. With `loopback`, the harness opens its TCP sockets for it."""
    machine = os.uname().machine
    if machine not in MACHINES:
        raise SandboxError(f"The sandbox supports {' and '.join(MACHINES)}, not {machine}.")
    families = [socket.AF_NETLINK, *([socket.AF_UNIX] if unix else []), *(INTERNET if internet else ())]
    sockets = _one_of(families, ALLOW) + _one_of(INTERNET, ASK if loopback else DENY) + DENY
    # Half of a datagram pair can still send to any named socket.
    pairs = _step(AND, SOCKET_KIND) + _one_of([socket.SOCK_STREAM, socket.SOCK_SEQPACKET], ALLOW) + DENY
    rules = {
        **dict.fromkeys(ABSENT, UNKNOWN),
        "socket": _argument(0) + sockets,
        "socketpair": ALLOW if unix else _argument(1) + pairs,
        "prlimit64": _argument(0) + _when(0, ALLOW) + DENY,  # no limit of another process
    }
    if loopback:  # TCP Fast Open connects without the call that Landlock checks
        for name, index in FLAGS_ARGUMENT.items():
            rules[name] = _argument(index) + _when(socket.MSG_FASTOPEN, DENY, IF_ANY_BIT) + ALLOW
    column = list(MACHINES).index(machine)
    calls = b"".join(_when(NUMBERS[name][column], rule) for name, rule in rules.items())
    native = _step(LOAD, CALL_OFFSET) + _when(X32_CALL, UNKNOWN, IF_ANY_BIT) + calls + ALLOW
    return _step(LOAD, MACHINE_OFFSET) + _when(MACHINES[machine], native) + UNKNOWN


def answer_with_loopback_socket(questions: int) -> None:
    """Answer a command's `socket()` with a TCP socket that is tied to the loopback device for good.

    Landlock limits the ports that it connects to, but not the hosts. Together they leave chosen local ports.
    """
    with suppress(FileNotFoundError, ProcessLookupError):  # the caller was interrupted or has ended
        question = QUESTION.unpack(fcntl.ioctl(questions, NOTIF_RECV, bytes(QUESTION.size)))
        ticket, (family, kind, protocol) = question[0], (value & 0xFFFF_FFFF for value in question[6:9])
        try:
            if kind & SOCKET_KIND != socket.SOCK_STREAM or protocol not in (0, socket.IPPROTO_TCP):
                raise PermissionError(errno.EACCES, "only TCP")
            with socket.socket(family) as tied:
                tied.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
                tied.setblocking(not kind & socket.SOCK_NONBLOCK)
                answer = struct.pack("Q4I", ticket, ADDFD_FLAG_SEND, tied.fileno(), 0, kind & os.O_CLOEXEC)
                fcntl.ioctl(questions, NOTIF_ADDFD, answer)
        except OSError as error:
            fcntl.ioctl(questions, NOTIF_SEND, struct.pack("QqiI", ticket, 0, -(error.errno or errno.EIO), 0))
