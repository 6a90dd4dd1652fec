"""Judges one command's result against the base's: what is new, what is old and what is flaky."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from bot.gate.change import Edit
from bot.gate.judgement import Check, Finding, Weight
from bot.gate.results import Case, Result
from bot.gate.rules import Rules
from bot.gate.unknown import fails_alike, hidden_on_base, new_lines, stops_alike

MAX_NAMED = 10
_MISSING = re.compile(
    r"No module named \w+$|: (command )?not found$|Missing script|Failed to spawn", re.MULTILINE
)
_EXIT_STATUS_ONLY = "Only its exit status could be used, so no failure is excused."


def new_failures(result: Result, before: Result) -> list[Case]:
    """An old failure is known by its id or, since positional ids shift, by its group and its message."""
    keys: list[Callable[[Case], object]] = [lambda case: case.id, lambda case: (case.group, case.failure)]
    now, old = result.failures, before.failures
    for key in keys:
        now, old = _unmatched(now, old, key), _unmatched(old, now, key)
    return now


def _unmatched(cases: list[Case], others: list[Case], key: Callable[[Case], object]) -> list[Case]:
    left = Counter(map(key, others))
    unmatched = []
    for case in cases:
        left[key(case)] -= 1
        if left[key(case)] < 0:
            unmatched.append(case)
    return unmatched


def cannot_start(result: Result) -> bool:
    """Whether the command's program is missing. pre-commit exits with 3 if it cannot fetch its hooks."""
    if result.report or result.status in (0, None):
        return False
    hookless = result.status == 3 and "pre-commit" in result.command.line
    return hookless or result.status in (126, 127) or bool(_MISSING.search(result.tail))


def assess(
    result: Result, before: Result, rules: Rules, edits: Sequence[Edit] = ()
) -> tuple[Check, list[Finding]]:
    """`before` names its cases as `result` does."""
    command = result.command
    findings = list(_faults(result, before, rules, edits))
    check = Check(
        command.kind,
        command.line,
        command.source,
        "passed",
        before.counts,
        result.counts,
        result.seconds,
        result.log,
    )
    if findings:
        check = replace(check, status="failed" if failing(findings) else "failed_before")
        if findings[0].kind == "cannot_start":
            check = replace(check, status="not_run")
    elif not result.passed:
        check = replace(check, status="failed_before")
        findings += _old_failures(result, rules.old_failures)
    elif result.flaky:
        check = replace(check, status="flaky")
    retried = (
        Finding("flaky", name, "It failed, and passed on a retry.", "note") for name in sorted(result.flaky)
    )
    return check, [
        *findings,
        *capped(retried),
        *capped(_rewrites(result, before)),
        *_unmeasured(result, before),
    ]


def describe(case: Case) -> str:
    return f"{case.failure} ({case.place})" if case.place else case.failure


def capped(findings: Iterable[Finding]) -> list[Finding]:
    """The first few, and one that counts the rest."""
    every = list(findings)
    if len(every) <= MAX_NAMED + 1:
        return every
    rest = every[MAX_NAMED:]
    weightiest = min(rest, key=lambda finding: ("fail", "question", "review", "note").index(finding.weight))
    return [*every[:MAX_NAMED], replace(weightiest, subject=f"{len(rest):,} more", detail="Not listed.")]


def failing(findings: Sequence[Finding]) -> bool:
    return any(finding.weight == "fail" for finding in findings)


def _faults(result: Result, before: Result, rules: Rules, edits: Sequence[Edit]) -> Iterator[Finding]:
    new = [case for case in new_failures(result, before) if case.id not in before.flaky]
    hidden = hidden_on_base(new, result, before, edits) if rules.old_failures == "review" else set()
    yield from capped(_failure(case, result.command.kind == "lint", case in hidden) for case in new)
    if result.command.kind == "lint" and cannot_start(result) and cannot_start(before):
        detail = f"This linter does not start, nor does it on the base.\n{result.tail}"
        yield Finding("cannot_start", result.command.line, detail.strip(), "review")
    elif result.unexplained and result.command.line in before.flaky:
        detail = f"It failed each time, and it fails on the base at times.\n{result.tail}"
        yield Finding("old_failure", result.command.line, detail.strip(), rules.old_failures)
    elif stops_alike(result, before) and not result.idle:
        detail = f"It stops before its end on the base too, so later tests did not run.\n{result.tail}"
        yield Finding("old_failure", result.command.line, detail.strip(), rules.old_failures)
    elif fails_alike(result, before) and not result.idle:
        yield _not_understood(result, before, rules.old_failures)
    elif (result.unfinished or not new) and (fault := _fault(result, before)):
        yield Finding(fault[0], result.command.line, f"{fault[1]}\n{result.tail}".strip(), "fail")


