"""The account that every model call is charged to. Limits are checked before anything is spent."""

from __future__ import annotations

import bisect
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.models.messages import Conversation, Reply, Usage
from bot.models.model import Model, ModelError
from bot.models.retries import retrying

FEWEST_USEFUL_TOKENS = 256
LITTLE_LEFT = 0.15


@dataclass
class Budget:
    max_iterations: int
    max_cost_usd: float
    deadline: Deadline
    parent: Budget | None = None
    iterations: int = 0
    cost_usd: float = 0.0
    """Calls under way count in both, at their worst, until they are settled."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._seconds = self.deadline.remaining

    def share(self, fraction: float) -> Budget:
        """A part of this budget. What it spends, this one spends too."""
        iterations, cost = int(self.max_iterations * fraction), self.max_cost_usd * fraction
        return Budget(iterations, cost, self.deadline, parent=self, _lock=self._lock)

    def call(
        self, model: Model, conversation: Conversation, most: Usage, on_wait: Callable[[str], None]
    ) -> tuple[Reply, float]:
        """Get one reply of at `most` that size. Returns it with its cost, failed attempts included."""
        charges: list[float] = []

        def attempt() -> Reply:
            max_tokens, reserved = self._reserve(model, most)
            reply, cost = None, reserved  # where usage never arrives, the reservation stands
            try:
                reply = model.reply(conversation, max_tokens, self.deadline)
                cost = model.cost(reply.usage) if reply.usage else reserved
                return reply
            except ModelError as error:
                written = max_tokens if error.written is None else min(error.written, max_tokens)
                cost = _worst(model, most.input_tokens, written) if error.billed else 0.0
                raise
            finally:
                charges.append(cost)
                with self._lock:
                    self._charge(0 if reply else -1, cost - reserved)

        return retrying(self.deadline, on_wait)(attempt), sum(charges)

    def running_low(self) -> str | None:
        """What little is left, once any of the three limits is near."""
        replies = self.max_iterations - self.iterations
        dollars = self.max_cost_usd - self.cost_usd
        if replies <= math.ceil(self.max_iterations * LITTLE_LEFT):
            return f"{replies} of {self.max_iterations} replies"
        if dollars < self.max_cost_usd * LITTLE_LEFT * 2:  # the last part goes to the worst-case reservation
            return f"${dollars:.2f} of ${self.max_cost_usd:.2f}"
        if self.deadline.remaining < self._seconds * LITTLE_LEFT:
            return f"{self.deadline.remaining:.0f} seconds"
        return None

    def _reserve(self, model: Model, most: Usage) -> tuple[int, float]:
        """Charge the worst case of the longest reply that is affordable."""
        worst = partial(_worst, model, most.input_tokens)
        self.deadline.check()
        with self._lock:
            if any(budget.iterations >= budget.max_iterations for budget in self._lineage()):
                raise LimitReached("iterations")
            left = max(0.0, min(budget.max_cost_usd - budget.cost_usd for budget in self._lineage()))
            output = most.output_tokens
            if (reserved := worst(output)) > left:
                output = bisect.bisect_right(range(output), left, key=worst) - 1
                if output < FEWEST_USEFUL_TOKENS:
                    raise LimitReached("cost")
                reserved = worst(output)
            self._charge(1, reserved)
            return output, reserved

    def _charge(self, iterations: int, cost_usd: float) -> None:
        for budget in self._lineage():
            budget.iterations += iterations
            budget.cost_usd += cost_usd

    def _lineage(self) -> Iterator[Budget]:
        yield self
        if self.parent:
            yield from self.parent._lineage()


def _worst(model: Model, input_tokens: int, output_tokens: int) -> float:
    return model.cost(Usage(input_tokens, output_tokens, cache_write_tokens=input_tokens))
