"""Judges whether the tests tell a change from its absence."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.gate.compare import new_failures
from bot.gate.judgement import Proof, ProvingTest
from bot.gate.results import Case, Result

MAX_PROVING = 5
_NOT_THERE = re.compile(
    r"^(ImportError|ModuleNotFoundError)\b|^AttributeError: module |Cannot find (module|package)"
    r"|^TypeError: .* is not a (function|constructor)|does not provide an export"
)
_TELLING = (r"Error\b", r"(?i)error|fail|not ok|assert|expected", r".")
"""What marks the line of an output that says most about a failure, best first."""


@dataclass(frozen=True)
class Evidence:
    proof: Proof = "none"
    tests: tuple[ProvingTest, ...] = ()

    @property
    def strength(self) -> int:
        return ("none", "not_needed", "weak", "proven").index(self.proof)


def contrast(without: Result, after: Result, candidates: Sequence[Case]) -> Evidence:
    """`candidates` passed with the change, and `without` is a run of at least those without it."""
    unsteady = after.flaky | without.flaky
    steady = [case for case in candidates if case.id not in unsteady]
    ids = {case.id for case in steady}
    failures = [case for case in new_failures(without, after) if case.id not in unsteady]
    failed = [case for case in failures if case.id in ids]
    if strong := [case for case in failed if not _NOT_THERE.search(case.failure)]:
        return Evidence("proven", _named(strong))
    if failed:
        return Evidence("weak", _named(failed))

    reached = {case.id for case in without.cases}
    unreached = [case for case in steady if case.id not in reached]
    for error in (case for case in failures if case.status == "broken"):
        if victims := [case for case in unreached if case.file.startswith(error.file)]:
            return Evidence(
                "weak", tuple(ProvingTest(case.id, error.failure) for case in victims[:MAX_PROVING])
            )
    if unreached or (after.report is None and after.passed and not after.flaky):
        return _by_ending(without, after, unreached)
    return Evidence()


def ill_typed(without: Result, after: Result, tests: Collection[str]) -> Evidence:
    """What a linter finds in the change's test files only when the fix is absent."""
    found = [ProvingTest(c.place, c.failure) for c in new_failures(without, after) if c.file in tests]
    return Evidence("weak", tuple(found[:MAX_PROVING])) if found else Evidence()


def noticed(broken: Result, after: Result, *, script: bool) -> bool:
    """Whether breaking the source made a difference. A linter chained to the tests does not run a script."""
    if broken.unfinished or any(case.id not in after.flaky for case in new_failures(broken, after)):
        return True
    return after.passed and not broken.passed and not (script and after.report)


def _by_ending(without: Result, after: Result, unreached: Sequence[Case]) -> Evidence:
    """No test failed, but the run itself may have."""
    name = unreached[0].id if len(unreached) == 1 else without.command.line
    if without.status is None and without.seconds > 2 * after.seconds:
        return Evidence("proven", (ProvingTest(name, f"It did not end within {without.seconds:.0f} s."),))
    if without.status and (without.unfinished or without.report is None):
        lines = [line.strip() for line in without.tail.splitlines() if not line.startswith("make")]
        said = next((line for sign in _TELLING for line in lines if re.search(sign, line)), "")
        return Evidence("weak", (ProvingTest(name, f"Exit status {without.status}. {said}".strip()),))
    return Evidence()


def _named(cases: Sequence[Case]) -> tuple[ProvingTest, ...]:
    return tuple(ProvingTest(case.id, case.failure) for case in cases[:MAX_PROVING])
