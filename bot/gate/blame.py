"""Before a change is blamed for a failure, the test gets its chances to pass, and the base as many to fail.

A test that fails with probability p is wrongly blamed with probability under 4 (p(1 - p)) ** chances.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.deadline import Deadline
from bot.gate.change import Edit
from bot.gate.judgement import Finding
from bot.gate.pairing import case_keys, counterparts
from bot.gate.repeats import Allowance, Repeats, as_a_whole, mixed
from bot.gate.results import Case, Result

Predicate = Callable[[Case], bool]
OWN_CHANCES = 2
"""For a test that the change wrote. It answers for that test's flakiness too."""
TIME_SHARE = 0.1
MAX_SECONDS = 120
"""A series of retries ends at this share of the time left, and after this long."""


@dataclass(frozen=True)
class Blame:
    result: Result
    """The runs on the changed tree, as one."""
    confirmed: Sequence[Case] = ()
    """What failed each time, and not by chance."""
    shared: frozenset[str] = frozenset()
    """The ids of what never passed, but fails by chance on the base too."""
    doubts: Sequence[Finding] = ()


class Inquiry:
    def __init__(
        self,
        changed: Repeats,
        base: Repeats,
        edits: Sequence[Edit],
        chances: int,
        deadline: Deadline,
        accidents: int = 1,
    ) -> None:
        """A test may fail `accidents` times and then pass, without a look at the base."""
        self._accidents = accidents
        self._changed, self._base = changed, base
        self._edits, self._chances, self._deadline = edits, chances, deadline
        self._on_base: dict[str, Case] = {}

    def blame(
        self, suspects: Callable[[Result], Sequence[Case]], own: Predicate, decisive: Predicate
    ) -> Blame:
        """One confirmed failure that is `decisive` settles it, so the cheapest to confirm are tried first."""
        first = self._changed.first
        if first.status is None and first.seconds > self._allowance(self._chances).seconds:
            return Blame(first)  # waiting for it to hang again would take too much of the time left
        tried: dict[str, Case] = {}
        confirmed: list[Case] = []
        while not any(map(decisive, confirmed)):
            result = self._changed.result
            left = [case for case in suspects(result) if case.id not in tried]
            if not left:
                break
            self._find_on_base(result)
            written = list(filter(own, left))
            batch = written or (left if tried else left[:1])
            chances = OWN_CHANCES if written else self._chances
            alone = self._confirm_alone(batch, chances)
            confirmed += alone or self._confirm_among_others(batch, chances)
            tried |= {case.id: case for case in alone or batch}
        stuck = (case for case in tried.values() if not self._changed.passes(case))
        shared = frozenset(case.id for case in stuck if self._unsteady_on_base(case))
        doubts = [self._doubt(case) for case in tried.values() if self._newly_flaky(case)]
        return Blame(self._changed.result, confirmed, shared, doubts)

    def is_new(self, case: Case) -> bool:
        """Whether the base is known to have no such test."""
        return case.id not in self._on_base and not self._base.first.cut_short

    def _confirm_alone(self, cases: Sequence[Case], chances: int) -> list[Case]:
        self._changed.repeat(cases, any, self._allowance(chances), alone=True)
        stuck = [case for case in cases if set(self._changed.outcomes(case, alone=True)) == {False}]
        self._try_base(stuck, chances, alone=True)
        return list(filter(self._steady_on_base, stuck))

    def _confirm_among_others(self, cases: Sequence[Case], chances: int) -> list[Case]:
        changed = self._changed
        changed.repeat(cases, any, self._allowance(chances), alone=False)
        beyond_accident = [case for case in cases if changed.failures(case) > self._accidents]
        for alone in (True, False):
            self._try_base(beyond_accident, self._chances, alone=alone)
        return [case for case in cases if not changed.passes(case) and not self._unsteady_on_base(case)]

    def _try_base(self, cases: Sequence[Case], chances: int, *, alone: bool) -> None:
        if self._base.first.status is not None:
            known = (self._on_base[case.id] for case in cases if case.id in self._on_base)
            steady = [case for case in known if not self._base.unsteady(case)]
            self._base.repeat(steady, mixed, self._allowance(chances), alone=alone)

    def _steady_on_base(self, case: Case) -> bool:
        """Also whether it does the same alone as among the others, so that runs of it alone say something."""
        if (known := self._on_base.get(case.id)) is None:
            return True
        return not mixed([*self._base.outcomes(known, alone=True), *self._base.outcomes(known, alone=False)])

    def _unsteady_on_base(self, case: Case) -> bool:
        return case.id in self._on_base and self._base.unsteady(self._on_base[case.id])

    def _newly_flaky(self, case: Case) -> bool:
        flaky = self._changed.passes(case) and self._changed.failures(case) > self._accidents
        return flaky and case.id in self._on_base and not self._base.failures(self._on_base[case.id])

    def _doubt(self, case: Case) -> Finding:
        detail = "It fails at times on the new code, and never on the base."
        return Finding("flaky", case.id, f"{detail}\n{case.failure}".strip(), "question")

    def _find_on_base(self, result: Result) -> None:
        before = self._base.first
        keys = case_keys(self._edits, unstable={case.group for case in before.cases})
        pairs = zip(result.cases, counterparts(result.cases, before.cases, keys), strict=True)
        files = {"", *(case.file for case in before.cases)}
        for case, known in pairs:
            if known and known.status != "skipped":
                self._on_base[case.id] = known
            elif result.command.kind == "lint" or (case.status == "broken" and case.file in files):
                self._on_base[case.id] = case
        self._on_base[result.command.line] = as_a_whole(result)

    def _allowance(self, chances: int) -> Allowance:
        return Allowance(chances, min(MAX_SECONDS, TIME_SHARE * self._deadline.remaining), self._deadline)
