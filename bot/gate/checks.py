"""Runs the checks on a changed tree: the quick ones and earlier failures first, and failures again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.deadline import Deadline
from bot.gate.baseline import TIME_SHARE, Baseline
from bot.gate.bench import Bench, patience
from bot.gate.blame import OWN_CHANCES, Blame, Inquiry
from bot.gate.change import Edit
from bot.gate.commands import Command
from bot.gate.compare import assess, capped, new_failures
from bot.gate.judgement import Check, Finding
from bot.gate.pairing import carried_over
from bot.gate.repeats import Repeats, as_a_whole
from bot.gate.results import Case, Result, Results
from bot.gate.rules import Rules
from bot.gate.unknown import fails_alike, hidden_on_base

ORDER = ("build", "lint", "test")
HANG_SHARE = 3 / 4
"""Of the time left, for a command that hung on the base. If it hangs again, there is still a verdict."""
SLOW_SUITE_S = 3
"""Below this, trying the earlier failures first saves less than it costs."""


@dataclass(frozen=True)
class Checked:
    result: Result
    check: Check
    findings: Sequence[Finding]


class Checks:
    def __init__(self, bench: Bench, baseline: Baseline, rules: Rules) -> None:
        self._bench = bench
        self._baseline = baseline
        self._before = baseline.results
        self._rules = rules
        self._earlier: dict[Command, Sequence[Case]] = {}

    def run(self, tree: str, edits: Sequence[Edit], deadline: Deadline) -> Mapping[Command, Checked]:
        """Stops at a failure, except that all linters report together."""
        if not edits:
            return {command: self._assess(Blame(result), edits) for command, result in self._before.items()}
        self._bench.show(tree)
        checked: dict[Command, Checked] = {}
        failed = None
        for command in self._before:
            if failed and not failed.kind == command.kind == "lint":
                break
            known = {each: done.result for each, done in checked.items()}
            known[command] = self._before[command]
            blame = self._still_failing(tree, command, known, deadline) or self._settled(
                tree, command, edits, known, deadline
            )
            checked[command] = self._assess(blame, edits)
            blamed = {finding.subject for finding in checked[command].findings if finding.weight == "fail"}
            self._earlier[command] = [case for case in blame.confirmed if case.id in blamed]
            if blamed:
                failed = command
        return checked

    def _assess(self, blame: Blame, edits: Sequence[Edit]) -> Checked:
        before = carried_over(self._before[blame.result.command], blame.result, edits)
        before = replace(before, flaky=before.flaky | blame.shared)
        check, findings = assess(blame.result, before, self._rules, edits)
        return Checked(blame.result, check, [*findings, *capped(blame.doubts)])

    def _still_failing(self, tree: str, command: Command, known: Results, deadline: Deadline) -> Blame | None:
        """Only the very same failure counts: a test may fail in another way just for running alone."""
        before, earlier = self._before[command], self._earlier.get(command, [])
        if not earlier or not all(case.file for case in earlier) or before.seconds < SLOW_SUITE_S:
            return None
        same = {(case.id, case.failure) for case in earlier}
        self._bench.prepare(tree, command, known, deadline)
        for _ in range(OWN_CHANCES):
            result = self._bench.run(command, deadline, patience(before), earlier)
            same &= {(case.id, case.failure) for case in new_failures(result, before)}
            if not same:
                self._bench.show(tree)  # or the whole run might pass for what these left
                return None
        return Blame(result, earlier)

    def _settled(
        self, tree: str, command: Command, edits: Sequence[Edit], known: Results, deadline: Deadline
    ) -> Blame:
        before = self._before[command]
        limit = max(patience(before), deadline.remaining * TIME_SHARE if before.cut_short else 0)
        if before.status is None:
            limit = min(limit, deadline.remaining * HANG_SHARE)
        self._bench.prepare(tree, command, known, deadline)
        first = self._bench.check(command, deadline, limit)
        if first.passed or (first.idle and not first.unfinished):
            return Blame(first)
        again = partial(self._bench.rerun, tree, command, {**known, command: first}, limit=limit)
        base = self._baseline.repeats[command]
        inquiry = Inquiry(Repeats(first, again), base, edits, self._rules.chances, deadline)
        edited, carried = {edit.path for edit in edits}, carried_over(before, first, edits)

        def own(case: Case) -> bool:
            unloadable = case.status == "broken" and case.place.rpartition(":")[0] in edited
            return unloadable or inquiry.is_new(case)

        def decisive(case: Case) -> bool:
            return not hidden_on_base([case], first, carried, edits)

        return inquiry.blame(partial(self._suspects, edits), own, decisive)

    def _suspects(self, edits: Sequence[Edit], result: Result) -> list[Case]:
        """The failures for which the change would be blamed, and those that chance may explain."""
        before = carried_over(self._before[result.command], result, edits)
        new = result.failures if self._rules.old_failures == "fail" else new_failures(result, before)
        if result.command.kind == "lint" and any(case.file in edit.paths for case in new for edit in edits):
            return []  # the everyday finding, which is not worth a series of runs
        unsteady = [case for case in result.failures if case.id in before.flaky and case not in new]
        unexplained = result.unexplained and not fails_alike(result, before)
        return [*new, *unsteady, *([as_a_whole(result)] if unexplained else [])]
