"""What the command line prints. It has no control characters but line ends and tabs."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot.gate.judgement import Judgement
from bot.report import facts
from bot.report.text import first, line, printable
from bot.report.timeline import Step, gist, timeline
from bot.run.outcome import Outcome
from bot.text import ends
from bot.trajectory.events import MAIN, Event, Judged, Noticed, Started

MAX_ITEMS = 20


def terminal_text(outcome: Outcome, record: Path | None = None) -> str:
    parts = [
        f"{facts.headline(outcome)}. {facts.limit_hit(outcome)}".rstrip(),
        _indented(facts.message(outcome)),
    ]
    if outcome.pending:
        parts.append(f"The action:\n{_indented(outcome.pending)}")
    if outcome.judgement:
        parts.append(judgement_text(outcome.judgement))
    parts += [_listed(outcome.notes), " · ".join(facts.totals(outcome)).replace("`", "")]
    return _joined([*parts, _columns(list(_next_steps(outcome, record)), indent="")])


def judgement_text(judgement: Judgement) -> str:
    concerns = [facts.about(finding) for finding in facts.concerns(judgement)]
    tests = [f"{line(test.name)}\n{line(test.failure, 300)}" for test in judgement.proving_tests]
    checks = [
        (
            check.kind,
            line(check.command, 80),
            facts.status(check),
            f"{facts.tally(check, check.before)} → {facts.tally(check, check.after)}" if check.after else "",
        )
        for check in judgement.checks
    ]
    return _joined(
        [
            f"Verdict: {judgement.verdict}. {facts.verdict(judgement)}\n{_listed(concerns)}",
            f"Proof: {facts.proof(judgement)}\n{_listed(tests)}",
            f"Checks:\n{_columns(checks)}" if checks else "",
            _listed(facts.caveats(judgement)),
        ]
    )


def timeline_text(events: Sequence[Event]) -> str:
    rows = [f"Task: {line(event.task)}\n" for event in events if isinstance(event, Started)]
    for entry in timeline(events):
        if isinstance(entry, Step):
            reply = entry.reply
            said = [line(entry.said, 100)] if entry.said else []
            calls = [f"> {line(c.name)} {gist(c, 90)}{entry.error_mark(c)}" for c in reply.calls]
            context = "" if reply.context == MAIN else f"[{line(reply.context, 40)}] "
            rows.append(f"{entry.number:>4}  {context}" + "\n      ".join([*said, *calls]))
        elif isinstance(entry, Judged):
            rows.append(f"gate  {line(entry.verdict)}  {line('; '.join(entry.reasons))}".rstrip())
        elif isinstance(entry, Noticed):
            rows.append(f"note  {line(entry.text)}")
    return "\n".join(rows)


def _next_steps(outcome: Outcome, record: Path | None) -> Iterator[tuple[str, str]]:
    folder = f" {shlex.quote(str(record))}" if record else ""
    if outcome.pull_request:
        yield "Pull request", outcome.pull_request
    if outcome.branch:
        yield "Branch", outcome.branch
    if outcome.commit and outcome.change:
        yield "See the change", f"git diff {outcome.change.base[:12]} {outcome.commit[:12]}"
    elif outcome.change and record:
        yield "Saved work", f"git apply {shlex.quote(str(record / 'change.patch'))}"
    if outcome.pending:
        yield "Allow it", f"greenpatch continue{folder} --approve"
    elif facts.resumable(outcome):
        yield "Go on", f"greenpatch continue{folder}"
    if record:
        yield "See the run", f"greenpatch show{folder}"


def _indented(text: str) -> str:
    """Untrusted text never starts a line, where it could pass for a verdict."""
    return textwrap.indent(printable(text).strip(), "  ")


def _listed(items: Sequence[str]) -> str:
    shown = [printable(ends(item, 2000)).strip() for item in first(items, MAX_ITEMS)]
    return "\n".join("  - " + item.replace("\n", "\n    ") for item in shown)


def _columns(rows: Sequence[Sequence[str]], indent: str = "  ") -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _joined(parts: Sequence[str]) -> str:
    return printable("\n\n".join(part.rstrip() for part in parts if part.strip()))
