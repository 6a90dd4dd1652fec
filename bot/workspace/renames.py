"""Finds the files that a change moved, edited or not."""

from dataclasses import dataclass

from bot.workspace.git import Git, split

SIMILARITY = "30%"
"""Git's own 50% loses a short file of which one line changed."""


@dataclass(frozen=True)
class Rename:
    old: str
    new: str
    changed_lines: int = 0
    exact: bool = True
    """Whether the content is the same."""


def find_renames(git: Git, old: str, new: str) -> list[Rename]:
    options = ["-r", "-z", f"--find-renames={SIMILARITY}", "--diff-filter=R", "--raw", "--numstat"]
    records = split(git("diff-tree", *options, old, new, "--"))
    # Each of the two formats gives three records a rename: its own figures, and both paths.
    raw, counted = records[: len(records) // 2], records[len(records) // 2 :]
    renames = []
    for about, counts, origin, path in zip(raw[::3], counted[::3], raw[1::3], raw[2::3], strict=True):
        _, _, old_id, new_id, _ = about.split()
        lines = sum(int(count) for count in counts.split() if count != "-")
        renames.append(Rename(origin, path, lines, old_id == new_id))
    return renames
