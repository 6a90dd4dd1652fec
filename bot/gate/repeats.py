"""Runs one command again and again on one tree, to learn which of its tests fail by chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.deadline import Deadline
from bot.gate.pairing import repeated
from bot.gate.results import Case, Report, Result

Run = Callable[[Deadline, Sequence[Case], bool], Result]
"""Takes the tests to select, or none for all, and whether to start from a clean copy."""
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
    """A clean copy may cost a whole build, so runs share one for as long as they bear out the first.

    One that differs may owe that to leftovers. Then all but the first are void, and each gets a clean copy.
    """

    def __init__(self, first: Result, run: Run, *, narrowed: bool = False) -> None:
        self.first = first
        self._run, self._narrowed = run, narrowed
        self._start = _Outcomes(first)
        self._whole: list[_Outcomes] = []
        self._alone: list[_Outcomes] = []
        self._clean = False
        self._start_over()

    def _start_over(self) -> None:
        self._whole, self._alone = ([], [self._start]) if self._narrowed else ([self._start], [])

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
            if not (left := list(filter(due, cases))):
                return
            began = allowance.deadline.remaining
            result = self._run(allowance.deadline, left if alone else (), self._clean)
            run = _Outcomes(repeated(result, self.first))
            if not self._clean and not run.bears_out(self._start):
                self._clean = True
                self._start_over()
                self.repeat(cases, enough, replace(allowance, seconds=seconds), alone=alone)
                return
            if alone:
                self._alone.append(run)
            if not alone or (not self._narrowed and run.covers(self.first)):  # not all runners select
                self._whole.append(run)
            took = max(result.seconds, began - allowance.deadline.remaining)
            seconds -= took
            if seconds < took:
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
        """None if the run did not reach it. An error or a finding has no entry in a run without it."""
        silent = case.status == "broken" or self.result.command.kind == "lint"
        return self._passed.get(case.id, True if silent and self._loaded else None)

    def bears_out(self, first: "_Outcomes") -> bool:
        """Whether each outcome is the same as in `first`."""
        line = self.result.command.line
        cases = [*self.result.cases, *first.result.failures, as_a_whole(self.result)]
        known = (
            case for case in cases if case.id != line or line in first._passed or self.result.unexplained
        )
        return all(self.passed(case) in (None, first.passed(case)) for case in known)

    def covers(self, other: Result) -> bool:
        ran = {case.id for case in other.cases if case.ran}
        return len(self.result.cases) >= len(other.cases) and self._passed.keys() >= ran
