"""What a diff hardly shows: a lost executable bit, and a link that leads nowhere in another checkout."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from bot.gate.change import Edit
from bot.gate.judgement import Finding
from bot.workspace.trees import EXECUTABLE, FILE


def lost_bits(edits: Sequence[Edit]) -> Iterator[Finding]:
    for edit in edits:
        if (edit.old_mode, edit.new_mode) == (EXECUTABLE, FILE):
            detail = "It is no longer executable. Run `chmod +x` on it, unless that is meant."
            yield Finding("not_executable", edit.path, detail, "question")


def stray_links(links: Sequence[Edit], paths: Collection[str]) -> Iterator[Finding]:
    """`paths` are those of the changed tree."""
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    for edit in links:
        target = PurePosixPath(posixpath.normpath(PurePosixPath(edit.path).parent / (edit.new or "")))
        # A link or a submodule on the way may hold the rest.
        if str(target) not in folders and not any(str(part) in paths for part in (target, *target.parents)):
            detail = (
                f"It links to `{edit.new}`, which is not in the repository. Use a relative path within it."
            )
            yield Finding("stray_link", edit.path, detail, "question")
