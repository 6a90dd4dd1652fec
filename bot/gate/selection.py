"""Which tests a change touches, so that the extra runs need not take them all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.gate.change import Edit
from bot.gate.inline import may_hold_tests
from bot.gate.outline import Outline, outline
from bot.gate.results import Case, Result
from bot.gate.variants import source_of

_CODE = re.compile(r"\.(py|pth|[cm]?[jt]sx?|go|rs|java|kt|rb|sh)$")


@dataclass(frozen=True)
class Touched:
    """A changed file that holds tests or supports them."""

    edit: Edit
    old: Outline
    new: Outline
    names: frozenset[str]
    """Of the tests that it holds, before or after."""

    def holds(self, case: Case) -> bool:
        return case.file in self.edit.paths if case.file else case.name in self.names

    def rewords(self, case: Case) -> bool:
        """By name alone, since another file may inherit the test."""
        return self.old.gist(case.name) != self.new.gist(case.name)


def recast(edits: Sequence[Edit], cases: Sequence[Case]) -> list[Edit]:
    """Source in which tests ran steers the checks, whatever its path says, unless they can be split off."""
    holders = {case.file for case in cases if case.ran}
    mixed = {
        e.path for e in source_of(edits) if e.path in holders and not may_hold_tests(e.path, e.old or "")
    }
    return [replace(edit, role="config") if edit.path in mixed else edit for edit in edits]


def touched_files(edits: Sequence[Edit], cases: Sequence[Case]) -> list[Touched]:
    """`cases` are those of the base and of the change together."""
    by_file: dict[str, set[str]] = {}
    for case in cases:
        by_file.setdefault(case.file, set()).add(case.name)
    touched = []
    for edit in edits:
        own = {name for path in edit.paths for name in by_file.get(path, ())}
        known = own | by_file.get("", set())
        old, new = outline(edit.old or "", known), outline(edit.new or "", known)
        names = frozenset([*own, *old.tests, *new.tests])
        if names or edit.role in ("test", "config"):
            touched.append(Touched(edit, old, new, names))
    return touched


def at_risk(touched: Sequence[Touched], before: Result, after: Result) -> list[Case] | None:
    """The base's tests whose meaning the change may have altered, or that it mended. None for all."""
    if before.idle and not before.failures and not before.unfinished:
        return []
    older = [file for file in touched if file.edit.old is not None]
    unseen = not before.passed and any(not any(c.ran and f.holds(c) for c in before.cases) for f in older)
    if before.unfinished or unseen or any(not file.names and _steers(file.edit) for file in touched):
        return None
    upset = [file for file in older if file.edit.origin or not file.old.same_surroundings(file.new)]
    mended = {case.id for case in before.failures} - {case.id for case in after.failures}
    return [
        case
        for case in before.cases
        if case.id in mended or any(f.rewords(case) for f in older) or any(f.holds(case) for f in upset)
    ]


def likely_proof(touched: Sequence[Touched], before: Result, after: Result) -> list[list[Case]]:
    """Ever wider sets of passing tests in which to look for one that fails without the change."""
    flaky = before.flaky | after.flaky
    passing = [case for case in after.cases if case.status == "passed" and case.id not in flaky]
    steady = {case.id for case in before.cases if case.status == "passed"}
    fresh = [c for c in passing if c.id not in steady or any(file.rewords(c) for file in touched)]
    if any(not file.names for file in touched):
        wider = passing
    else:
        groups = {case.group for case in fresh}
        wider = [c for c in passing if c.group in groups or any(file.holds(c) for file in touched)]
    return [cases for cases in (fresh, wider if len(wider) > len(fresh) else []) if cases]


def _steers(edit: Edit) -> bool:
    """New data is read only by new tests, but new code may be loaded just for being there."""
    return edit.old is not None or edit.role == "config" or bool(edit.new and _CODE.search(edit.path))
