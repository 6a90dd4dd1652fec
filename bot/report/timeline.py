"""A run's events in the shape that a reader follows: each reply with the results of its calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.report.text import line
from bot.trajectory.events import Call, Event, Judged, Noticed, Observed, Planned, Prompted, Replied


@dataclass(frozen=True)
class Step:
    number: int
    reply: Replied
    results: dict[str, Observed] = field(default_factory=dict)
    """By the id of the call. A call that the run ended in has none."""

    @property
    def said(self) -> str:
        """The reply's first paragraph."""
        return self.reply.text.strip().partition("\n\n")[0]

    def failed(self, call: Call) -> bool:
        return call.id in self.results and self.results[call.id].is_error

    def error_mark(self, call: Call) -> str:
        return " (error)" if self.failed(call) else ""


Entry = Step | Prompted | Observed | Planned | Judged | Noticed


def timeline(events: Sequence[Event]) -> list[Entry]:
    entries: list[Entry] = []
    asked: dict[tuple[str, str], Step] = {}
    number = 0
    for event in events:
        if isinstance(event, Replied):
            number += 1
            entries.append(step := Step(number, event))
            asked |= {(event.context, call.id): step for call in event.calls}
        elif isinstance(event, Observed) and (event.context, event.call_id) in asked:
            asked.pop((event.context, event.call_id)).results[event.call_id] = event
        elif isinstance(event, Entry):
            entries.append(event)
    return entries


def arguments(call: Call) -> list[tuple[str, str]]:
    parsed = call.parsed_arguments()
    if parsed is None:
        return [("malformed arguments", call.arguments)]
    return [(name, str(value)) for name, value in parsed.items()]


def gist(call: Call, length: int = 120) -> str:
    """The argument that tells this call from others."""
    values = dict(arguments(call))
    return line(values.get("command") or values.get("path") or next(iter(values.values()), ""), length)
