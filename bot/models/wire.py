"""What a wire format must provide, and what the three have in common."""

import base64
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from bot.models.families import Family
from bot.models.messages import Conversation, Image, Json, Prompt, Reply, Stop, Usage
from bot.models.providers import Route
from bot.models.thoughts import split_thoughts
from bot.trajectory.events import Call

DONE: Json = {"type": "[DONE]"}
"""The event that closes a Chat Completions stream, which is not JSON on the wire."""
NOTHING = "(empty)"
"""Stands for an empty text, which providers reject."""
MAX_TOKEN_COUNT = 1_000_000_000


class StreamFailed(Exception):
    """The provider reported an error after it had answered 200."""

    def __init__(self, error: object) -> None:
        super().__init__()
        self.error = error


@dataclass(frozen=True)
class Wire(ABC):
    """Translates, and does no I/O. A request is its `fields`, plus a list of messages named `list_name`."""

    endpoint: ClassVar[str]
    list_name: ClassVar[str]

    route: Route
    family: Family
    effort: str | None
    refused: frozenset[str] = frozenset()
    """Fields that the server does not take."""

    @abstractmethod
    def fields(self, conversation: Conversation, max_tokens: int) -> Json: ...

    @abstractmethod
    def opening(self, system: str) -> Sequence[Json]:
        """The messages before the first turn."""

    @abstractmethod
    def prompt(self, prompt: Prompt) -> Sequence[Json]: ...

    @abstractmethod
    def reply(self, reply: Reply) -> Sequence[Json]:
        """The messages for a reply that has no native form."""

    @abstractmethod
    def read(self, events: Iterator[Json]) -> Reply:
        """Raises `EOFError` if the events end before the reply does."""

    @abstractmethod
    def output_in(self, event: Json) -> Iterable[object]:
        """The parts of an event that the model wrote."""

    @abstractmethod
    def as_events(self, whole: Json) -> Sequence[Json]:
        """A reply that was not streamed, as if it had been."""


def finished(
    text: str, calls: Iterable[Call], reasoning: str, stop: Stop, usage: Usage | None, native: Iterable[Json]
) -> Reply:
    """Half a call, or thinking that leads to nothing, is rejected when sent back: only the text is kept."""
    thoughts, text = split_thoughts(well_formed(text))
    reasoning, calls = well_formed(reasoning) or thoughts, tuple(calls)
    if stop != "end" or not (calls or text.strip()):
        return Reply(text, (), reasoning, stop, usage)
    return Reply(text, calls, reasoning, stop, usage, tuple(native))


def new_call(earlier: Sequence[Call], call_id: str | None, name: str | None, arguments: str) -> Call:
    """Some servers give a call no id, or give every call the same one."""
    if not call_id or any(call.id == call_id for call in earlier):
        call_id = uuid.uuid4().hex[:9]  # Mistral takes nine letters or digits, and nothing else
    return Call(well_formed(call_id), well_formed(name or ""), well_formed(arguments).strip() or "{}")


def sendable(call: Call) -> Call:
    """A malformed call goes to the agent as it is, but in the history it would fail every later request."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "_"
    return Call(call.id, name, "{}" if call.parsed_arguments() is None else call.arguments)


def counted(read: Any, written: Any, cache_read: Any, cache_write: Any, billed: Any = None) -> Usage | None:
    """None unless the counts can be true, so that the caller charges the worst case."""
    counts = (read, written, cache_read or 0, cache_write or 0)
    if not all(type(count) is int and 0 <= count < MAX_TOKEN_COUNT for count in counts):
        return None
    if (cached := counts[2] + counts[3]) > read:  # then the server has counted them apart from the input
        read += cached
    if not read:
        return None
    plausible = isinstance(billed, int | float) and 0 < billed < MAX_TOKEN_COUNT
    return Usage(read, *counts[1:], billed_usd=billed if plausible else 0.0)


def well_formed(text: str) -> str:
    """Joins the halves of a character that two events split, and replaces a half that stands alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def filled(text: str) -> str:
    return text if text.strip() else NOTHING


def in_base64(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{in_base64(image)}"
