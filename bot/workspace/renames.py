"""Finds the files that a change moved, edited or not."""

from dataclasses import dataclass
from posixpath import basename

from bot.workspace.git import Git, split

MIN_SIMILARITY = 30
"""In percent, unless a file keeps its name. Git's own 50 loses a short file of which one line changed."""


@dataclass(frozen=True)
class Rename:
    old: str
    new: str
    changed_lines: int
    exact: bool
    """Whether the content is the same."""
    replaced: bool = False
    """Whether something else now stands at the old path, such as a re-export."""


def find_renames(git: Git, old: str, new: str) -> list[Rename]:
    listed = split(git("diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new, "--"))
    fates = dict(zip(listed[1::2], listed[::2], strict=True))
    if "A" not in fates.values():
        return []
    # Git calls it a copy where the old path was rewritten.
    options = ["-r", "-z", "--break-rewrites", "--find-renames=1%", "--diff-filter=RC", "--raw", "--numstat"]
    records = split(git("diff-tree", *options, old, new, "--"))
    # Each of the two formats gives three records a rename: its own figures, and both paths.
    raw, counted = records[: len(records) // 2], records[len(records) // 2 :]
    renames = []
    for about, counts, origin, path in zip(raw[::3], counted[::3], raw[1::3], raw[2::3], strict=True):
        _, _, old_id, new_id, status = about.split()
        alike = int(status[1:]) >= MIN_SIMILARITY or basename(origin) == basename(path)
        if alike and fates[path] == "A":
            lines = sum(int(count) for count in counts.split() if count != "-")
            renames.append(Rename(origin, path, lines, old_id == new_id, fates[origin] != "D"))
    return renames
