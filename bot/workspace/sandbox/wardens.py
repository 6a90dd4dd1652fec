"""The harness's end of a warden, and a pool that keeps idle ones for the next command."""

import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bot.deadline import POLL_S, Deadline
from bot.errors import LimitReached, SandboxError
from bot.workspace.sandbox.seccomp import answer_with_loopback_socket
from bot.workspace.sandbox.warden.serve import KILLED, MAX_REQUEST_BYTES

SOURCE = Path(__file__).with_name("warden")
PYTHON = os.path.realpath(sys.executable)
START_S, STOP_S = 30, 3
MAX_LISTENERS = 250
FIRST_TO_GO = ("/bin/sh", "-c", 'echo 1000 > /proc/self/oom_score_adj; exec "$@"', "sh")
"""Commands inherit this score, so a machine that runs out of memory kills one of them and not the harness."""


def warden_command(parent: Path, ports: Sequence[int] = ()) -> list[str]:
    """`parent` is the folder in which the new process finds `SOURCE`."""
    start = f"import sys; sys.path.append({str(parent)!r}); from warden.serve import main; main()"
    return [PYTHON, "-I", "-S", "-X", "utf8", "-c", start, *map(str, ports)]


class Warden:
    def __init__(self, command: Sequence[str], pass_fds: Sequence[int] = ()) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MAX_REQUEST_BYTES)
        self.listeners: list[socket.socket] = []
        with theirs:
            self._process = subprocess.Popen(
                [*FIRST_TO_GO, *command],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env={"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
                pass_fds=pass_fds,
                start_new_session=True,  # a signal to the harness's group must leave it to clean up
            )
        try:
            self._await_start()
        except BaseException:
            self.close()
            raise

    def _await_start(self) -> None:
        try:
            ready, descriptors = self._receive(Deadline(START_S))
        except LimitReached:
            raise SandboxError(f"The sandbox did not start within {START_S} seconds.") from None
        self.listeners = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        if not ready:
            complaint = self._process.communicate()[1].decode(errors="replace").strip()
            raise SandboxError(complaint.rpartition("\n")[2] or "The sandbox did not start.")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, request: Mapping[str, object], files: Sequence[int], deadline: Deadline) -> tuple[int, str]:
        """The exit status, and why the command was ended if it was. Raises `LimitReached`."""
        socket.send_fds(self._socket, [marshal.dumps(dict(request))], files)
        reply, descriptors = self._receive(deadline)
        if descriptors:
            with os.fdopen(descriptors[0], "rb", buffering=0) as questions:
                reply, _ = self._receive(deadline, questions.fileno())
        if not reply:
            self.stop()
            return KILLED, "its sandbox stopped"
        status, _, reason = reply.decode().partition(" ")
        return int(status), reason

    def _receive(self, deadline: Deadline, *questions: int) -> tuple[bytes, list[int]]:
        """Wait for the next message, and meanwhile answer what the command's seccomp filter asks."""
        poll = select.poll()
        for descriptor in (self._socket.fileno(), *questions):
            poll.register(descriptor, select.POLLIN)
        while True:
            deadline.check()
            for descriptor, event in poll.poll(1000 * min(POLL_S, deadline.remaining)):
                if descriptor not in questions:
                    return socket.recv_fds(self._socket, 4096, MAX_LISTENERS)[:2]
                if event & select.POLLIN:
                    answer_with_loopback_socket(descriptor)
                else:
                    poll.unregister(descriptor)

    def stop(self) -> None:
        """End its command and itself. Safe while another thread is in `run`."""
        self._socket.shutdown(socket.SHUT_WR)
        try:
            self._process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        with ExitStack() as closing:
            closing.enter_context(self._process)
            for connection in (self._socket, *self.listeners):
                closing.enter_context(connection)
            self.stop()
            for listener in self.listeners:
                listener.shutdown(socket.SHUT_RDWR)  # wakes the thread that accepts on it


class Pool:
    """A warden runs one command at a time. One whose command was interrupted is not used again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Warden, Hashable] = {}
        self._busy: set[Warden] = set()
        self._closed = False

    @contextmanager
    def lend(self, key: Hashable, start: Callable[[], Warden]) -> Iterator[Warden]:
        with self._lock:
            found = next((idle for idle, its in self._idle.items() if its == key and idle.alive), None)
            if found:
                del self._idle[found]
        warden, reusable = found or start(), False
        try:
            with self._lock:
                if self._closed:
                    raise SandboxError("The sandbox is closed.")
                self._busy.add(warden)
            yield warden
            reusable = warden.alive
        finally:
            with self._lock:
                self._busy.discard(warden)
                if reusable and not self._closed:
                    self._idle[warden] = key
                else:
                    warden.close()

    def retire(self, unwanted: Callable[[Hashable], bool]) -> None:
        with self._lock:
            for warden in [idle for idle, key in self._idle.items() if unwanted(key)]:
                del self._idle[warden]
                warden.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for warden in self._busy:
                warden.stop()
        self.retire(lambda _: True)
