"""What a shell command is about, as far as its text tells. A wrong guess only changes what is shown."""

import posixpath
import re
from dataclasses import dataclass

_PATH = r"[\w./@+][\w./@+-]*"
_VIEW = re.compile(
    rf"(?:cd (?P<folder>{_PATH}) && )?"
    r"(?:cat(?P<numbers> -n)?|sed -n (?P<q>['\"]?)(?P<first>[1-9]\d*),(?P<last>[1-9]\d*)p(?P=q))"
    rf" (?P<quote>['\"]?)(?P<path>{_PATH})(?P=quote)"
)
_RANGE = re.compile(r"\bsed +-n\b|\b(?:head|tail) +(?:-[nc] *\+?|-|--lines[= ])\d|\bawk\b.*\bNR\b")
_WORD = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_BARE_WORD = re.compile(r"[^\s;&|<>()'\"=:,]+")
_CD = re.compile(r"\bcd +['\"]?([^\s;&|'\"]+)")
MAX_SCANNED_CHARS = 4_000


@dataclass(frozen=True)
class FileView:
    """A command that does just what `read` does."""

    path: str
    offset: int | None = None
    limit: int | None = None
    numbered: bool = False


def file_view(command: str) -> FileView | None:
    if not (match := _VIEW.fullmatch(command.strip())):
        return None
    path = posixpath.join(match["folder"] or "", match["path"])
    if not match["first"]:
        return FileView(path, numbered=bool(match["numbers"]))
    first, last = int(match["first"]), int(match["last"])
    return FileView(path, first, max(1, last - first + 1))


def asks_for_range(command: str) -> bool:
    return bool(_RANGE.search(command))


def possible_paths(command: str) -> set[str]:
    """Every word, as seen from the start and from each folder that the command changes to."""
    text = command[:MAX_SCANNED_CHARS]
    words = {*_BARE_WORD.findall(text), *map("".join, _WORD.findall(text))}
    return {posixpath.join(folder, word) for folder in ("", *_CD.findall(text)[:5]) for word in words}
