"""Waits for an outside system no longer than a deadline, which may be cancelled meanwhile."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from bot.deadline import POLL_S, Deadline

T = TypeVar("T")


async def before(deadline: Deadline, work: Awaitable[T]) -> T:
    """Cancels `work` and raises `TimeoutError` when the deadline passes."""
    task = asyncio.ensure_future(work)
    try:
        while not task.done():
            if deadline.expired:
                raise TimeoutError("no answer came in time")
            await asyncio.wait([task], timeout=POLL_S)
        return task.result()
    finally:
        task.cancel()
