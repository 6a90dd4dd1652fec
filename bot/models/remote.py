"""A model behind an HTTP API."""

import json
import re
from dataclasses import replace
from weakref import WeakKeyDictionary

from bot.deadline import Deadline
from bot.models.messages import MAX_IMAGE_BYTES, Conversation, Image, Prompt, Reply, Usage
from bot.models.model import ModelError, TransientError
from bot.models.prices import Tariff
from bot.models.providers import Route
from bot.models.transport import Transport
from bot.models.wire import Wire

IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")

_ABOUT_IMAGES = re.compile(r"image|multi-?modal|\bvision", re.IGNORECASE)

Encoded = dict[int, tuple[Prompt | Reply, bytes]]
"""Turns in JSON, by their identity. Holding the turn keeps its id from being used again."""


class RemoteModel:
    """Several threads may use it at once, each with a conversation of its own."""

    def __init__(self, route: Route, wire: Wire, tariff: Tariff, window: int, max_output: int) -> None:
        self.name = route.name
        self.window = window
        self._model = route.model
        self._wire = wire
        self._tariff = tariff
        self._max_output = max_output
        self._transport = Transport(route, wire.endpoint)
        self._encoded: WeakKeyDictionary[Conversation, Encoded] = WeakKeyDictionary()

    def cost(self, usage: Usage) -> float:
        return max(self._tariff.cost(usage), usage.billed_usd)

    def reply(self, conversation: Conversation, max_tokens: int, deadline: Deadline) -> Reply:
        encoded = self._encoded.setdefault(conversation, {})
        for turn in conversation.turns:
            if id(turn) not in encoded:
                encoded[id(turn)] = turn, self._encode(turn)
        max_tokens = min(max_tokens, self._max_output)
        body = self._body(conversation, encoded, max_tokens)
        try:
            reply = self._transport.post(body, self._wire.read, deadline)
        except ModelError as error:
            # No list says which models take images, so the first refusal does.
            if _ABOUT_IMAGES.search(str(error)) and self._leave_out_images(conversation, encoded):
                message = f"{error} The images are left out."
                raise TransientError(message, billed=error.billed, retry_after=0) from None
            raise
        exhausted = reply.usage and reply.usage.output_tokens == max_tokens
        if exhausted and reply.stop == "end" and not reply.calls:
            return replace(reply, stop="cut", native=())  # llama.cpp calls such a response completed
        return reply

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

    def _body(self, conversation: Conversation, encoded: Encoded, max_tokens: int) -> bytes:
        fields = self._wire.fields(conversation, max_tokens)
        head = _members({"model": self._model, "stream": True, **fields})
        opening = _members(self._wire.opening(conversation.system))
        messages = b",".join(filter(None, [opening, *(encoded[id(turn)][1] for turn in conversation.turns)]))
        return b'{%b,"%b":[%b]}' % (head, self._wire.list_name.encode(), messages)

    def _encode(self, turn: Prompt | Reply) -> bytes:
        if isinstance(turn, Reply):
            return _members(turn.native or self._wire.reply(turn))
        return _members(self._wire.prompt(_showing(turn, tuple(filter(_acceptable, turn.images)))))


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
