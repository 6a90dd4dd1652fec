"""The loop: call the model, run its tool calls, append the results."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from bot.agent.context import Context
from bot.agent.prompts import prompt, sections
from bot.agent.toolbox import Toolbox
from bot.models.messages import Prompt, Reply
from bot.models.model import Declined, NoAnswer

WARN_AFTER_REPEATS = 3
STOP_AFTER_REPEATS = 7
CUT = "Your reply was cut off, so nothing in it was run. Go on in smaller steps."
DECLINED = "The model declined to go on."
INCIDENTAL = re.compile(r"\d+\.\d+|\d+ ?ms\b|\S+\.log\b")
"""Durations and log names, which differ between runs that are otherwise the same."""


@dataclass(frozen=True)
class Stop:
    reason: Literal["done", "handed_over", "stuck"]
    text: str


def converse(
    context: Context,
    toolbox: Toolbox,
    opening: Prompt,
    on_done: Callable[[str], str | None] = lambda _: None,
    before_step: Callable[[], None] = lambda: None,
) -> Stop:
    """Run until the model stops and `on_done` has nothing to send back. Raises `LimitReached`."""
    turn, repeats, warned = opening, _Repeats(), False
    while True:
        before_step()
        if isinstance(reply := _ask(context, turn), Stop):
            return reply
        if reply.stop == "cut":
            turn = Prompt(CUT)
        elif reply.calls:
            results, handed_over = toolbox.run(reply.calls, context)
            if handed_over is not None:
                return Stop("handed_over", handed_over)
            turn = Prompt(results=results)
        elif objection := on_done(reply.text):
            turn = Prompt(objection)
        else:
            return Stop("done", reply.text)

        count = repeats.count(reply, turn)
        if count == STOP_AFTER_REPEATS:
            return Stop("stuck", f"The model was stopped: its last {count} steps repeated earlier ones.")
        if count == WARN_AFTER_REPEATS:
            turn = replace(turn, text=sections(turn.text, prompt("repeating")))
        if not warned and (left := context.crew.budget.running_low()):
            turn, warned = replace(turn, text=sections(turn.text, prompt("running_low", left=left))), True


def _ask(context: Context, turn: Prompt) -> Reply | Stop:
    try:
        reply = context.ask(turn)
    except NoAnswer as error:
        return Stop("stuck", str(error))
    except Declined as error:
        return Stop("handed_over", sections(DECLINED, str(error)))
    return Stop("handed_over", sections(DECLINED, reply.text)) if reply.stop == "refusal" else reply


class _Repeats:
    """Counts the steps in a row that did what an earlier one did, with the same result."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._count = 0

    def count(self, reply: Reply, answer: Prompt) -> int:
        calls = tuple((call.name, call.arguments) for call in reply.calls)
        results = INCIDENTAL.sub("", sections(answer.text, *(result.text for result in answer.results)))
        step = hash((calls, results))
        self._count = self._count + 1 if step in self._seen else 0
        self._seen.add(step)
        return self._count
