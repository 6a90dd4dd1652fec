"""Offers a change where it may not be pushed: as suggestions on the diff, or else as a patch."""

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from bot.github.api import Json, Refused
from bot.github.clone import Clone
from bot.github.delivery import Receipt
from bot.github.marker import Marker
from bot.github.shapes import Pull, Review
from bot.report.markup import fenced, folded, literal
from bot.run.outcome import Change
from bot.workspace.repository import Repository

MOST_SUGGESTIONS = 20
MAX_PATCH = 25_000
_HUNK = re.compile(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class _DoesNotFit(Exception):
    pass


@dataclass(frozen=True)
class Suggesting:
    clone: Clone
    pull: Pull
    request: str
    reason: str = ""
    """Why it is not pushed, where the person expects a push."""

    def __call__(self, receipt: Receipt) -> Receipt:
        change, repository = receipt.outcome.change, self.clone.repository
        assert change
        receipt = receipt.but(literal(self.reason))
        if repository.changed_lfs_files(change.parents[0], change.tree):  # pointers alone would be broken
            return receipt.but("Nothing was pushed. Apply the record's `change.patch` with `git apply`.")
        if comments := suggestions(repository, change):
            with suppress(Refused):
                self._post(change, comments)
                return receipt.but("Nothing was pushed. The change is in this run's review, as suggestions.")
        patch = repository.patch(change.parents[0], change.tree).decode(errors="replace")
        block = fenced(patch, "diff")
        intact = patch in block and "\N{REPLACEMENT CHARACTER}" not in patch
        shown = folded("Patch", block) if intact and len(block.encode()) <= MAX_PATCH else ""
        return receipt.but("Nothing was pushed. Apply the patch with `git apply`.", shown)

    def _post(self, change: Change, comments: tuple[Json, ...]) -> None:
        hub, note = self.clone.hub, Marker(request=self.request)
        path = f"{hub.path}/pulls/{self.pull.number}/reviews"
        text = f"{note}\n\nThe gate judged these suggestions together, so commit them as one batch."
        fields = {"commit_id": change.parents[0], "event": "COMMENT", "body": text, "comments": comments}

        def find() -> Review | None:
            return hub.posted(hub.api.pages(path, Review), self.request)

        if not find():
            hub.api.create(path, Review, fields, find)


def suggestions(repository: Repository, change: Change) -> tuple[Json, ...]:
    """All of the change or nothing, since only the whole was judged."""
    head = change.parents[0]
    files = repository.trees.difference(head, change.tree)
    if len(change.parents) > 1 or len(files) > MOST_SUGGESTIONS:
        return ()
    if not all(old and new and old.is_file and old.mode == new.mode for old, new in files.values()):
        return ()
    try:
        found = [comment for path in files for comment in _in_file(repository, change, path)]
    except (_DoesNotFit, UnicodeDecodeError):
        return ()
    return tuple(found) if len(found) <= MOST_SUGGESTIONS else ()


def _in_file(repository: Repository, change: Change, path: str) -> Iterator[Json]:
    """GitHub takes a suggestion only on lines that the pull request's diff shows."""
    head = change.parents[0]
    old, new = _lines(repository, head, path), _lines(repository, change.tree, path)
    hunks = _HUNK.findall(repository.diff(change.base, head, [path]))
    shown = [range(int(start), int(start) + int(length or 1)) for start, length in hunks]
    reached = 0
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        if kind == "insert" and start > 0:  # a suggestion replaces lines, so it takes in a neighbour
            start, new_start = start - 1, new_start - 1
        elif kind == "insert":
            end, new_end = end + 1, new_end + 1
        if start < reached or not any(start + 1 in lines and end in lines for lines in shown):
            raise _DoesNotFit
        reached = end
        text = "".join(f"{line}\n" for line in new[new_start:new_end])
        block = fenced(text, "suggestion") if text else "```suggestion\n```"
        if f"suggestion\n{text}`" not in block:
            raise _DoesNotFit
        span = {"start_line": start + 1, "start_side": "RIGHT"} if end > start + 1 else {}
        yield {"path": path, "line": end, "side": "RIGHT", "body": block, **span}


def _lines(repository: Repository, tree: str, path: str) -> list[str]:
    *lines, unended = (repository.read(tree, path) or b"").decode().split("\n")
    if unended or any(line.endswith("\r") for line in lines):
        raise _DoesNotFit
    return lines
