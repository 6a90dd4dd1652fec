"""`trajectory.md`: the whole run, in Markdown that GitHub can show."""

from collections.abc import Iterator, Sequence

from bot.report import facts
from bot.report.markup import code, fenced, folded, inert, literal, quoted
from bot.report.text import money
from bot.report.timeline import Entry, Step, arguments, timeline
from bot.run.outcome import Outcome
from bot.trajectory.events import MAIN, Event, Judged, Noticed, Observed, Planned, Prompted, Started


def transcript(outcome: Outcome, events: Sequence[Event]) -> Iterator[str]:
    """Block by block, so that a long run is never in memory twice."""
    yield f"# {facts.headline(outcome)}"
    yield literal(" · ".join(facts.totals(outcome)))
    yield quoted(inert(outcome.message))
    for event in events:
        if isinstance(event, Started):
            yield from (f"## The task: {literal(event.job)} at {code(event.commit)}", fenced(event.task))
    for entry in timeline(events):
        yield from _entry(entry)


def _entry(entry: Entry) -> Iterator[str]:
    match entry:
        case Step():
            yield from _step(entry)
        case Prompted(context, "system", text):
            yield from (f"## A fresh context{_within(context)}", folded("System prompt", fenced(text)))
        case Prompted(context, _, text) | Observed(context, _, text):
            yield from (f"### To the model{_within(context)}", fenced(text))
        case Planned(todo):
            yield from ("### To do", quoted(inert(todo)))
        case Judged(verdict, tree, reasons):
            yield f"## Gate: {literal(verdict)} on tree {code(tree[:12])}"
            yield "\n".join(f"- {literal(reason, 2000)}" for reason in reasons)
        case Noticed(text):
            yield f"**Note.** {literal(text, 2000)}"


def _step(step: Step) -> Iterator[str]:
    reply = step.reply
    yield f"### Step {step.number}{_within(reply.context)}"
    tokens = f"{reply.input_tokens:,} tokens in ({reply.cached_tokens:,} cached), {reply.output_tokens:,} out"
    yield f"{code(reply.model)} · {tokens} · {money(reply.cost_usd)}"
    if reply.reasoning:
        yield folded("Reasoning", fenced(reply.reasoning))
    if reply.text:
        yield quoted(inert(reply.text))
    for call in reply.calls:
        yield f"**Call** {code(call.name)}"
        for name, value in arguments(call):
            yield f"{code(name)}:\n{fenced(value)}"
        if result := step.results.get(call.id):
            yield folded("Error" if result.is_error else "Result", fenced(result.text))


def _within(context: str) -> str:
    return "" if context == MAIN else f" in {code(context)}"
