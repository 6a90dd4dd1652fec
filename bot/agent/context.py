"""What a model has before it: only ever appended to, and started afresh when it outgrows the window."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.agent.answers import stands_by, weigh
from bot.agent.budget import Budget
from bot.agent.digest import digest
from bot.agent.prompts import prompt, sections
from bot.models.messages import Conversation, Prompt, Reply, ToolSpec, Usage
from bot.models.model import BadRequest, ContextOverflow, Model, NoAnswer
from bot.trajectory.codec import map_text
from bot.trajectory.events import Emit, Event, Noticed, Prompted, Replied

LONGEST_DIGEST = 100_000
HANDOFF_DIGEST = 6_000
BYTES_A_TOKEN = 3
"""A cautious guess, good for knowing when the window fills. Money is reserved at one token a byte."""
FRAMING_BYTES = 60
PREAMBLE_BYTES = 800
"""Providers add text of their own to explain the tools."""
IMAGE_BYTES = 5_000
MOST_EMPTY_REPLIES = 3
OPENING_RETRIES = 2
"""One more than a later request gets, as that has a fresh start to fall back on."""


@dataclass(frozen=True)
class Crew:
    """What all the contexts of a run share."""

    model_for: Callable[[str], Model]
    """By the context's name."""
    budget: Budget
    emit: Emit
    redact: Callable[[str], str]


class Context:
    def __init__(
        self,
        crew: Crew,
        name: str,
        system: str,
        tools: Sequence[ToolSpec] = (),
        recap: Callable[[], str] = str,
    ) -> None:
        """`recap` is called at each fresh start, and gives the facts that must survive it exactly."""
        self.name = name
        self.crew = crew
        self._model = crew.model_for(name)
        self._overflowed_at = sys.maxsize
        self._recap = recap
        self._summary = ""
        self._begin(system, tuple(tools))

    def ask(self, turn: Prompt) -> Reply:
        """Raises `NoAnswer` rather than take silence for the end of the work."""
        doubted: list[Reply] = []
        for _ in range(MOST_EMPTY_REPLIES):
            reply = self._exchange(turn)
            weight = weigh(reply, self._conversation)
            if weight == "answer" or (weight == "doubtful" and stands_by(reply, doubted)):
                return reply
            doubted.append(reply)
            turn = Prompt(prompt("no_answer"))
        raise NoAnswer(f"The model gave no answer, {MOST_EMPTY_REPLIES} times in a row.")

    def record(self, event: Event) -> None:
        self._events.append(event)
        self.crew.emit(event)

    def handoff(self, limit: int = HANDOFF_DIGEST) -> str:
        """What another context needs to carry on from here."""
        return sections(self._summary, self._digest(self._events, limit))

    def _digest(self, events: Sequence[Event], limit: int) -> str:
        """It reaches the record, and a secret that it had cut in two would no longer be recognised."""
        return digest([map_text(event, self.crew.redact) for event in events], limit)

    @property
    def _window(self) -> int:
        return min(self._model.window, self._overflowed_at)

    @property
    def _longest_reply(self) -> int:
        return min(self._model.longest_reply, self._window // 4)

    def _begin(self, system: str, tools: tuple[ToolSpec, ...]) -> None:
        self._conversation = Conversation(system, tools)
        self._events: list[Event] = []
        self._counted_tokens = 0
        self._uncounted_bytes = PREAMBLE_BYTES + len(json.dumps([system, *map(vars, tools)]))

    def _exchange(self, turn: Prompt) -> Reply:
        if not self._conversation.turns:
            self._opening = turn
            return self._send(turn)
        if turn.text:
            self.record(Prompted(self.name, "user", turn.text))
        expected = self._counted_tokens + (self._uncounted_bytes + _size(turn)) // BYTES_A_TOKEN
        if expected + self._longest_reply <= self._window:
            try:
                return self._send(turn)
            except ContextOverflow:
                self._overflowed_at = expected
            except BadRequest as refusal:
                return self._recover(refusal, turn, expected)
        return self._start_afresh("The context is full", expected)

    def _recover(self, refusal: BadRequest, turn: Prompt, tokens: int) -> Reply:
        """Shorter requests were taken, so the cause is size or history, and a fresh start cures both."""
        first_step = len(self._conversation.turns) == 3
        small_step = _size(turn) // BYTES_A_TOKEN < tokens // 2
        did_not_help = self._summary and first_step and small_step
        if not did_not_help:
            with suppress(BadRequest):
                return self._start_afresh("The request was refused again", tokens)
        raise refusal

    def _send(self, turn: Prompt) -> Reply:
        """A provider may blame the request for what the model wrote, and another try tells the two apart."""
        emit, turns = self.crew.emit, self._conversation.turns
        retries = 1 if turns else OPENING_RETRIES
        if not turns:
            emit(Prompted(self.name, "system", self._conversation.system))
            emit(Prompted(self.name, "user", turn.text))
        turns.append(turn)
        self._uncounted_bytes += _size(turn)
        for _ in range(retries):
            try:
                return self._receive()
            except BadRequest as refusal:
                self._notice(f"{refusal} Trying again.")
        return self._receive()

    def _receive(self) -> Reply:
        most = Usage(self._counted_tokens + self._uncounted_bytes, self._longest_reply)
        reply, cost = self.crew.budget.call(self._model, self._conversation, most, self._notice)
        self._conversation.turns.append(reply)
        usage = reply.usage or Usage(0, 0)
        if usage.input_tokens:
            self._counted_tokens, self._uncounted_bytes = usage.input_tokens + usage.output_tokens, 0
        else:
            self._uncounted_bytes += _bytes(reply.text, reply.reasoning, *(c.arguments for c in reply.calls))
        tokens = usage.input_tokens, usage.cache_read_tokens, usage.output_tokens
        said = reply.text, reply.reasoning, reply.calls
        self.record(Replied(self.name, self._model.name, *said, *tokens, cost))
        return reply

    def _start_afresh(self, cause: str, tokens: int) -> Reply:
        self._notice(f"{cause}: starting afresh from a summary.")
        room = min(LONGEST_DIGEST, self._window, max(tokens, HANDOFF_DIGEST))
        self._summary = self._summarise(room) or self.handoff(room // 4)
        latest = self._digest(self._events[-2:], room // 2)
        self._begin(self._conversation.system, self._conversation.tools)
        resumed = prompt("resume", summary=self._summary, latest=latest)
        return self._send(replace(self._opening, text=sections(self._opening.text, resumed, self._recap())))

    def _summarise(self, room: int) -> str | None:
        """The summary comes from a digest, so it can be had even when the conversation no longer fits."""
        scribe = Context(self.crew, f"{self.name}/summary", prompt("summarise"))
        steps = f"<steps>\n{self.handoff(room)}\n</steps>"
        with suppress(NoAnswer, ContextOverflow, BadRequest):
            reply = scribe.ask(Prompt(sections(self._opening.text, steps)))
            return None if reply.stop == "refusal" else reply.text
        return None

    def _notice(self, text: str) -> None:
        self.crew.emit(Noticed(text))


def _size(turn: Prompt) -> int:
    return _bytes(turn.text, *(result.text for result in turn.results)) + IMAGE_BYTES * len(turn.images)


def _bytes(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) + FRAMING_BYTES for text in texts)
