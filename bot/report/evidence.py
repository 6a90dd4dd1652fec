"""The gate's measurements as blocks of Markdown, for the pull request and the status comment."""

from collections.abc import Sequence

from bot.gate.judgement import Check, Judgement, ProvingTest
from bot.report import facts
from bot.report.fitting import Block, fixed
from bot.report.markup import code, fenced, listed, literal, table, with_lines
from bot.report.text import line
from bot.run.outcome import Outcome

MAX_ITEMS = 10
MAX_PROVING_TESTS = 3
_VERDICTS = {"pass": "✅", "review": "⚠️", "fail": "❌"}
_STATUSES = {"passed": "✅", "failed": "❌", "failed_before": "⚠️", "flaky": "⚠️", "not_run": "⏭️"}


def verdict(judgement: Judgement, limit_hit: str = "") -> list[Block]:
    """What needs a person's judgement, or one line saying that nothing does."""
    mark = _VERDICTS["review" if limit_hit and judgement.verdict == "pass" else judgement.verdict]
    sentence = facts.verdict(judgement, unfinished=bool(limit_hit))
    concerns = list(filter(None, [limit_hit, *map(facts.about, facts.concerns(judgement))]))
    return [
        fixed(0, f"{mark} **Verdict: {judgement.verdict}.** {sentence}"),
        bullets(2, [with_lines(text, 1000) for text in concerns[:MAX_ITEMS]], len(concerns)),
    ]


def proof(judgement: Judgement) -> list[Block]:
    tests = judgement.proving_tests
    return [
        fixed(3, f"**Proof.** {facts.proof(judgement)}"),
        bullets(4, [_proving(test) for test in tests[:MAX_PROVING_TESTS]], len(tests)),
    ]


def checks(judgement: Judgement) -> Block:
    def render(amount: int) -> str:
        if not amount:
            return ""
        rows = [("Check", "Command", "Before", "After", "Result"), *map(_row, judgement.checks[:amount])]
        more = len(judgement.checks) - amount
        return table(rows) + (f"\n\n… and {more:,} more checks in the record." if more else "")

    return Block(5, render, min(len(judgement.checks), 3 * MAX_ITEMS))


def caveats(outcome: Outcome) -> Block:
    found = [*(facts.caveats(outcome.judgement) if outcome.judgement else ()), *outcome.notes]
    return bullets(4, [literal(text, 600) for text in found[: 2 * MAX_ITEMS]], len(found))


def totals(outcome: Outcome) -> str:
    return literal(" · ".join(facts.totals(outcome)))


def bullets(rank: int, items: Sequence[str], total: int) -> Block:
    """The first `items` of `total`. The reader is told of any that are left out."""

    def render(amount: int) -> str:
        more = [f"… and {total - amount:,} more in the record"] if amount < total else []
        return "\n".join(map(listed, [*items[:amount], *more]))

    return Block(rank, render, len(items))


def _proving(test: ProvingTest) -> str:
    return f"{code(test.name)} passes now. Without the change:\n{fenced(line(test.failure, 300))}"


def _row(check: Check) -> tuple[str, ...]:
    before, after = facts.tally(check, check.before), facts.tally(check, check.after)
    return check.kind, code(check.command), before, after, f"{_STATUSES[check.status]} {facts.status(check)}"
