"""Files that git stores through a filter program, so that a blob is not what its author wrote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.gate.change import MAX_FILE_BYTES, Edit
from bot.gate.judgement import Finding
from bot.workspace.attributes import Attributes
from bot.workspace.repository import Repository

LARGEST_LFS_FILE_READ = 4 * MAX_FILE_BYTES
_ENCRYPTS = re.compile("crypt|sops|secret|vault|agebox", re.IGNORECASE)


def unfiltered(repository: Repository, tree: str, edits: Sequence[Edit]) -> Iterator[Finding]:
    """For a change from the sandbox, where only Git LFS has run."""
    entries = repository.trees.entries(tree)
    attributes = Attributes(repository, entries)
    written = {edit.path: entries.get(edit.path) for edit in edits if edit.new != edit.old}
    for path, name in attributes.filters(written).items():
        if name == "lfs" and not attributes.uses_lfs:
            yield Finding(
                "unfiltered", path, "It belongs in Git LFS, but `git-lfs` is not installed.", "fail"
            )
        elif _ENCRYPTS.search(name):
            detail = f"The filter `{name}` cannot run here, so it would go out unencrypted. Undo the change."
            yield Finding("unfiltered", path, detail, "fail")
        elif name != "lfs":
            detail = f"The filter `{name}` cannot run here, so it is committed as it was written."
            yield Finding("unfiltered", path, detail, "review")


def with_lfs_content(repository: Repository, base: str, tree: str, edits: Sequence[Edit]) -> list[Edit]:
    """With the text that each pointer stands for, where that is at hand."""

    def texts(old: str, new: str) -> dict[str, str]:
        files = repository.changed_lfs_files(old, new).items()
        small = {path: file for path, file in files if file.stat().st_size <= LARGEST_LFS_FILE_READ}
        return {path: file.read_text("utf-8", "surrogateescape") for path, file in small.items()}

    before, after = texts(tree, base), texts(base, tree)
    return [replace(e, old=before.get(e.old_path, e.old), new=after.get(e.path, e.new)) for e in edits]
