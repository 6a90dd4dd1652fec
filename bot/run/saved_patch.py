"""The work as a patch for the record. It restores the exact tree, but for what no record may hold."""

import os
from collections.abc import Iterator, Mapping

from bot.gate.change import MAX_FILE_BYTES
from bot.gate.tree_text import TreeText
from bot.redaction import Redactor
from bot.text import listed
from bot.workspace.attributes import Attributes
from bot.workspace.repository import Repository
from bot.workspace.trees import SUBMODULE, Entry

LARGEST_FILE = 4 * MAX_FILE_BYTES
OMITTED = "The saved patch lacks a secret, or a file that is too large to keep, in:"
_HEADING = f"{OMITTED} ".encode()
"""It starts the patch, to reach whoever gets that, even from a killed run. `git apply` passes over it."""


class PatchWriter:
    """Masks a real secret that the work adds. A file that is too large, or cannot be masked, stays out."""

    def __init__(self, repository: Repository, redactor: Redactor, head: str, inherited: str) -> None:
        """`inherited` is the tree before any work: that of `head`, or of a merge into it."""
        self._repository, self._redactor = repository, redactor
        self._head, self._inherited = head, inherited
        self._old_text = TreeText(repository, inherited)
        self._saved_as: dict[tuple[str, Entry], Entry | None] = {}
        self._incomplete: set[tuple[str, Entry]] = set()
        self.omitted = ""
        """Names the files that the latest patch does not hold whole."""

    def patch(self, tree: str) -> bytes:
        trees = self._repository.trees
        pairs = trees.difference(self._inherited, tree)
        old_blobs = {old.id for old, _ in pairs.values() if old}
        own = {
            p: new
            for p, (_, new) in pairs.items()
            if new and new.mode != SUBMODULE and new.id not in old_blobs
        }
        if unseen := {path: entry for path, entry in own.items() if (path, entry) not in self._saved_as}:
            self._examine(unseen)
        incomplete = [path for path, entry in own.items() if (path, entry) in self._incomplete]
        self.omitted = " ".join(self._redactor(listed(incomplete)).splitlines())
        heading = _HEADING + os.fsencode(f"{self.omitted}\n") if incomplete else b""
        saved = {path: self._saved_as[path, entry] or pairs[path][0] for path, entry in own.items()}
        return heading + self._repository.patch(self._head, tree if saved == own else trees.edit(tree, saved))

    def _examine(self, entries: Mapping[str, Entry]) -> None:
        for path, content, is_blob in self._contents(entries):
            entry = entries[path]
            kept = None if content is None else self._without_secrets(path, content)
            if kept is None or kept != content:
                self._incomplete.add((path, entry))
            if kept is None or (kept == content and is_blob):
                self._saved_as[path, entry] = None if kept is None else entry
            else:
                self._saved_as[path, entry] = entry._replace(id=self._repository.trees.blob(kept))

    def _contents(self, entries: Mapping[str, Entry]) -> Iterator[tuple[str, bytes | None, bool]]:
        """Each file's content unless it is too large, and whether that is its blob.

        An LFS pointer would be of no use elsewhere, since its object has not been pushed.
        """
        trees, in_lfs = self._repository.trees, self._repository.lfs_files(entries)
        for path, file in in_lfs.items():
            yield path, file.read_bytes() if file.stat().st_size <= LARGEST_FILE else None, False
        blobs = {path: entry.id for path, entry in entries.items() if path not in in_lfs}
        sizes = trees.sizes(blobs.values())
        small = {path: blob for path, blob in blobs.items() if sizes[blob] <= LARGEST_FILE}
        yield from ((path, None, True) for path in blobs.keys() - small.keys())
        for path, content in zip(small, trees.contents([*small.values()]), strict=True):
            yield path, content.read(), True

    def _without_secrets(self, path: str, content: bytes) -> bytes | None:
        if self._redactor.for_model(path) != path:
            return None
        binary, text = b"\0" in content, content.decode(errors="surrogateescape")
        masked = self._redactor.withhold(text, "", self._old_text)
        return None if binary and masked != text else masked.encode(errors="surrogateescape")


def split_omissions(patch: bytes) -> tuple[str, bytes]:
    """The names of the files that a patch does not hold whole, and the patch proper."""
    if not patch.startswith(_HEADING):
        return "", patch
    names, _, rest = patch.removeprefix(_HEADING).partition(b"\n")
    return os.fsdecode(names), rest


def restored(repository: Repository, head: str, patch: bytes) -> str:
    """The tree that a patch was written from."""
    tree = repository.apply(head, patch)
    attributes = Attributes(repository, repository.trees.entries(tree))
    changed = {path: new for path, (_, new) in repository.trees.difference(head, tree).items() if new}
    for_lfs = {path: changed[path] for path, name in attributes.filters(changed).items() if name == "lfs"}
    return repository.trees.edit(tree, attributes.added(for_lfs, {})) if for_lfs else tree
