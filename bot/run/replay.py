"""A stand-in for the models that gives a trajectory's recorded turns again."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bot.deadline import Deadline
from bot.errors import InputError, LimitReached
from bot.models.messages import Conversation, Reply, Usage
from bot.models.model import Model
from bot.run.jobs import JOBS
from bot.run.request import JobName
from bot.trajectory.events import Event, Prompted, Replied, Started


@dataclass
class Recording:
    turns: deque[Replied] = field(default_factory=deque)
    name: str = "replay"
    window: int = sys.maxsize
    longest_reply: int = 32_000

    def cost(self, usage: Usage) -> float:
        return 0.0

    def reply(self, conversation: Conversation, max_tokens: int, deadline: Deadline) -> Reply:
        if not self.turns:
            raise LimitReached("iterations")
        turn = self.turns.popleft()
        return Reply(turn.text, turn.calls, turn.reasoning)


def origin(events: Sequence[Event]) -> tuple[JobName, str, str | None]:
    """The job, the task and the commit of a recorded run. Another agent's trajectory has only a task."""
    for event in events:
        if isinstance(event, Started) and (job := next((name for name in JOBS if name == event.job), None)):
            return job, event.task, event.commit
        if isinstance(event, Prompted) and event.role == "user":
            return "fix", event.text, None
    raise InputError("The trajectory does not say what its task was.")


def recordings(events: Sequence[Event]) -> Callable[[str], Model]:
    by_context: defaultdict[str, Recording] = defaultdict(Recording)
    for event in events:
        if isinstance(event, Replied):
            by_context[event.context].turns.append(event)
    return by_context.__getitem__
