"""Runs the checks on a changed tree: the quick ones and earlier failures first, and failures twice."""

from dataclasses import replace

from bot.deadline import Deadline
from bot.gate.baseline import TIME_SHARE, Baseline
from bot.gate.bench import Bench
from bot.gate.commands import Command
from bot.gate.compare import assess, failing, new_failures, reconciled, recovered
from bot.gate.results import Case, Result, Results
from bot.gate.rules import Rules

ORDER = ("build", "lint", "test")
GRACE_S = 60
SLOW_SUITE_S = 3
"""Below this, trying the earlier failures first saves less than it costs."""


def patience(earlier: Result) -> float:
    """The seconds after which another run of the same command is taken to hang."""
    return GRACE_S + 5 * earlier.seconds


class Checks:
    def __init__(self, bench: Bench, baseline: Baseline, rules: Rules) -> None:
        self._bench = bench
        self._before = baseline.results
        self._rules = rules
        self._earlier: dict[Command, list[Case]] = {}

    def run(self, tree: str, deadline: Deadline) -> Results:
        """Stops at a failure, except that all linters report together."""
        self._bench.show(tree)
        results: dict[Command, Result] = {}
        failed = None
        for command in sorted(self._before, key=self._turn):
            if failed and not failed.kind == command.kind == "lint":
                break
            result = self._still_failing(command, deadline) or self._settled(command, deadline)
            results[command] = result
            self._earlier[command] = new_failures(result, self._before[command])
            if failing(assess(result, self._before[command], self._rules)[1]):
                failed = command
        return results

    def _turn(self, command: Command) -> tuple[int, bool]:
        """Commands otherwise keep their order, since one may need what another leaves."""
        return ORDER.index(command.kind), not self._earlier.get(command)

    def _still_failing(self, command: Command, deadline: Deadline) -> Result | None:
        """Only the very same failure counts: a test may fail in another way just for running alone."""
        before, earlier = self._before[command], self._earlier.get(command, [])
        selectable = command.kind == "test" and earlier and all(case.file for case in earlier)
        if not selectable or before.seconds < SLOW_SUITE_S:
            return None
        same = {(case.id, case.failure) for case in earlier}
        for _ in range(2):
            result = self._bench.run(command, deadline, patience(before), earlier)
            same &= {(case.id, case.failure) for case in new_failures(result, before)}
            if not same:
                return None
        return result

    def _settled(self, command: Command, deadline: Deadline) -> Result:
        before = self._before[command]
        limit = max(patience(before), deadline.remaining * TIME_SHARE if before.cut_short else 0)
        first = self._bench.check(command, deadline, limit)
        if command.kind != "test" or first.passed or first.unfinished or first.idle:
            return first
        new = new_failures(first, before)
        suspects = new + [case for case in first.failures if case.id in before.flaky]
        if first.report and (not suspects or any(case.status == "broken" for case in new)):
            return first
        second = self._bench.run(command, deadline, limit, suspects)
        if not recovered(first, second) >= {case.id for case in new or suspects}:
            return first
        if len(second.cases) < len(first.cases):
            # Passing alone is no excuse: the change may make one test spoil another, every time.
            second = self._bench.run(command, deadline, limit)
        return replace(reconciled(first, second), rewrote=first.rewrote, seconds=first.seconds)
