"""What happens in a run. The journal, the terminal and the status comment all follow these events."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

MAIN = "main"
"""The context that does the job. Sub-agents, the second look and the like each have one of their own."""


@dataclass(frozen=True)
class Started:
    """The first event: enough to run the same job again."""

    job: str
    task: str
    model: str
    commit: str


@dataclass(frozen=True)
class Phase:
    """The run moved on."""

    name: Literal["setup", "agent", "gate", "second_look", "delivery"]


@dataclass(frozen=True)
class Prompted:
    """The harness spoke to the model. A `system` prompt opens a fresh context."""

    context: str
    role: Literal["system", "user"]
    text: str


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""

    def parsed_arguments(self) -> dict[str, Any] | None:
        """None unless the model wrote a JSON object."""
        try:
            arguments = json.loads(self.arguments)
            json.dumps(arguments, allow_nan=False)
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class Replied:
    """One iteration."""

    context: str
    model: str
    text: str
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    input_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0


@dataclass(frozen=True)
class Observed:
    """A tool call's result, as the model saw it."""

    context: str
    call_id: str
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Planned:
    """The model's to-do list changed. It is a Markdown checklist."""

    todo: str


@dataclass(frozen=True)
class Judged:
    """The gate gave a verdict on a tree."""

    verdict: str
    tree: str
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class Noticed:
    """Something that a person watching would want to know, such as a retry."""

    text: str


Event = Started | Phase | Prompted | Replied | Observed | Planned | Judged | Noticed
Emit = Callable[[Event], None]
