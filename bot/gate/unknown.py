"""Failures that can be called neither old nor new, since the base's run failed before it could show them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from bot.gate.change import Edit, with_all_moves
from bot.gate.results import Case, Result, without_numbers


def hidden_on_base(cases: Sequence[Case], result: Result, before: Result, edits: Sequence[Edit]) -> set[Case]:
    """Of the new `cases`, those in lines that the base has, but that its run did not come to."""
    if before.passed:
        return set()
    changed = {edit.path: edit for edit in with_all_moves(edits)}
    if result.command.kind == "lint":
        return _unseen_findings(cases, result, before, changed)
    reached = {case.group for case in before.cases}
    unreached = (case for case in cases if case.status == "failed" and case.group not in reached)
    return {case for case in unreached if _in_base(case, changed)}


def fails_alike(result: Result, before: Result) -> bool:
    """Whether a failure that nothing explains may be the base's own.

    A suite that gives only an exit status is never excused: it may be the very thing to mend.
    """
    if before.passed or not result.unexplained:
        return False
    if result.command.kind != "test":
        return result.status is not None or before.status is None
    return stops_alike(result, before) or (
        bool(result.cases) and before.unexplained and not (before.unfinished or result.unfinished)
    )


def stops_alike(result: Result, before: Result) -> bool:
    """Whether both runs of a suite crash or hang, and the change's reached all that the base's did."""
    same_ending = result.unfinished and before.unfinished and result.status == before.status
    reached = {case.group for case in result.cases}
    return same_ending and bool(reached) and all(case.group in reached for case in before.cases if case.ran)


def new_lines(result: Result, before: Result) -> list[str]:
    """What a command prints now and did not on the base, numbers aside."""
    left = Counter(map(_shape, before.output.splitlines()))
    lines = []
    for line in filter(str.strip, result.output.splitlines()):
        left[_shape(line)] -= 1
        if left[_shape(line)] < 0:
            lines.append(line)
    return lines


def _in_base(test: Case, changed: Mapping[str, Edit]) -> bool:
    if test.file:
        return test.file not in changed or test.name in (changed[test.file].old or "")
    return not any(
        test.name in (edit.new or "") and test.name not in (edit.old or "") for edit in changed.values()
    )


def _unseen_findings(
    cases: Sequence[Case], result: Result, before: Result, changed: Mapping[str, Edit]
) -> set[Case]:
    """A linter may stop at a syntax error, and a chain of linters at the first that fails."""
    ids = {case.id for case in result.failures}
    standing = {case.file for case in before.failures if case.id in ids}
    mended = {case.file for case in before.failures} - standing
    unseen = [case for case in cases if not standing or case.file in mended]
    edited = {case.file for case in unseen} & changed.keys()
    written = {path: _written_lines(changed[path]) for path in edited}
    return {case for case in unseen if case.line not in written.get(case.file, ())}


def _shape(line: str) -> str:
    return " ".join(without_numbers(line).split())


def _written_lines(edit: Edit) -> set[int]:
    """Line 0 stands for the whole file."""
    added = set(edit.added)
    lines = enumerate((edit.new or "").split("\n"), 1)
    return {0, *(number for number, line in lines if line.rstrip("\r") in added)}
