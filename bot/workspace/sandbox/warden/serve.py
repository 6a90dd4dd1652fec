"""The warden's loop. Its standard input is a socket to the harness.

A request is a marshalled dict, with the log and perhaps a Landlock ruleset attached. The replies are text,
so that the harness parses nothing richer from inside a sandbox.
"""

import marshal
import os
import select
import signal
import socket
import sys
import time

from . import kernel
from .processes import end_descendants, reap
from .watch import Runaway, Watch

MAX_REQUEST_BYTES = 1 << 19
CHECK_S = 0.05
KILLED = 128 + signal.SIGKILL
CANNOT_START = 126


class Request:
    command: bytes
    folder: str
    environment: dict[str, str]
    limits: dict[str, int]
    user: int | None
    seccomp: bytes
    supervised: bool

    def __init__(self, message: bytes, descriptors: list[int]) -> None:
        vars(self).update(marshal.loads(message))
        self.log, *self.rulesets = descriptors


def main() -> None:
    """The arguments are loopback ports to listen on, for the harness to serve from outside."""
    harness = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    kernel.prctl(kernel.PR_SET_CHILD_SUBREAPER, 1)
    child_ended, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a namespace's first process gets only signals it handles
    kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
    listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[1:]]
    socket.send_fds(harness, [b"ready"], [listener.fileno() for listener in listeners])
    while True:
        message, descriptors, _, _ = socket.recv_fds(harness, MAX_REQUEST_BYTES, 2)
        if not message:
            os._exit(0)
        harness.send(_run(Request(message, descriptors), harness, child_ended).encode())
        for descriptor in descriptors:
            os.close(descriptor)


def _run(request: Request, harness: socket.socket, child_ended: int) -> str:
    """The exit status, and after a space the reason if the command was ended."""
    watch = Watch(request.folder, request.log, **request.limits)
    output, writer = os.pipe()
    pid = _start(request, watch, writer, harness)
    try:
        try:
            status = _wait(pid, watch, output, harness, child_ended)
        finally:
            end_descendants()
            os.close(writer)
        while select.select([output], [], [], 0)[0] and watch.copy(output):
            pass
        watch.check_disk()
    except Runaway as reason:
        return f"{KILLED} {reason}"
    finally:
        os.close(output)
    return str(status)


def _wait(pid: int, watch: Watch, output: int, harness: socket.socket, child_ended: int) -> int:
    next_check = time.monotonic() + CHECK_S
    while True:
        ready, _, _ = select.select([output, child_ended, harness.fileno()], [], [], CHECK_S)
        if harness.fileno() in ready:
            return KILLED
        if output in ready:
            watch.copy(output)
        if child_ended in ready:
            os.read(child_ended, 4096)
            if (status := reap()[0].get(pid)) is not None:
                return status
        if time.monotonic() > next_check:
            watch.check()
            next_check = time.monotonic() + CHECK_S


def _start(request: Request, watch: Watch, output: int, harness: socket.socket) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        os.dup2(output, 1)
        os.dup2(output, 2)
        for inherited in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(inherited, signal.SIG_DFL)
        watch.set_backstops()
        os.chdir(request.folder)
        _confine(request, harness)
        for descriptor in (request.log, *request.rulesets):
            os.close(descriptor)
        os.execve("/bin/bash", [b"bash", b"-c", request.command], request.environment)
    except Exception as error:
        os.write(2, f"greenpatch: the command could not start: {error}\n".encode())
    finally:
        os._exit(CANNOT_START)


def _confine(request: Request, harness: socket.socket) -> None:
    if not request.seccomp:
        return
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    if request.user is None:
        kernel.keep_capabilities(0)
    else:
        kernel.become(request.user)
    for ruleset in request.rulesets:
        kernel.restrict_files(ruleset)
    questions = kernel.restrict_calls(request.seccomp, listen=request.supervised)
    if request.supervised:
        socket.send_fds(harness, [b"supervise"], [questions])
