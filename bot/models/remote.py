"""A model behind an HTTP API."""

import json
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.models.concessions import concede
from bot.models.listing import listed_limits
from bot.models.messages import MAX_IMAGE_BYTES, Conversation, Image, Json, Prompt, Reply, Usage
from bot.models.model import ModelError, TransientError
from bot.models.prices import Tariff
from bot.models.transport import MALFORMED, Transport
from bot.models.wire import Wire

IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
LONGEST_REPLY = 32_000
LONGEST_REPLY_AT_EFFORT = {"xhigh": 64_000, "max": 64_000}
LISTING_TIMEOUT_S = 10

_ABOUT_IMAGES = re.compile(r"image|multi-?modal|\bvision", re.IGNORECASE)

Encoded = dict[int, tuple[Prompt | Reply, bytes]]
"""Turns in JSON, by their identity. Holding the turn keeps its id from being used again."""


class RemoteModel:
    """Several threads may use it at once, each with a conversation of its own."""

    def __init__(self, wire: Wire, tariff: Tariff, warn: Callable[[str], None]) -> None:
        self.name = wire.route.name
        self._wire, self._tariff, self._warn = wire, tariff, warn
        self._transport = Transport(wire)
        self._has_replied = False
        self._looking_up = threading.Lock()
        self._encoded: WeakKeyDictionary[Conversation, Encoded] = WeakKeyDictionary()

    @property
    def window(self) -> int:
        return self._wire.family.window or self._wire.route.assumed_window

    @property
    def longest_reply(self) -> int:
        wanted = LONGEST_REPLY_AT_EFFORT.get(self._wire.effort or "", LONGEST_REPLY)
        return min(wanted, self._wire.family.max_output)

    def cost(self, usage: Usage) -> float:
        return max(self._tariff.cost(usage), usage.billed_usd)

    def reply(self, conversation: Conversation, max_tokens: int, deadline: Deadline) -> Reply:
        with self._looking_up:
            if not self._wire.family.window:
                self._look_up_limits(deadline)
        wire, encoded = self._wire, self._encoded.setdefault(conversation, {})
        for turn in conversation.turns:
            if id(turn) not in encoded:
                encoded[id(turn)] = turn, self._encode(turn)
        max_tokens = min(max_tokens, wire.family.max_output)
        fields = wire.fields(conversation, max_tokens)
        fields = {name: value for name, value in fields.items() if name not in wire.refused}
        try:
            reply = self._transport.post(self._body(conversation, encoded, fields), deadline)
        except ModelError as error:
            if _ABOUT_IMAGES.search(str(error)) and self._leave_out_images(conversation, encoded):
                raise _mended(error, "The images are left out.") from None
            if not self._has_replied and (concession := concede(wire, fields, max_tokens, error)):
                self._wire, how = concession
                raise _mended(error, how) from None
            raise
        self._has_replied = True
        exhausted = reply.usage and reply.usage.output_tokens == max_tokens
        if exhausted and reply.stop == "end" and not reply.calls:
            return replace(reply, stop="cut", native=())  # llama.cpp calls such a response completed
        return reply

    def _look_up_limits(self, deadline: Deadline) -> None:
        wire, listed = self._wire, None
        with suppress(ModelError, LimitReached, *MALFORMED):
            listing = self._transport.get("models", deadline.within(LISTING_TIMEOUT_S))
            listed = listed_limits(listing, wire.route.model, wire.family)
        self._wire = replace(wire, family=listed or replace(wire.family, window=self.window))
        if not listed:
            self._warn(
                f"The window of {self.name} is taken to be {self.window:,} tokens. Set `context_window`."
            )

    def _leave_out_images(self, conversation: Conversation, encoded: Encoded) -> bool:
        """Whether there were any. Prompts that the model has answered stay as they were signed."""
        changed = False
        for turn in reversed(conversation.turns):
            if isinstance(turn, Reply):
                break
            plain = turn, self._encode(_showing(turn, ()))
            changed |= encoded[id(turn)] != plain
            encoded[id(turn)] = plain
        return changed

    def _body(self, conversation: Conversation, encoded: Encoded, fields: Json) -> bytes:
        head = _members({"model": self._wire.route.model, "stream": True, **fields})
        opening = _members(self._wire.opening(conversation.system))
        messages = b",".join(filter(None, [opening, *(encoded[id(turn)][1] for turn in conversation.turns)]))
        return b'{%b,"%b":[%b]}' % (head, self._wire.list_name.encode(), messages)

    def _encode(self, turn: Prompt | Reply) -> bytes:
        if isinstance(turn, Reply):
            return _members(turn.native or self._wire.reply(turn))
        return _members(self._wire.prompt(_showing(turn, tuple(filter(_acceptable, turn.images)))))


def _mended(error: ModelError, how: str) -> TransientError:
    return TransientError(f"{error} {how}", billed=error.billed, written=error.written, retry_after=0)


def _acceptable(image: Image) -> bool:
    return image.media_type in IMAGE_TYPES and 0 < len(image.data) <= MAX_IMAGE_BYTES


def _showing(prompt: Prompt, images: tuple[Image, ...]) -> Prompt:
    if not (missing := len(prompt.images) - len(images)):
        return prompt
    note = f"[Images left out because this model cannot take them: {missing}]"
    return replace(prompt, text=f"{prompt.text}\n\n{note}", images=images)


def _members(collection: object) -> bytes:
    """JSON without its outer brackets. A lone surrogate, which providers reject, becomes `?`."""
    return json.dumps(collection, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")[1:-1]
