"""Tells which case of one run is which of another, where a move or the run itself changed their ids."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from bot.gate.change import Edit, with_all_moves
from bot.gate.outline import outline
from bot.gate.results import Case, Result, without_numbers

Key = Callable[[Case], Hashable]
"""Cases with one key are counterparts, in their order. A case whose key is None has none."""
_WORD = re.compile(r"\w+")


def counterparts(cases: Sequence[Case], others: Sequence[Case], keys: Sequence[Key]) -> list[Case | None]:
    """Each case's counterpart among `others`. A key only pairs what those before it have left over."""
    found: list[Case | None] = [None] * len(cases)
    free = dict(enumerate(others))
    for key in keys:
        single = [index for index, other in enumerate(found) if other is None]
        if not single or not free:
            break
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, other in free.items():
            waiting[key(other)].append(index)
        waiting.pop(None, None)
        for index in single:
            if queue := waiting.get(key(cases[index])):
                found[index] = free.pop(queue.popleft())
    return found


def same_tests(unstable: Container[str]) -> list[Key]:
    """For two runs of the same tests. `unstable` holds the groups whose ids may be made anew in each run."""
    return [lambda case: case.id, lambda case: case.group if case.group in unstable else None]


def case_keys(edits: Sequence[Edit], unstable: Container[str] = ()) -> list[Key]:
    """For runs on the two sides of a change."""
    file = partial(_file, _moves(edits))

    def failure(case: Case, *place: str) -> Hashable:
        return (*place, _gist(case)) if case.bad else None

    return [
        *same_tests(unstable),
        lambda case: (file(case), _title(case)) if case.file else None,
        _by_text(edits),
        # A failure is paired more readily: that may make it an old one, but never makes it pass.
        lambda case: failure(case, case.name),
        lambda case: (file(case), case.name) if case.bad and case.file else None,
        lambda case: case.group if case.bad else None,
        lambda case: failure(case, file(case)),
    ]


def aligned(result: Result, reference: Result, keys: Sequence[Key]) -> Result:
    """`result`, with each case named as `reference` names it."""
    return _renamed(result, counterparts(result.cases, reference.cases, keys))


def repeated(result: Result, first: Result) -> Result:
    """Another run of the same tests, named as the first run names them."""
    return aligned(result, first, same_tests({case.group for case in first.cases}))


def carried_over(before: Result, after: Result, edits: Sequence[Edit]) -> Result:
    """The base's result, in the names that its cases and files have after the change."""
    moves = _moves(edits)
    if before.command.kind == "lint":
        old = _quoting(before.cases, {edit.old_path: edit.old for edit in edits})
        new = _quoting(after.cases, {edit.path: edit.new for edit in edits})
        before = _renamed(before, counterparts(old, new, _finding_keys(moves)))
    else:
        before = aligned(before, after, case_keys(edits))
    rewrote = {moves.get(p, p): diff.replace(p, moves.get(p, p)) for p, diff in before.rewrote.items()}
    return replace(before, rewrote=rewrote)


def _by_text(edits: Sequence[Edit]) -> Key:
    """A test that was renamed, or that moved to another file, keeps its text."""
    outlined = cache(outline)
    texts = {path: [edit.new or "", edit.old or ""] for edit in edits for path in edit.paths}
    texts[""] = [text for edit in edits if edit.role == "test" for text in texts[edit.path]]

    def key(case: Case) -> Hashable:
        gists = (outlined(text).gist(case.name) for text in texts.get(case.file, ()))
        return next(((gist, _parameters(case)) for gist in gists if gist), None)

    return key


def _finding_keys(moves: Mapping[str, str]) -> list[Key]:
    """A finding follows its file, or its line into another file."""
    return [
        lambda case: (case.id, case.name),
        lambda case: (_gist(case), case.name) if case.name else None,
        lambda case: case.id,
        lambda case: (_gist(case), _file(moves, case)),
    ]


def _quoting(findings: Sequence[Case], texts: Mapping[str, str | None]) -> list[Case]:
    """The findings, with the text of their line as their name if it is in one of `texts`."""
    lines = {file: (texts.get(file) or "").split("\n") for file in {case.file for case in findings}}

    def quoted(case: Case) -> Case:
        text = "".join(lines[case.file][case.line - 1 : case.line]).strip()
        return replace(case, name=text) if text else case

    return [quoted(case) for case in findings]


def _renamed(result: Result, others: Sequence[Case | None]) -> Result:
    if result.report is None:
        return result
    pairs = list(zip(result.cases, others, strict=True))
    cases = tuple(
        replace(case, id=other.id, group=other.group, name=other.name, file=other.file)
        if other and other.id != case.id
        else case
        for case, other in pairs
    )
    ids = {case.id: other.id for case, other in pairs if other and case.id in result.flaky}
    flaky = frozenset(ids.get(name, name) for name in result.flaky)
    return replace(result, report=replace(result.report, cases=cases), flaky=flaky)


def _moves(edits: Sequence[Edit]) -> dict[str, str]:
    return {edit.origin: edit.path for edit in with_all_moves(edits) if edit.origin}


def _file(moves: Mapping[str, str], case: Case) -> str:
    return moves.get(case.file, case.file)


def _title(case: Case) -> str:
    """A test's own name and its parameters, without the file and the classes around it."""
    return case.name + _parameters(case)


def _parameters(case: Case) -> str:
    return case.id.removeprefix(case.group) if case.id.startswith(case.group) else ""


def _gist(case: Case) -> tuple[str, ...]:
    """The words of a failure, less those that differ from run to run, or that name its file."""
    own = set(_WORD.findall(case.file))
    return tuple(word for word in _WORD.findall(without_numbers(case.failure)) if word not in own)
