"""The pull request's body: a first screen of measurements, then the trajectory, folded."""

from collections.abc import Sequence

from bot.report import evidence, facts
from bot.report.fitting import GITHUB_LIMIT, Block, fit, fixed
from bot.report.markup import code, folded, literal, phrase, quoted
from bot.report.text import count, first
from bot.report.timeline import Step, gist, timeline
from bot.run.outcome import Outcome
from bot.trajectory.events import MAIN, Event, Judged, Noticed

MAX_SUMMARY = 500
MAX_DIGEST_ENTRIES = 200
MAX_CALLS = 5


def pull_request_body(
    outcome: Outcome,
    events: Sequence[Event],
    *,
    closes: int | None = None,
    record_url: str | None = None,
    limit: int = GITHUB_LIMIT,
) -> str:
    """At most `limit` bytes. The verdict is the last thing to go."""
    return fit([*_opening(outcome, closes), *_measured(outcome, events, record_url)], limit)


def summary_text(outcome: Outcome, *, closes: int | None = None) -> str:
    """The body's first part, which a revision leaves as it is."""
    return fit(_opening(outcome, closes), GITHUB_LIMIT)


def evidence_text(
    outcome: Outcome, events: Sequence[Event], *, record_url: str | None = None, limit: int = GITHUB_LIMIT
) -> str:
    """The rest of the body, which a revision refreshes."""
    return fit(_measured(outcome, events, record_url), limit)


def _opening(outcome: Outcome, closes: int | None) -> list[Block]:
    return [fixed(1, f"Closes #{closes}." if closes else ""), fixed(6, _summary(outcome))]


def _measured(outcome: Outcome, events: Sequence[Event], record_url: str | None) -> list[Block]:
    blocks = []
    if judgement := outcome.judgement:
        blocks += evidence.verdict(judgement, facts.limit_hit(outcome))
        blocks += [*evidence.proof(judgement), evidence.checks(judgement)]
    last = [evidence.totals(outcome)]
    if command := facts.reproduction(outcome):
        last.append(f"To reproduce the verdict on this branch: {code(command, 1000)}")
    blocks += [evidence.caveats(outcome), fixed(3, "\n".join(last)), _digest(events)]
    if record_url:
        blocks.append(fixed(1, f"[The whole record of this run]({record_url})"))
    return blocks


def _summary(outcome: Outcome) -> str:
    """One quoted line, which can look like no part of the evidence. The title is shown above the body."""
    text = phrase(outcome.message.strip().partition("\n")[2].strip() or outcome.title, MAX_SUMMARY)
    return quoted(f"**The model's summary:** {text}") if text and facts.message(outcome) else ""


def _digest(events: Sequence[Event]) -> Block:
    entries = [entry for entry in timeline(events) if isinstance(entry, Step | Judged | Noticed)]
    steps = sum(isinstance(entry, Step) for entry in entries)

    def render(amount: int) -> str:
        start, end = entries[: amount // 2], entries[len(entries) - (amount + 1) // 2 :]
        gap = [f"… {len(entries) - amount:,} more in the record …"] if amount < len(entries) else []
        rows = "\n".join(f"- {row}" for row in [*map(_entry, start), *gap, *map(_entry, end)])
        return folded(f"Trajectory: {count(steps, 'step')}", rows) if rows else ""

    return Block(7, render, min(len(entries), MAX_DIGEST_ENTRIES))


def _entry(entry: Step | Judged | Noticed) -> str:
    if isinstance(entry, Noticed):
        return literal(entry.text)
    if isinstance(entry, Judged):
        return f"**Gate: {literal(entry.verdict)}.** {literal('; '.join(entry.reasons), 300)}".rstrip()
    reply = entry.reply
    context = "" if reply.context == MAIN else f" in {code(reply.context, 40)}"
    calls = [code(f"{call.name} {gist(call)}") + entry.error_mark(call) for call in reply.calls]
    parts = filter(None, [phrase(entry.said, 200), ", ".join(first(calls, MAX_CALLS))])
    return f"Step {entry.number}{context}: " + "\n  ".join(parts)
