"""What the checks show on the base, before any change."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.deadline import Deadline
from bot.gate.bench import Bench
from bot.gate.commands import Command
from bot.gate.compare import cannot_start
from bot.gate.judgement import Check
from bot.gate.repeats import Allowance, Repeats, mixed
from bot.gate.results import Result, Results

TIME_SHARE = 1 / 3
"""Of the time left, for one command: the bug may be an endless loop, and the fix must still be judged."""
RETRY_SECONDS = 15
"""For a series of retries. Where a verdict depends on it, the base gets more later."""
_OWN_FAULT = re.compile(
    r"^(Syntax|Indentation|Name)Error|^undefined: |cannot find (function|value)"
    r"|cannot import name .* \((?!/|.*site-packages)"
)
"""Errors in the repository's own code. Mending them may be the very task."""


@dataclass(frozen=True)
class Baseline:
    tree: str
    results: Results
    repeats: Mapping[Command, Repeats]
    """Every run on the base so far. Those that one judgement adds serve the later ones."""

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(
            Check(
                c.kind,
                c.line,
                c.source,
                "passed" if r.passed else "failed",
                r.counts,
                r.counts,
                r.seconds,
                r.log,
            )
            for c, r in self.results.items()
        )

    @property
    def broken(self) -> str | None:
        """Why no test can run on the base. Having none yet is no such reason."""
        tests = [result for result in self.results.values() if result.command.kind == "test"]
        if not tests or not all(map(_cannot_test, tests)):
            return None
        builds = [r for r in self.results.values() if r.command.kind == "build" and not r.passed]
        cause = (builds or tests)[0]
        return f"No test runs on the base: `{cause.command.line}` exits with {cause.status}.\n{cause.tail}"

    @property
    def lint_by_file(self) -> Counter[str]:
        linters = [result for result in self.results.values() if result.command.kind == "lint"]
        return Counter(case.file for result in linters for case in result.failures)


def measure_baseline(
    bench: Bench, base: str, commands: Sequence[Command], chances: int, deadline: Deadline
) -> Baseline:
    bench.show(base)
    results: dict[Command, Result] = {}
    for command in commands:
        results[command] = _measure(bench, base, command, results, deadline)
    repeats = {}
    for command, first in results.items():  # only now, so that no retry's leftovers sway a first run
        repeats[command] = Repeats(first, partial(bench.rerun, base, command, results))
        flaky = _flaky(repeats[command], Allowance(chances, RETRY_SECONDS, deadline))
        results[command] = replace(first, flaky=flaky)
    return Baseline(base, results, repeats)


def _cannot_test(result: Result) -> bool:
    unloadable = any(not _OWN_FAULT.search(case.failure) for case in result.failures)
    stopped = result.status is not None and (result.unfinished or unloadable)
    return cannot_start(result) or (result.idle and stopped)


def _flaky(repeats: Repeats, allowance: Allowance) -> frozenset[str]:
    first = repeats.first
    if first.command.kind != "test" or first.status is None:
        return frozenset()
    failed = [case for case in first.failures if case.status == "failed"]
    repeats.repeat(failed, any, allowance, alone=True)
    passing = [case for case in failed if any(repeats.outcomes(case, alone=True))]
    # What always passes alone may be spoiled by another test, and not be flaky.
    for alone in (True, False):
        steady = [case for case in passing if not repeats.unsteady(case)]
        repeats.repeat(steady, mixed, allowance, alone=alone)
    return frozenset(case.id for case in failed if repeats.unsteady(case))


def _measure(bench: Bench, base: str, command: Command, earlier: Results, deadline: Deadline) -> Result:
    limit = deadline.remaining * TIME_SHARE
    result = bench.check(command, deadline, limit)
    if command.kind != "test" or result.passed or result.status is None or result.failures:
        return result
    # No test explains the failure, so the probes may. Only the base decides that: a change could feign it.
    bench.show(base)
    bench.prepare(base, command, {**earlier, command: result}, deadline)
    bench.plain.add(command)
    plain = bench.check(command, deadline, limit)
    if plain.passed and result.status != 0:
        return plain
    bench.plain.remove(command)
    return result