def _fault(result: Result, before: Result) -> tuple[str, str] | None:
    """The kind and the words for what is wrong with a run as a whole."""
    kind = result.command.kind
    if result.status is None:
        return "timed_out", f"It did not end within {result.seconds:.0f} s."
    if result.unfinished:
        return "crashed", f"The test runner stopped before its end, with exit status {result.status}."
    if result.idle and not (result.passed and before.idle):
        return "no_tests_ran", "It ran no test."
    if kind == "test" and result.passed and result.report is None and before.cases:
        return "no_tests_ran", "It reported no test, as it does on the base."
    if result.unexplained or (kind == "lint" and _ends_worse(result, before)):
        excuse = "" if before.passed else f" It fails on the base too. {_EXIT_STATUS_ONLY}"
        return "check_failed", f"It exits with {result.status}.{excuse}"
    return None


def _not_understood(result: Result, before: Result, weight: Weight) -> Finding:
    if not (lines := new_lines(result, before)):
        detail = f"It fails on the base too, and prints nothing new.\n{result.tail}"
        return Finding("old_failure", result.command.line, detail.strip(), weight)
    said = "It fails on the base too, but did not print this there. Mend whatever the change caused."
    detail = "\n".join([said, *(line[:200] for line in lines[-2 * MAX_NAMED :])])
    return Finding("check_failed", result.command.line, detail, "question" if weight == "review" else weight)


def _ends_worse(result: Result, before: Result) -> bool:
    """A linter's crash has a status of its own. pylint sets one bit for each class of finding."""
    return bool((result.status or 0) & ~(before.status or 0))


def _failure(case: Case, lint: bool, hidden: bool) -> Finding:
    kind, subject, detail = (
        ("lint", case.place, case.failure) if lint else ("test_failed", case.id, describe(case))
    )
    if hidden:
        return Finding(
            kind,
            subject,
            f"{detail}\nThe base's run may have stopped short of this, so it may be old.",
            "question",
        )
    return Finding(kind, subject, detail, "fail")


def _old_failures(result: Result, weight: Weight) -> list[Finding]:
    if result.command.kind == "lint":
        lines = [f"{case.place}: {case.failure}" for case in result.failures[:MAX_NAMED]]
        detail = "\n".join([f"Findings that the base has too: {len(result.failures):,}.", *lines])
        return [Finding("old_failure", result.command.line, detail, weight)]
    details = ((case.id, f"It fails on the base too.\n{describe(case)}") for case in result.failures)
    return capped(Finding("old_failure", name, detail, weight) for name, detail in details)


def _rewrites(result: Result, before: Result) -> Iterator[Finding]:
    for path, difference in result.rewrote.items():
        said = f"`{result.command.line}` rewrites this file"
        if path not in before.rewrote:
            excerpt = "\n".join(line[:200] for line in difference.splitlines()[4:24])
            detail = f"{said}, so what passed is not what would be published. Run it and keep its edit."
            yield Finding("rewrites_tree", path, f"{detail}\n{excerpt}", "fail")
        elif difference == before.rewrote[path]:
            yield Finding("rewrites_tree", path, f"{said}, exactly as it does on the base.", "note")
        else:
            yield Finding("rewrites_tree", path, f"{said}, and does so differently on the base.", "review")


def _unmeasured(result: Result, before: Result) -> Iterator[Finding]:
    if before.unfinished and result.passed:
        detail = (
            "It did not run to its end on the base, so tests that are gone or skipped could go unnoticed."
        )
        yield Finding("no_baseline", result.command.line, detail, "note")
