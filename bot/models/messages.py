"""A conversation with a model, in no provider's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bot.trajectory.events import Call

Json = Mapping[str, Any]
Stop = Literal["end", "cut", "refusal"]
FinishReason = Literal["known", "unknown", "missing"]

MAX_IMAGE_BYTES = 3_750_000
"""5 MB in base64, which every provider takes."""


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Prompt:
    """The harness's turn: a result for each call of the last reply, then anything else it has to say."""

    text: str = ""
    results: tuple[ToolResult, ...] = ()
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    """Tokens read from and written to the cache included."""
    output_tokens: int
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    billed_usd: float = 0.0
    """What the provider says that it charged, where it says so."""


@dataclass(frozen=True)
class Reply:
    """The model's turn."""

    text: str = ""
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    stop: Stop = "end"
    """`cut` is a reply that did not reach its end. Like a `refusal`, it holds no calls."""
    usage: Usage | None = None
    native: tuple[Json, ...] = ()
    """The turn in its provider's own form, signatures and all, to be sent back untouched."""
    finish_reason: FinishReason = "known"
    """Unless it is known, a `stop` of `end` is only assumed."""


@dataclass(frozen=True, eq=False)
class Conversation:
    """Append-only: providers sign their thinking against the whole prefix, and cache by it."""

    system: str
    tools: tuple[ToolSpec, ...]
    turns: list[Prompt | Reply] = field(default_factory=list)
