"""What one run of one command showed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bot.gate.commands import Command
from bot.gate.judgement import Counts

Status = Literal["passed", "failed", "broken", "skipped"]
"""`broken` is an import or build error. An expected failure is `skipped`: it checks nothing."""
_NUMBER = re.compile(r"\b[\da-f][\da-f-]{7,}\b|\b(?=[a-z]{0,20}\d)[a-z\d]{8,}\b|\d+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Case:
    """One test's outcome, or one finding of a linter."""

    id: str
    """Not always unique, so cases are compared by counts."""
    status: Status
    group: str
    """The id without its parameters, which shift when a case is inserted."""
    name: str = ""
    """The test's name as its file declares it."""
    file: str = ""
    failure: str = ""
    place: str = ""

    @property
    def line(self) -> int:
        """The number of the line that `place` names, or 0."""
        number = self.place.rpartition(":")[2]
        return int(number) if number.isdecimal() and len(number) < 10 else 0

    @property
    def bad(self) -> bool:
        return self.status in ("failed", "broken")

    @property
    def ran(self) -> bool:
        return self.status in ("passed", "failed")


@dataclass(frozen=True)
class Report:
    cases: tuple[Case, ...]
    crashed: bool = False
    """Whether a runner began and never reached its end."""


@dataclass(frozen=True)
class Result:
    command: Command
    status: int | None
    """None if it ran out of time."""
    report: Report | None = None
    """None where only the exit status is known."""
    seconds: float = 0.0
    log: str = ""
    tail: str = ""
    output: str = ""
    """Kept where it fails and nothing in it was understood."""
    rewrote: Mapping[str, str] = field(default_factory=dict)
    """The difference that it made to each tracked file."""
    flaky: frozenset[str] = frozenset()
    """What failed and then passed on the same tree: ids, or the command's line."""

    @property
    def cases(self) -> tuple[Case, ...]:
        return self.report.cases if self.report else ()

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.bad]

    @property
    def unfinished(self) -> bool:
        return self.status is None or (self.report is not None and self.report.crashed)

    @property
    def unexplained(self) -> bool:
        """Whether it failed in a way that no test or finding accounts for."""
        return self.unfinished or (self.status != 0 and not self.failures)

    @property
    def cut_short(self) -> bool:
        """Whether it may have stopped before much of its work, so that its time says little."""
        return self.unexplained or any(case.status == "broken" for case in self.cases)

    @property
    def passed(self) -> bool:
        return self.status == 0 and not self.unfinished and not self.failures

    @property
    def idle(self) -> bool:
        """Whether a test runner is known to have run no test."""
        return self.command.kind == "test" and self.report is not None and not any(c.ran for c in self.cases)

    @property
    def counts(self) -> Counts | None:
        if self.report is None:
            return None
        statuses = [case.status for case in self.cases]
        return Counts(statuses.count("passed"), len(self.failures), statuses.count("skipped"))


Results = Mapping[Command, Result]


def without_numbers(text: str) -> str:
    """With `N` for each number, address, hash and UUID."""
    return _NUMBER.sub("N", text)


def tests_in(*sides: Results) -> list[Case]:
    runs = (result for side in sides for result in side.values() if result.command.kind == "test")
    return [case for result in runs for case in result.cases]
