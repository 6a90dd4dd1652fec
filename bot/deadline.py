"""The moment by which work must end, shared by every thread that waits for something."""

from __future__ import annotations

import math
import time

from bot.errors import LimitReached

POLL_S = 0.1
"""The longest that anything blocks before it looks at its deadline again, which may have been cancelled."""


class Deadline:
    """Expires `seconds` from now, with its parent, or when it is cancelled: whichever comes first."""

    def __init__(self, seconds: float = math.inf, parent: Deadline | None = None) -> None:
        self._at = time.monotonic() + seconds
        self._parent = parent

    def within(self, seconds: float = math.inf) -> Deadline:
        """A deadline that is no later than this one, and can be cancelled on its own."""
        return Deadline(seconds, self)

    def shorten(self, seconds: float) -> None:
        self._at = min(self._at, time.monotonic() + seconds)

    def cancel(self) -> None:
        self.shorten(0)

    @property
    def remaining(self) -> float:
        own = max(0.0, self._at - time.monotonic())
        return min(own, self._parent.remaining) if self._parent else own

    @property
    def expired(self) -> bool:
        return self.remaining == 0

    def check(self) -> None:
        if self.expired:
            raise LimitReached("time")

    def sleep(self, seconds: float) -> None:
        """Wait, but raise at once if the wait would pass the deadline."""
        if seconds >= self.remaining:
            raise LimitReached("time")
        pause = self.within(seconds)
        while left := pause.remaining:
            time.sleep(min(left, POLL_S))
        self.check()
