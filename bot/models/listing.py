"""What a server's own list of models says about the limits of one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.models.families import Family
from bot.models.messages import Json

# Each server has its own names. llama.cpp's `n_ctx_train` is not among them: it may serve far less.
_WINDOW = (
    "context_length",
    "context_window",
    "max_context_length",
    "max_model_len",
    "max_input_tokens",
    "n_ctx",
)
_OUTPUT = ("max_completion_tokens", "max_output_tokens")
_PARTS = ("meta", "top_provider")


def listed_limits(listing: Any, model: str, assumed: Family) -> Family | None:
    """`listing` is the reply to `GET /models`."""
    entries = listing["data"] if isinstance(listing, dict) else listing
    by_name = {name: entry for entry in entries for name in (*(entry.get("aliases") or ()), entry["id"])}
    entry = by_name.get(model) or by_name.get(model.rpartition(":")[0], {})  # as in OpenRouter's `NAME:nitro`
    parts = [entry, *(entry.get(name) or {} for name in _PARTS)]
    if not (window := _first(parts, _WINDOW)):
        return None
    max_output = min(_first(parts, _OUTPUT) or assumed.max_output, window // 4)
    return replace(assumed, window=window, max_output=max_output)


def _first(parts: Sequence[Json], names: Sequence[str]) -> int | None:
    values = (part.get(name) for part in parts for name in names)
    return next((value for value in values if type(value) is int and value > 0), None)
