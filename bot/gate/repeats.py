"""Runs one command again and again on one tree, to learn which of its tests fail by chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.deadline import Deadline
from bot.gate.pairing import repeated
from bot.gate.results import Case, Report, Result

Run = Callable[[Deadline, Sequence[Case]], Result]
"""Takes the tests to select, or none for all."""
Enough = Callable[[list[bool]], bool]
"""Whether a test's outcomes so far, True for a pass, make a further run needless."""


@dataclass(frozen=True)
class Allowance:
    chances: int
    """Runs for each test, the first included."""
    seconds: float
    """For one series of retries, though its first always runs."""
    deadline: Deadline


def mixed(outcomes: list[bool]) -> bool:
    return len(set(outcomes)) > 1


def as_a_whole(result: Result) -> Case:
    """Stands for the command itself, which fails where it crashes or no test explains its exit status."""
    return Case(result.command.line, "broken" if result.unfinished else "failed", result.command.line)


class Repeats:
    def __init__(self, first: Result, run: Run, *, narrowed: bool = False) -> None:
        self.first = first
        self._run, self._narrowed = run, narrowed
        self._start = _Outcomes(first)
        self._whole = [] if narrowed else [self._start]
        self._alone = [self._start] if narrowed else []

    def outcomes(self, case: Case, *, alone: bool) -> list[bool]:
        runs = self._alone if alone else self._whole
        return [passed for run in runs if (passed := run.passed(case)) is not None]

    def failures(self, case: Case) -> int:
        return [run.passed(case) for run in {*self._whole, *self._alone}].count(False)

    def passes(self, case: Case) -> bool:
        """Passing alone is not enough: one test may spoil another, every time."""
        return any(self.outcomes(case, alone=False))

    def unsteady(self, case: Case) -> bool:
        """Only like runs are compared, since a test may need the others or be spoiled by them."""
        return any(mixed(self.outcomes(case, alone=alone)) for alone in (True, False))

    def repeat(self, cases: Sequence[Case], enough: Enough, allowance: Allowance, *, alone: bool) -> None:
        def due(case: Case) -> bool:
            seen = self.outcomes(case, alone=alone)
            spent = len(seen) + (alone != self._narrowed)
            return spent < allowance.chances and not enough(seen)

        seconds = allowance.seconds
        cases = [case for case in cases if not (alone and case.id == self.first.command.line)]
        for _ in range(allowance.chances - 1):
            if not (cases := list(filter(due, cases))):
                return
            run = _Outcomes(repeated(self._run(allowance.deadline, cases if alone else ()), self.first))
            if alone:
                self._alone.append(run)
            if not alone or (not self._narrowed and run.covers(self.first)):  # not all runners select
                self._whole.append(run)
            seconds -= run.result.seconds
            if seconds < run.result.seconds:
                return

    @property
    def result(self) -> Result:
        """The runs as one, in which a failure is flaky if it passes in another."""
        runs = [run.result for run in (self._start, *self._whole)]
        failures = [case for run in runs for case in run.failures]
        failures += [as_a_whole(run) for run in runs if run.unexplained]
        if not (flaky := frozenset(case.id for case in failures if self.passes(case))):
            return self.first
        standing = (run for run in runs if run.unexplained and run.command.line not in flaky)
        best = next(standing, min(runs, key=lambda run: (run.unexplained, run.cut_short, len(run.failures))))
        cases = [replace(case, status="passed") if case.id in flaky else case for case in best.cases]
        excused = best.failures and not best.unfinished and not any(case.bad for case in cases)
        return replace(
            best,
            report=best.report and Report(tuple(cases), best.report.crashed),
            status=0 if excused else best.status,
            seconds=self.first.seconds,
            rewrote=self.first.rewrote,
            flaky=flaky,
        )


class _Outcomes:
    def __init__(self, result: Result) -> None:
        self.result = result
        self._passed = {case.id: True for case in result.cases if case.status == "passed"}
        self._passed |= {case.id: False for case in result.failures}
        # A run that ends at a failing test may not come to a later step that fails.
        if result.unexplained or not result.failures:
            self._passed[result.command.line] = not result.unexplained
        self._loaded = not result.idle and not result.unexplained

    def passed(self, case: Case) -> bool | None:
        """None if the run did not reach it. What was `broken` has no entry in a run where it is not."""
        return self._passed.get(case.id, True if case.status == "broken" and self._loaded else None)

    def covers(self, other: Result) -> bool:
        ran = {case.id for case in other.cases if case.ran}
        return len(self.result.cases) >= len(other.cases) and self._passed.keys() >= ran
