"""Runs the checks on a changed tree: the quick ones and earlier failures first, and failures twice."""

from dataclasses import replace

from bot.deadline import Deadline
from bot.gate.baseline import Baseline
from bot.gate.bench import Bench
from bot.gate.commands import Command
from bot.gate.compare import assess, failing, new_failures, reconciled, recovered
from bot.gate.results import Case, Result, Results
from bot.gate.rules import Rules

SLOW_SUITE_S = 3
"""Below this, trying the earlier failures first saves less than it costs."""


def patience(earlier: Result) -> float:
    """The seconds after which another run of the same command is taken to hang."""
    return 60 + 5 * earlier.seconds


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
            self._earlier.pop(command, None)
            if failing(assess(result, self._before[command], self._rules)[1]):
                self._earlier[command] = new_failures(result, self._before[command])
                failed = command
        return results

    def _turn(self, command: Command) -> tuple[int, bool]:
        """Builds keep their order, since one may need another."""
        stage = ("build", "lint", "test").index(command.kind)
        return stage, command.kind == "build" or command not in self._earlier

    def _still_failing(self, command: Command, deadline: Deadline) -> Result | None:
        """Only the very same failure counts: a test may fail in another way just for running alone."""
        earlier = self._earlier.get(command)
        if command.kind != "test" or not earlier or self._before[command].seconds < SLOW_SUITE_S:
            return None
        if not all(case.file for case in earlier):
            return None
        result = self._bench.run(command, deadline, patience(self._before[command]), earlier)
        again = {(case.id, case.failure) for case in new_failures(result, self._before[command])}
        return result if again & {(case.id, case.failure) for case in earlier} else None

    def _settled(self, command: Command, deadline: Deadline) -> Result:
        before, limit = self._before[command], patience(self._before[command])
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
