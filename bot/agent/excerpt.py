"""Chooses the lines of a long log that are worth their tokens: its failures, its start and its end."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import chain, groupby, pairwise, takewhile, zip_longest
from typing import BinaryIO, NamedTuple

from bot.agent.failures import ROUTINE, VERDICT, as_displayed, failure, hints_in
from bot.agent.lines import LINE_CHARS, Block, blocks, clip, readable
from bot.deadline import Deadline

MAX_CHARS = 14_000
ORDINARY_CHARS = 6_000
"""Lines that tell of no failure fill an excerpt only so far."""
GAP_CHARS = 24
WORTH_FOLDING_CHARS = 600
FIRST_LINES, LAST_LINES, EDGE_LINES = 3, 8, 300
LINES_BEFORE, LINES_AFTER = 2, 12
MAX_REPEATS = 100
MAX_SUSPECTS = 100_000
"""After so many lines that might have been failures, only verdicts are looked for, which is quicker."""
DIGITS = b"0123456789"
NUMBERS = re.compile(r"[\d\s]+")


class Worth(IntEnum):
    """Room goes to lines in this order. A repeat differs from an earlier failure in its numbers alone."""

    VERDICT = 0
    COMPLAINT = 1
    REPEATED_VERDICT = 2
    DETAIL = 3
    REPEATED_COMPLAINT = 4


class Line(NamedTuple):
    number: int
    text: str


def excerpt(stream: BinaryIO, deadline: Deadline) -> str:
    """Reads `stream` once, in constant memory. Each gap names the lines that it stands for."""
    failures = _Failures()
    start: list[Block] = []
    end: list[Block] = []
    for block, following in pairwise(chain(blocks(stream), [Block(0, b"")])):
        deadline.check()
        failures.search(block, following)
        start, end = start or [block], [*end[-1:], block]
    if not start:
        return ""
    last = Block(end[0].number, b"".join(block.data for block in end))
    width = max(LINE_CHARS, ORDINARY_CHARS // (2 * (last.number + last.data.count(b"\n"))))
    head, tail = _edge(start[0], width, ending=False), _edge(last, width, ending=True)

    chosen = _Choice()
    chosen.take(chain(tail[:LAST_LINES], head[:FIRST_LINES]), MAX_CHARS)
    for worth in Worth:
        chosen.take(failures.found[worth], MAX_CHARS)
    chosen.take(filter(None, chain.from_iterable(zip_longest(tail, head))), ORDINARY_CHARS)
    reports = chain.from_iterable(failures.found[worth] for worth in Worth if worth is not Worth.DETAIL)
    more = failures.overflowed or not chosen.lines.issuperset(reports)
    return "\n".join(
        [*_rendered(chosen.lines), *(["[More lines mention failures than are shown.]"] if more else [])]
    )


def without_routine(lines: list[str]) -> str | None:
    """A short log with its runs of passing tests folded, or None if that would save little."""
    numbered = (Line(*line) for line in enumerate(lines, 1))
    runs = groupby(numbered, lambda line: bool(ROUTINE.search(line.text)) and not failure(line.text))
    folded = "\n".join(_rendered(line for routine, run in runs for line in (_ends(run) if routine else run)))
    return folded if len("\n".join(lines)) - len(folded) > WORTH_FOLDING_CHARS else None


class _Failures:
    """The failures of a log, and the lines around them: of each worth, no more than an excerpt can hold."""

    def __init__(self) -> None:
        self.found: dict[Worth, list[Line]] = {worth: [] for worth in Worth}
        self.overflowed = False
        self._suspects = 0
        self._chars: Counter[Worth] = Counter()
        self._shapes: Counter[bytes] = Counter()

    def search(self, block: Block, following: Block) -> None:
        thorough = self._suspects < MAX_SUSPECTS
        hints = hints_in(block.data, complaints=thorough)
        if self._full(Worth.VERDICT) or not hints:
            return
        # Lines that differ in numbers alone are judged once, which is what keeps a flood of them cheap.
        shapes = replace(block, data=block.data.translate(None, DIGITS)).lines
        suspects = {shape for shape in set(shapes) for hint in hints if hint in shape}
        self._suspects += len(suspects)
        wanted = {shape for shape in suspects if self._wants(shape, thorough)}
        if not wanted:
            return
        lines = block.lines
        if block.data.endswith(b"\n"):
            lines += following.lines[:LINES_AFTER]
        for index, shape in enumerate(shapes):
            if shape in wanted:
                self._note(shape, lines, index, block.number)

    def _wants(self, shape: bytes, thorough: bool) -> bool:
        if self._shapes[shape] >= MAX_REPEATS:
            self.overflowed = True
            return False
        # A colour code is still one without its digits.
        return bool((failure if thorough else VERDICT.search)(as_displayed(readable(shape))))

    def _note(self, shape: bytes, lines: list[bytes], index: int, first: int) -> None:
        text = as_displayed(readable(lines[index]))
        if not (match := failure(text)):
            return
        repeats = self._shapes[shape]
        if match.re is VERDICT:
            worth = Worth.REPEATED_VERDICT if repeats else Worth.VERDICT
        else:
            worth = Worth.REPEATED_COMPLAINT if repeats else Worth.COMPLAINT
        if repeats or not self._full(worth):
            self._shapes[shape] += 1
        if self._full(worth) or repeats >= (3 if worth is Worth.REPEATED_COMPLAINT else MAX_REPEATS):
            self.overflowed = True
            return
        self._keep(worth, Line(first + index, clip(text, match.start())))
        if worth is not Worth.REPEATED_COMPLAINT and not self._full(Worth.DETAIL):
            for line in _details(lines, index, first):
                self._keep(Worth.DETAIL, line)

    def _keep(self, worth: Worth, line: Line) -> None:
        self.found[worth].append(line)
        self._chars[worth] += len(line.text) + 1

    def _full(self, worth: Worth) -> bool:
        return self._chars[worth] > MAX_CHARS


class _Choice:
    def __init__(self) -> None:
        self.lines: set[Line] = set()
        self._numbers: set[int] = set()
        self._chars = 0

    def take(self, lines: Iterable[Line], up_to_chars: int) -> None:
        for line in lines:
            if line in self.lines:
                continue
            alone = self._numbers.isdisjoint((line.number - 1, line.number + 1))
            cost = len(line.text) + 1 + (GAP_CHARS if alone else 0)
            if self._chars + cost > up_to_chars:
                return
            self.lines.add(line)
            self._numbers.add(line.number)
            self._chars += cost


def _rendered(lines: Iterable[Line]) -> Iterator[str]:
    for before, line in pairwise([Line(0, ""), *sorted(lines, key=_place)]):
        if line.number > before.number + 1:
            yield f"[lines {before.number + 1}-{line.number - 1} cut]"
        yield line.text


def _place(line: Line) -> tuple[int, bool, bool, str]:
    """Of several pieces of one long line, its start comes first and its end last."""
    return line.number, line.text.startswith("…"), not line.text.endswith("…"), line.text


def _details(lines: list[bytes], index: int, first: int) -> Iterator[Line]:
    """The lines on either side of a failure, as far as the next routine one."""
    after = range(index + 1, min(index + 1 + LINES_AFTER, len(lines)))
    before = range(index - 1, max(index - 1 - LINES_BEFORE, -1), -1)
    for side in (after, before):
        near = (Line(first + at, clip(as_displayed(readable(lines[at])))) for at in side)
        yield from _folded(takewhile(lambda line: not ROUTINE.search(line.text), near))


def _edge(block: Block, width: int, *, ending: bool) -> list[Line]:
    """The lines at the start or the end of a log, from the outside in."""
    lines = list(enumerate(block.lines, block.number))
    lines = lines[-EDGE_LINES:][::-1] if ending else lines[:EDGE_LINES]
    shown = []
    for number, data in lines:
        text = as_displayed(readable(data))
        shown.append(
            Line(number, clip(text, len(text) if ending and len(text) > ORDINARY_CHARS else 0, width))
        )
    folded = list(_folded(shown))
    return folded[:-1] if len(lines) == EDGE_LINES else folded  # or a run would seem to end there


def _folded(lines: Iterable[Line]) -> Iterator[Line]:
    """Of a run of lines that are all routine, or alike but for their numbers, only the first and the last."""
    for _, group in groupby(
        lines, lambda line: bool(ROUTINE.search(line.text)) or NUMBERS.sub("", line.text)
    ):
        yield from _ends(group)


def _ends(lines: Iterable[Line]) -> list[Line]:
    run = list(lines)
    return run if len(run) < 5 else [run[0], run[-1]]
