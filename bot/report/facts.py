"""What was measured, in the words that every report uses. Backticks mark code; nothing else is markup."""

import shlex

from bot.errors import LimitReached
from bot.gate.judgement import Check, Counts, Finding, Judgement
from bot.report.text import backticked, count, duration, money
from bot.run.outcome import Outcome

_ENDINGS = {
    "no_change": "Nothing was changed",
    "needs_human": "A person needs to take over",
    "ignored": "Nothing to do",
    "gate_failed": "The change did not pass the gate",
    "error": "The run stopped with an error",
}
_LIMITS = {
    "iterations": ("iteration", "max_iterations"),
    "time": ("time", "max_minutes"),
    "cost": ("cost", "max_cost_usd"),
}
_STATUSES = {
    "passed": "passed",
    "failed": "failed",
    "failed_before": "failed before too",
    "flaky": "passed on retry",
    "not_run": "not run",
}
_CAVEATS = {
    "failed_before": "{} already fails without this change.",
    "flaky": "{} passed only on a retry.",
    "not_run": "{} was not run.",
}


def headline(outcome: Outcome) -> str:
    if outcome.pending:
        return "An action needs approval"
    if outcome.ending == "limit_reached":
        return f"Stopped at the {_LIMITS[outcome.limit][0]} limit" if outcome.limit else "Stopped at a limit"
    if outcome.ending != "done":
        return _ENDINGS[outcome.ending]
    if outcome.judgement is None:
        return {"ask": "Answer", "plan": "Plan"}.get(outcome.job, "Done")
    return "The change passed the gate" if outcome.ready else "The change needs review"


def spend(outcome: Outcome) -> str:
    return (
        f"{count(outcome.iterations, 'iteration')}, {duration(outcome.seconds)} and {money(outcome.cost_usd)}"
    )


def limit_hit(outcome: Outcome) -> str:
    if outcome.limit is None:
        stuck = outcome.ending == "limit_reached" and outcome.change
        return f"The model got stuck, and was stopped after {spend(outcome)}." if stuck else ""
    name, setting = _LIMITS[outcome.limit]
    return f"The run reached its {name} limit (`{setting}`) after {spend(outcome)}."


def message(outcome: Outcome) -> str:
    """Nothing where it would only repeat `limit_hit`."""
    return "" if outcome.limit and outcome.message == str(LimitReached(outcome.limit)) else outcome.message


def concerns(judgement: Judgement) -> list[Finding]:
    """The findings behind the verdict, failures first."""
    weighty = [finding for finding in judgement.findings if finding.weight != "note"]
    return sorted(weighty, key=lambda finding: finding.weight != "fail")


def verdict(judgement: Judgement, *, unfinished: bool = False) -> str:
    if judgement.verdict == "fail":
        return "These must be mended first:"
    if judgement.verdict == "review" or unfinished:
        return "A person needs to judge this:"
    return "The checks found nothing that needs a person's judgement."


def about(finding: Finding) -> str:
    """A sentence, and perhaps lines that back it up."""
    detail = finding.detail.strip()
    return f"{backticked(finding.subject)}: {detail}" if finding.subject else detail


def proof(judgement: Judgement) -> str:
    number = len(judgement.proving_tests)
    tests, fail = count(number, "test"), "fails" if number == 1 else "fail"
    if not judgement.source_changed:
        return "No source changed, only documentation, comments or tests, so no proof is needed."
    if judgement.proof == "not_needed":
        return "None is needed for this kind of change."
    if judgement.proof == "none":
        return "None. No test was seen to fail without this change and pass with it."
    measured = f"{tests} {fail}" if number else "The tests fail"
    sentence = f"{measured} without this change and {'passes' if number == 1 else 'pass'} with it."
    if judgement.proof == "weak":
        return f"{sentence} This is weak proof: an error or an exit status, not a failed assertion."
    return sentence


def status(check: Check) -> str:
    return _STATUSES[check.status]


def tally(check: Check, counts: Counts | None) -> str:
    if counts is None:
        return "\N{EN DASH}"
    if check.kind == "lint":
        return count(counts.failed, "finding")
    others = [f"{number:,} {name}" for name, number in vars(counts).items() if number and name != "passed"]
    return ", ".join([f"{counts.passed:,} passed", *others])


def caveats(judgement: Judgement) -> list[str]:
    """What the checks leave unsaid: old failures, retries, and what was not run or not counted."""
    ran = {check.kind for check in judgement.checks if check.status != "not_run"}
    found = [f"No {name} ran." for kind, name in (("test", "tests"), ("lint", "linter")) if kind not in ran]
    for check in judgement.checks:
        if check.status in _CAVEATS:
            found.append(_CAVEATS[check.status].format(backticked(check.command)))
        if check.after is None and check.status != "not_run" and check.kind in ("test", "lint"):
            found.append(f"Only the exit status of {backticked(check.command)} was used.")
    return found + [about(finding) for finding in judgement.findings if finding.weight == "note"]


def totals(outcome: Outcome) -> list[str]:
    found = []
    if change := outcome.change:
        found.append(
            f"{count(len(change.files), 'file')}, +{change.added:,} \N{MINUS SIGN}{change.removed:,}"
        )
    if outcome.judgement:
        kind, name = ("commit", outcome.commit) if outcome.commit else ("tree", outcome.judgement.tree)
        found.append(f"tested {kind} {backticked(name[:12])}")
    found += [money(outcome.cost_usd), count(outcome.iterations, "iteration"), duration(outcome.seconds)]
    return [*found, backticked(outcome.model)] if outcome.model else found


def reproduction(outcome: Outcome) -> str:
    if not (outcome.change and outcome.judgement):
        return ""
    rules = ["--refactor"] if outcome.job == "refactor" else []
    given = (
        part for each in outcome.commands if not each.committed for part in (f"--{each.kind}", each.line)
    )
    return shlex.join(["greenpatch", "gate", "--base", outcome.change.base, *rules, *given])


def resumable(outcome: Outcome) -> bool:
    """Whether `continue` has something to go on from."""
    stopped = outcome.ending in ("limit_reached", "gate_failed", "needs_human")
    return stopped or (outcome.ending == "error" and bool(outcome.change or outcome.progress))
