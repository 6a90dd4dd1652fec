"""The status comment: progress while a run lasts, then what happened and what to do next."""

from collections.abc import Sequence

from bot.report import evidence, facts
from bot.report.fitting import GITHUB_LIMIT, Block, fit, fixed
from bot.report.markup import code, fenced, inert, literal, quoted, with_lines
from bot.report.text import count, money
from bot.run.outcome import Outcome
from bot.text import ends
from bot.trajectory.events import Event, Judged, Phase, Planned, Replied

MAX_REASON = 4000
_PHASES = {
    "setup": "Setting up",
    "agent": "Working",
    "gate": "Running the checks",
    "second_look": "Taking a second look",
    "delivery": "Delivering",
}
_MARKS = {"no_change": "💬", "ignored": "💬", "needs_human": "✋", "gate_failed": "❌", "error": "❌"}


def status_text(
    outcome: Outcome | None,
    events: Sequence[Event],
    *,
    run_url: str | None = None,
    record_url: str | None = None,
    source_url: str | None = None,
    total_usd: float | None = None,
    limit: int = GITHUB_LIMIT,
) -> str:
    """At most `limit` bytes. `total_usd` is what all runs on the thread have cost, this one included.

    `source_url` is the address of the commit's files, to which an answer's `file:line` references link.
    """
    if outcome is None:
        blocks, footer = _progress(events), [_so_far(events)]
    else:
        blocks, footer = _ending(outcome, record_url, source_url), [evidence.totals(outcome)]
    if total_usd is not None:
        footer.append(f"{money(total_usd)} in total here")
    footer += [f"[{name}]({url})" for name, url in (("record", record_url), ("workflow run", run_url)) if url]
    return fit([*blocks, fixed(1, f"<sub>{' · '.join(footer)}</sub>")], limit)


def _progress(events: Sequence[Event]) -> list[Block]:
    phase, todo, gate = "Starting", "", ""
    for event in events:
        if isinstance(event, Phase):
            phase = _PHASES[event.name]
        elif isinstance(event, Planned):
            todo = event.todo
        elif isinstance(event, Judged):
            gate = literal(f"The gate's last verdict: {event.verdict}. {'; '.join(event.reasons)}")
    return [fixed(0, f"⏳ **{phase}…**"), _prose(todo, MAX_REASON), fixed(2, gate)]


def _so_far(events: Sequence[Event]) -> str:
    costs = [event.cost_usd for event in events if isinstance(event, Replied)]
    return f"{money(sum(costs))} so far · {count(len(costs), 'iteration')}"


def _ending(outcome: Outcome, record_url: str | None, source_url: str | None) -> list[Block]:
    answered = outcome.ending == "done" and outcome.judgement is None
    mark = "💬" if answered else "✅" if outcome.ready else _MARKS.get(outcome.ending, "⚠️")
    blocks = [fixed(0, f"{mark} **{facts.headline(outcome)}.** {_delivered(outcome)}".rstrip())]
    blocks.append(fixed(1, literal(facts.limit_hit(outcome))))
    blocks.append(_prose(outcome.message, GITHUB_LIMIT, source_url) if answered else _reason(outcome))
    if pending := outcome.pending:
        blocks.append(Block(2, lambda n: fenced(ends(pending, n)), min(len(pending), GITHUB_LIMIT)))
    if outcome.judgement and outcome.judgement.verdict != "pass":
        blocks += evidence.verdict(outcome.judgement)
    if not outcome.pull_request:  # whose body has them
        blocks += [evidence.checks(outcome.judgement)] if outcome.judgement else []
        blocks.append(evidence.caveats(outcome))
    return [*blocks, fixed(1, " ".join(filter(None, [_saved(outcome, record_url), _next(outcome)])))]


def _prose(text: str, most: int, source_url: str | None = None) -> Block:
    return Block(6, lambda amount: inert(ends(text, amount), source_url), min(len(text), most))


def _reason(outcome: Outcome) -> Block:
    """The model writes Markdown. An error is a sentence, and perhaps the end of a log."""
    message = facts.message(outcome).strip()

    def render(amount: int) -> str:
        text = ends(message, amount)
        return quoted(with_lines(text, amount) if outcome.ending == "error" else inert(text))

    return Block(6, render, min(len(message), MAX_REASON))


def _delivered(outcome: Outcome) -> str:
    if outcome.job == "revise":
        return f"Pushed {code(outcome.commit[:12])}." if outcome.commit else ""
    if outcome.pull_request:
        return f"Pull request: {outcome.pull_request}"
    return f"It is on the branch {code(outcome.branch)}." if outcome.branch else ""


def _saved(outcome: Outcome, record_url: str | None) -> str:
    if outcome.change is None or outcome.commit:
        return ""
    place = f"[the run's record]({record_url})" if record_url else "the workflow run's artifact"
    return f"The work is saved as `change.patch` in {place}."


def _next(outcome: Outcome) -> str:
    if outcome.pending:
        return "Comment `/greenpatch approve` to allow exactly this action and go on."
    if outcome.ending == "done" and outcome.job == "plan":
        return "Edit this plan if you wish, then comment `/greenpatch approve` to have it carried out."
    if facts.resumable(outcome):
        return "Comment `/greenpatch continue`, with any advice after it, to go on from here."
    if outcome.ending == "error":
        return "Once the cause is mended, ask again with a `/greenpatch` comment."
    if outcome.ending == "no_change":
        return "If something should change, say what in a `/greenpatch` comment."
    return ""
