"""Where nothing can be mounted, sides take turns: each is renamed into the one path for a command."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.deadline import POLL_S, Deadline


class Turns:
    """First come, first served, so the agent waits for one command of a baseline and not for all of them."""

    def __init__(self, stage: Path) -> None:
        self._stage = stage
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()
        self._holds: Counter[Path] = Counter()
        self._staged: Path | None = None

    @contextmanager
    def hold(self, side: Path) -> Iterator[Path]:
        """Keep `side` from moving, wherever it is. This never waits for a command."""
        with self._changed:
            self._holds[side] += 1
            place = self._stage if side == self._staged else side
        try:
            yield place
        finally:
            with self._changed:
                self._holds[side] -= 1
                self._changed.notify_all()

    @contextmanager
    def take(self, side: Path, deadline: Deadline) -> Iterator[None]:
        """Have `side` on the stage. Raises `LimitReached` if the deadline passes before its turn."""
        ticket = object()
        try:
            with self._changed:
                self._queue.append(ticket)
                while self._queue[0] is not ticket or self._holds[side]:
                    self._changed.wait(min(POLL_S, deadline.remaining))
                    deadline.check()
                side.rename(self._stage)
                self._staged = side
            yield
        finally:
            with self._changed:
                if self._queue[0] is ticket and self._staged:
                    self._changed.wait_for(lambda: not self._holds[side])
                    self._stage.rename(side)
                    self._staged = None
                self._queue.remove(ticket)
                self._changed.notify_all()
