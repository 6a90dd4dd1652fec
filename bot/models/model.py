"""What the agent needs from a model, and how a call can fail."""

from typing import Protocol

from bot.deadline import Deadline
from bot.errors import ServiceError
from bot.models.messages import Conversation, Reply, Usage


class ModelError(ServiceError):
    """A call failed, and trying again will not help. If `billed`, the provider may have charged for it."""

    def __init__(self, message: str, *, billed: bool = False) -> None:
        super().__init__(message)
        self.billed = billed


class TransientError(ModelError):
    """A call failed, and may succeed later."""

    def __init__(self, message: str, *, billed: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message, billed=billed)
        self.retry_after = retry_after


class ContextOverflow(ModelError):
    """The conversation no longer fits the model's window."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int:
        """How many tokens a conversation and its next reply may hold."""

    def cost(self, usage: Usage) -> float:
        """The price of one call, in USD."""

    def reply(self, conversation: Conversation, max_tokens: int, deadline: Deadline) -> Reply:
        """Make one attempt. Raises `ModelError`, or `LimitReached` when the deadline passes."""
