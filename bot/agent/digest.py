"""A short account of what a context did, made without a model."""

from collections.abc import Sequence

from bot.text import ends
from bot.trajectory.events import Event, Observed, Prompted, Replied

RECENT_EVENTS = 4


def digest(events: Sequence[Event], limit: int) -> str:
    """At most about `limit` characters. The latest events get the most room, and the oldest go first."""
    each = max(160, limit // (2 * len(events) + 1))
    kept: list[str] = []
    room = limit
    for age, event in enumerate(reversed(events)):
        text = _describe(event, max(each, limit // 10) if age < RECENT_EVENTS else each)
        room -= len(text) + 1
        if room < 0:
            kept.append("[earlier steps left out]")
            break
        kept.append(text)
    return "\n".join(filter(None, reversed(kept)))


def _describe(event: Event, limit: int) -> str:
    match event:
        case Replied():
            said = event.text or event.reasoning
            calls = [f"call: {call.name} {ends(call.arguments, limit)}" for call in event.calls]
            return "\n".join([f"agent: {ends(said, limit)}", *calls] if said else calls)
        case Observed():
            return f"{'error' if event.is_error else 'result'}: {ends(event.text, limit)}"
        case Prompted():
            return f"harness: {ends(event.text, limit)}"
    return ""
