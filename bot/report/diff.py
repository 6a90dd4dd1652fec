"""A git patch as files of numbered lines, for the HTML report."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

MAX_LINES = 5000
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_REMARKS = ("new file", "deleted file", "old mode", "new mode", "rename from", "GIT binary", "Binary files")
_MOVED = "rename to "


class Row(NamedTuple):
    kind: Literal["added", "removed", "same", "remark"]
    old: int | None
    new: int | None
    text: str


@dataclass(frozen=True)
class FileDiff:
    path: str
    rows: list[Row]
    added: int
    removed: int
    left_out: int


def read_diff(patch: str) -> list[FileDiff]:
    """Every file and its counts, but only the first `MAX_LINES` lines of the whole."""
    files, room = [], MAX_LINES
    for section in re.split(r"^diff --git ", patch, flags=re.MULTILINE)[1:]:
        names, *lines = section.removesuffix("\n").split("\n")
        rows = _rows(lines)
        added, removed = (sum(row.kind == kind for row in rows) for kind in ("added", "removed"))
        files.append(FileDiff(_path(names, lines), rows[:room], added, removed, max(0, len(rows) - room)))
        room = max(0, room - len(rows))
    return files


def _path(names: str, lines: list[str]) -> str:
    """`a/NAME b/NAME` unless the file was moved, in C's quoting where the name is unusual."""
    moved = next((line.removeprefix(_MOVED) for line in lines[:5] if line.startswith(_MOVED)), None)
    name = moved or names[len(names) // 2 + 1 :]
    if name.startswith('"'):
        name = name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    return name if moved else name.removeprefix("b/")


def _rows(lines: list[str]) -> list[Row]:
    rows, old, new, in_hunk = [], 0, 0, False
    for text in lines:
        sign, content = text[:1], text[1:].removesuffix("\r")
        if hunk := _HUNK.match(text):
            old, new, in_hunk = int(hunk[1]) - 1, int(hunk[2]) - 1, True
            rows.append(Row("remark", None, None, text))
        elif in_hunk and sign == "+":
            rows.append(Row("added", None, new := new + 1, content))
        elif in_hunk and sign == "-":
            rows.append(Row("removed", old := old + 1, None, content))
        elif in_hunk and sign == " ":
            rows.append(Row("same", old := old + 1, new := new + 1, content))
        elif in_hunk or text.startswith(_REMARKS):
            rows.append(Row("remark", None, None, text))
    return rows
