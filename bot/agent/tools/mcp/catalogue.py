"""What MCP servers offer, and how a few words find the right part of it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agent.lines import clip
from bot.models.messages import Json

DETAILED_CHARS = 3_000
NAMES_CHARS = 2_000
MAX_MATCHES = 5


@dataclass(frozen=True)
class Entry:
    server: str
    name: str
    """A tool's name, or a resource's address."""
    description: str
    parameters: Json | None = None
    """None for a resource."""

    @property
    def title(self) -> str:
        is_tool = self.parameters is not None
        return f"{self.server}.{self.name}" if is_tool else f"resource {self.name} of {self.server}"

    @property
    def details(self) -> str:
        heading = f"{self.title}: {clip(' '.join(self.description.split()), width=1_000)}"
        if self.parameters is None:
            return heading
        schema = {key: value for key, value in self.parameters.items() if key not in ("$schema", "title")}
        return f"{heading}\n  arguments: {json.dumps(schema, ensure_ascii=False, separators=(',', ':'))}"


def search(entries: Sequence[Entry], query: str) -> str:
    """A small catalogue whole. Of a large one, the best matches, and the names of others."""
    if sum(len(entry.details) for entry in entries) <= DETAILED_CHARS:
        return "\n".join(entry.details for entry in entries)
    words = re.findall(r"[^\W_]+", query.lower())

    def score(entry: Entry) -> int:
        title, description = entry.title.lower(), entry.description.lower()
        exact = query.lower() in (title, entry.name.lower())
        return 100 * exact + sum(3 * (word in title) + (word in description) for word in words)

    ranked = sorted(entries, key=score, reverse=True)
    best = list(filter(score, ranked[:MAX_MATCHES]))
    others = ", ".join(entry.title for entry in ranked[len(best) :])
    rest = f"{len(ranked) - len(best)} others, to look up by name: {clip(others, width=NAMES_CHARS)}"
    return "\n".join([*(entry.details for entry in best), *([rest] if others else [])])
