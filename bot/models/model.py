"""What the agent needs from a model, and how a call can fail."""

from typing import Protocol

from bot.deadline import Deadline
from bot.errors import ServiceError
from bot.models.messages import Conversation, Reply, Usage


class ModelError(ServiceError):
    """A call failed, and trying again will not help.

    If `billed`, the provider may have charged for the input and for `written` tokens of output, or for a
    whole reply where that is None.
    """

    def __init__(self, message: str, *, billed: bool = False, written: int | None = None) -> None:
        super().__init__(message)
        self.billed, self.written = billed, written


class TransientError(ModelError):
    """A call failed, and may succeed later."""

    def __init__(
        self,
        message: str,
        *,
        billed: bool = False,
        written: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, billed=billed, written=written)
        self.retry_after = retry_after


class Unreadable(TransientError):
    """The reply is in a form that we do not know. Unless it was damaged on its way, so is the next."""


class ContextOverflow(ModelError):
    """The conversation no longer fits the model's window."""


class BadRequest(ModelError):
    """The provider objects to the request, in words that we do not know."""


class Declined(ModelError):
    """The provider's policy forbids the request. Only a person may decide to send it again."""


class NoAnswer(ModelError):
    """The model keeps replying with neither an answer nor a call."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int:
        """How many tokens a conversation and its next reply may hold."""

    @property
    def longest_reply(self) -> int:
        """How many tokens a reply should have room for."""

    def cost(self, usage: Usage) -> float:
        """The price of one call, in USD."""

    def reply(self, conversation: Conversation, max_tokens: int, deadline: Deadline) -> Reply:
        """Make one attempt. Raises `ModelError`, or `LimitReached` when the deadline passes."""
