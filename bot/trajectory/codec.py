"""Events as plain JSON data, for the journal and for ATIF's `extra` fields."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast, get_args

from pydantic import TypeAdapter

from bot.trajectory.events import Event

T = TypeVar("T")
_KINDS: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}


def encode(event: Event) -> dict[str, Any]:
    return {"event": type(event).__name__.lower(), **dataclasses.asdict(event)}


def decode(data: Mapping[str, Any]) -> Event:
    """Raises `ValueError` or `KeyError` for data that is no event."""
    return _adapter(data["event"]).validate_python(data)


def map_text(value: T, change: Callable[[str], str]) -> T:
    """A copy of a frozen dataclass, or of JSON data, with every text in it changed, however deep."""
    changed: object = value
    if isinstance(value, str):
        changed = change(value)
    elif isinstance(value, tuple | list):
        changed = type(value)(map_text(item, change) for item in value)
    elif isinstance(value, Mapping):
        changed = {key: map_text(item, change) for key, item in value.items()}
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        changed = dataclasses.replace(value, **map_text(vars(value), change))
    return cast(T, changed)


@functools.cache
def _adapter(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(_KINDS[name])
