"""No list says what each model and server takes, so a refusal of the first request does."""

import re
from dataclasses import replace

from bot.models.messages import Json
from bot.models.model import BadRequest, ContextOverflow, ModelError
from bot.models.wire import Wire

SHORTEST_REPLY_CAP = 4096
OPTIONAL_FIELDS = ("stream_options", "thinking", "cache_control", "prompt_cache_key", "include")

_ABOUT_EFFORT = re.compile(r"effort|output_config|reasoning(?!.encrypted)|support thinking")
_ABOUT_THE_CAP = re.compile(r"(max\w*|output|completion)[ _]?tokens|requested:? \d+")
"""What a request asks of a window, or of a rate limit, includes its reply."""


def concede(wire: Wire, fields: Json, max_tokens: int, error: ModelError) -> tuple[Wire, str] | None:
    """A wire that asks for less of what `error` objects to, and a sentence that says so."""
    if not isinstance(error, BadRequest | ContextOverflow):
        return None
    said = str(error).lower().replace("encrypted content", "include")
    if "max_tokens" in fields and re.search(r"use .?max_completion_tokens", said):
        return replace(wire, refused=wire.refused | {"max_tokens"}), "The other name is used."
    if _ABOUT_THE_CAP.search(said) and max_tokens > SHORTEST_REPLY_CAP:
        cap = max(SHORTEST_REPLY_CAP, max_tokens // 2)
        return replace(wire, family=replace(wire.family, max_output=cap)), f"Replies get {cap:,} tokens."
    if wire.effort and _ABOUT_EFFORT.search(said):
        effort = "high" if wire.effort in ("xhigh", "max") else None
        return replace(wire, effort=effort), f"`effort` is {effort or 'left out'}."
    if field := next((name for name in OPTIONAL_FIELDS if name in fields and name in said), None):
        return replace(wire, refused=wire.refused | {field}), f"`{field}` is left out."
    return None
