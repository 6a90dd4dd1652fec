"""How much of a file or of a command's output the model gets, and how it is told where the rest is."""

import io
import re
from itertools import groupby
from typing import BinaryIO

from bot.agent.excerpt import excerpt, without_routine
from bot.agent.failures import as_displayed
from bot.agent.lines import blocks, is_binary, readable, split
from bot.agent.outline import outline
from bot.agent.shown import Shown
from bot.deadline import Deadline

WHOLE_BYTES = 10_000
"""Up to this size, nothing is cut but runs of passing tests."""
RANGE_BYTES = 40_000
"""The same for lines that the model asked for by number."""
MAX_SOURCE_BYTES = 2_000_000
SEARCH = re.compile(r"\b(?:e?grep|rg)\b")
MATCH = re.compile(r"([\w./@+-]*[./][\w@+-]+):(\d+:.*)")


class Viewer:
    """Shows things to one context."""

    def __init__(self, shown: Shown, deadline: Deadline) -> None:
        self._shown = shown
        self._deadline = deadline

    def file(self, stream: BinaryIO, name: str, offset: int | None = None, limit: int | None = None) -> str:
        size, start = _measure(stream, WHOLE_BYTES)
        if not size:
            return "[The file is empty.]"
        if is_binary(start):
            return f"[A binary file of {size:,} bytes. Look at it with `file` or `od`.]"
        if offset is not None or limit is not None:
            return self._range(stream, name, offset or 1, limit)
        if size <= WHOLE_BYTES:
            return self._shown.once(name, split(readable(start)))
        lines = split(readable(stream.read())) if size <= MAX_SOURCE_BYTES else []
        if found := outline(name, lines):
            note = f"[{name} has {len(lines)} lines, so this is its outline. Read a range for the text.]"
            return f"{note}\n{self._shown.once(f'the outline of {name}', split(found))}"
        stream.seek(0)
        return (
            f"{excerpt(stream, self._deadline)}\n[Cut from {size:,} bytes. Read a range of {name} for more.]"
        )

    def output(self, stream: BinaryIO, saved_as: str, command: str, *, is_range: bool = False) -> str:
        size, start = _measure(stream, RANGE_BYTES)
        note = f"[All {size:,} bytes are in {saved_as}: read a range of it, or grep.]"
        if size <= RANGE_BYTES:
            text = readable(start)
            if is_binary(start) and "\ufffd" in text:  # NULs alone may just separate names
                return f"[{size:,} bytes of binary output are in {saved_as}.]"
            lines = _grouped(list(map(as_displayed, split(text))))
            if is_range or sum(len(line) + 1 for line in lines) <= WHOLE_BYTES:
                if not (is_range or SEARCH.search(command)) and (folded := without_routine(lines)):
                    return f"{folded}\n{note}"
                return self._shown.once(f"the output of `{command}`", lines)
        return f"{excerpt(stream, self._deadline)}\n{note}"

    def _range(self, stream: BinaryIO, name: str, first: int, limit: int | None) -> str:
        data = self._from_line(stream, first)
        if not data:
            return f"[{name} ends before line {first}.]"
        lines = data.removesuffix(b"\n").split(b"\n")
        wanted = b"\n".join(lines[:limit])
        if len(wanted) <= RANGE_BYTES:
            note = "\n[End of file.]" if limit and len(lines) < limit else ""
        elif b"\n" in wanted[: RANGE_BYTES + 1]:
            wanted = wanted[: RANGE_BYTES + 1].rpartition(b"\n")[0]
            following = first + wanted.count(b"\n") + 1
            note = f"\n[A range ends at {RANGE_BYTES:,} bytes. Go on from line {following}.]"
        else:
            wanted = wanted[:RANGE_BYTES]
            note = f"\n[Line {first} is cut. `cut -b {RANGE_BYTES + 1}-` gives its rest.]"
        return self._shown.once(name, split(readable(wanted + b"\n")), first) + note

    def _from_line(self, stream: BinaryIO, number: int) -> bytes:
        """What follows the start of a line: all of it, or at least enough to overrun a range."""
        for block in blocks(stream):
            self._deadline.check()
            if number - block.number <= block.data.count(b"\n"):
                return block.data.split(b"\n", number - block.number)[-1] + stream.read(RANGE_BYTES + 2)
        return b""


def _measure(stream: BinaryIO, count: int) -> tuple[int, bytes]:
    """The stream's size and its first bytes."""
    start = stream.read(count)
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size, start


def _grouped(lines: list[str]) -> list[str]:
    """Search results with each file's name once, above its matches. Any other output stays as it is."""
    matches = [match for line in lines if (match := MATCH.fullmatch(line))]
    if len(matches) < max(len(lines), 10):
        return lines
    by_file = groupby(matches, lambda match: match[1])
    return [line for path, found in by_file for line in (path, *(match[2] for match in found))]
