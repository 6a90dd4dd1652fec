"""Turns a copy's files into a tree and back.

Git never looks at a copy, so nothing in one can make it run a program or follow a link.
A copy shows what set-up built, with the difference between the base and its present tree laid over that.
"""

import os
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bot.deadline import Deadline
from bot.workspace.attributes import Attributes, rule_files
from bot.workspace.blobs import Blobs
from bot.workspace.bytecode import drop_bytecode, is_bytecode
from bot.workspace.folder import Folder, folders_of
from bot.workspace.ignoring import ignored, in_cache, is_cache, is_git_directory
from bot.workspace.repository import Repository
from bot.workspace.stamps import Stamps, stamp
from bot.workspace.trees import LINK, SUBMODULE, Edits, Entry

MAX_FILE_BYTES = 100 * 2**20
"""GitHub refuses larger files, and reading one would hold up the saving of the rest."""


@dataclass(frozen=True)
class Snapshot:
    tree: str
    ignored: tuple[str, ...]
    """What stays behind: ignored, too large, in a submodule, made by set-up, or a tracked cache."""


@dataclass
class _Survey:
    """How the files differ from the present tree."""

    touched: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    new_caches: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)


class WorkTree:
    def __init__(
        self, repository: Repository, base: str, built: Folder, fresh: Stamps, deadline: Deadline
    ) -> None:
        """`fresh` holds the stamps that the copy had while it was equal to `built`."""
        self._repository = repository
        self._trees = repository.trees
        self._base = base
        self._base_entries = self._trees.entries(base)
        self._base_folders = _folders(self._base_entries)
        self._built = built
        self._fresh = fresh
        self._deadline = deadline
        self._base_attributes = Attributes(repository, self._base_entries)
        self._blobs, self._built_blobs = Blobs(self._trees), Blobs(self._trees)
        self.forget()

    def forget(self) -> None:
        """Take the files to be as set-up left them."""
        self._tree = self._base
        self.overlay: Edits = {}
        """How the present tree differs from the base."""
        self._laid: dict[str, int | None] = {}
        """The stamps of the paths that a switch has rewritten since then."""
        self.authored: set[str] = set()
        """The paths that a file tool wrote, which are no command's by-product."""
        self._last: tuple[Edits, str] = {}, self._tree
        """The changed files that the last snapshot found, and their tree."""

    def snapshot(self, files: Folder) -> Snapshot:
        survey = self._survey(files)
        found = {path: files.status(path) for path in survey.touched + survey.new}
        existing = {path: about for path, about in found.items() if about}
        skipped = {path for path, about in existing.items() if about.st_size > MAX_FILE_BYTES}
        skipped |= {path for path in existing if in_cache(path) and path not in self.authored}
        on_disk = self._blobs.store(files, {path: found[path] for path in found.keys() - skipped})
        if on_disk != self._last[0]:
            self._last = on_disk, self._tree_with(files, on_disk)
        unseen = (path for path in self.authored - found.keys() if not self._entry(path, self.overlay))
        left = {*survey.left_behind, *filter(files.status, unseen)}
        left |= {path for path in skipped if not is_bytecode(path)}
        return Snapshot(self._last[1], tuple(sorted(left)))

    def _tree_with(self, files: Folder, on_disk: Edits) -> str:
        tracked = {path: self._built.status(path) for path in on_disk.keys() & self._base_entries.keys()}
        built = self._built_blobs.store(self._built, tracked)
        # A file that reads as set-up left it, such as a rewritten lock file, is no change from the base.
        edits: dict[str, Entry | None] = {p: self._base_entries[p] for p in built if built[p] == on_disk[p]}
        edits |= {path: None for path, entry in on_disk.items() if not entry and path not in edits}
        written = {path: entry for path, entry in on_disk.items() if entry and path not in edits}
        attributes = self._attributes({**self.overlay, **edits, **written})
        stored_anew = {path: files.status(path) for path in self._stored_anew(attributes)}
        written |= {path: entry for path, entry in self._blobs.store(files, stored_anew).items() if entry}
        present = {path: self._entry(path, self.overlay) for path in {*on_disk, *written}}
        edits |= attributes.added(written, present)
        edits = {path: entry for path, entry in edits.items() if entry != present[path]}
        return self._trees.edit(self._tree, edits) if edits else self._tree

    def _stored_anew(self, attributes: Attributes) -> list[str]:
        """The files whose blobs these attributes outdate: a clone would be dirty, or show pointers."""
        former = self._attributes(self.overlay)
        if attributes.rules == former.rules:
            return []
        entries = {**self._base_entries, **self.overlay}
        old, new = former.of(entries), attributes.of(entries)
        outdated = {path for path in new if new[path] != old.get(path)}
        return [*outdated, *(path for path in old.keys() - new.keys() if "filter" in old[path])]

    def switch(self, files: Folder, tree: str, *, untouched: bool = False) -> None:
        """Rewrite only what differs, and always with a new time, so that build tools notice.

        Files that are known to be `untouched` need no survey.
        """
        overlay = self._overlay_of(tree)
        survey = _Survey() if untouched else self._survey(files)
        paths = {*survey.touched, *survey.new}
        same_rules = self._attributes(overlay).rules == self._attributes(self.overlay).rules
        paths |= {
            path
            for path in {*overlay, *self.overlay}
            if not same_rules or self._entry(path, overlay) != self._entry(path, self.overlay)
        }
        for path in [*paths, *survey.new_caches]:
            files.remove(path)
        for path in paths:
            drop_bytecode(files, path, lambda compiled: self._entry(compiled, overlay))
        self._lay(
            files, {path: overlay[path] for path in paths if path in overlay}, self._attributes(overlay)
        )
        for path in paths - overlay.keys():
            files.copy(path, self._built)
            survey.new_folders.append(f"{path}/")  # it may be one now, and empty
        self._tree, self.overlay, self._last = tree, overlay, ({}, tree)
        for path in paths:
            about = files.status(path)
            self._laid[path] = stamp(about) if about and not stat.S_ISDIR(about.st_mode) else None
        if any(path.endswith(".gitignore") for path in paths):
            for path in self._survey(files).new:  # litter that the former rules hid
                files.remove(path)
        self._prune(files, {*survey.new_folders, *(folder for path in paths for folder in folders_of(path))})

    def _overlay_of(self, tree: str) -> Edits:
        """Under other attributes, even the same blob gives another file."""
        overlay = {path: new for path, (_, new) in self._trees.difference(self._base, tree).items()}
        attributes, entries = self._attributes(overlay), self._base_entries
        if attributes is self._base_attributes:
            return overlay
        old, new = self._base_attributes.of(entries), attributes.of(entries)
        return {path: entries[path] for path in {*old, *new} if old.get(path) != new.get(path)} | overlay

    def _attributes(self, overlay: Edits) -> Attributes:
        rules = rule_files({**self._base_attributes.rules, **overlay})
        same = rules == self._base_attributes.rules
        return self._base_attributes if same else Attributes(self._repository, rules)

    def _entry(self, path: str, overlay: Edits) -> Entry | None:
        return overlay[path] if path in overlay else self._base_entries.get(path)

    def _expected(self, path: str) -> int | None:
        return self._laid[path] if path in self._laid else self._fresh.get(path)

    def _survey(self, files: Folder) -> _Survey:
        tracked = {path: entry for path, entry in {**self._base_entries, **self.overlay}.items() if entry}
        submodules = tuple(f"{path}/" for path, entry in tracked.items() if entry.mode == SUBMODULE)
        folders = self._base_folders | _folders(self.overlay) | set(submodules)
        found = {path: stamp(about) for path, about in files.walk("", folders.__contains__)}
        expected = self._fresh | self._laid
        survey = _Survey(touched=[path for path in tracked if found.get(path) != expected.get(path)])
        level = {path: mark for path, mark in found.items() if path not in tracked and path not in folders}
        while level:  # one at a time, so that no ignored folder is ever entered
            entered = self._classify(files, level, submodules, survey)
            level = {path: stamp(about) for folder in entered for path, about in files.list(folder).items()}
        return survey

    def _classify(
        self, files: Folder, untracked: Stamps, submodules: tuple[str, ...], survey: _Survey
    ) -> list[str]:
        """Add untracked paths to the survey, and return the folders among them that need a look inside."""
        folders, written = [], []
        for path, mark in untracked.items():
            if is_git_directory(path):
                continue
            if is_cache(path):
                if path not in self._fresh:
                    survey.new_caches.append(path)
            elif path.endswith("/"):
                folders.append(path)
            elif mark != self._expected(path):
                written.append(path)
        hidden = ignored(self._repository, files, folders + written)
        for path in folders:
            if path not in self._fresh:
                (survey.left_behind if path in hidden else survey.new_folders).append(path)
        for path in written:
            stays = path in hidden or path in self._fresh or path.startswith(submodules)
            (survey.left_behind if stays and path not in self._base_entries else survey.new).append(path)
        return [path for path in folders if path not in hidden]

    def _lay(self, files: Folder, edits: Edits, attributes: Attributes) -> None:
        blobs = {path: entry for path, entry in edits.items() if entry and entry.mode != SUBMODULE}
        if converted := {path: blobs.pop(path) for path in attributes.of(blobs)}:
            with attributes.checked_out(converted, self._deadline) as folder:
                for path in converted:
                    files.copy(path, folder)
        contents = self._trees.contents([entry.id for entry in blobs.values()])
        for (path, entry), content in zip(blobs.items(), contents, strict=True):
            if entry.mode == LINK:
                files.link(path, os.fsdecode(content.read()))
            else:
                files.write(path, content, entry.mode)
        for path, submodule in edits.items():
            if submodule and submodule.mode == SUBMODULE:
                files.make_folder(path)

    def _prune(self, files: Folder, folders: Iterable[str]) -> None:
        """A checkout has no empty folders, but for those that set-up made."""
        for folder in sorted(folders, reverse=True):
            if folder not in self._fresh or folder in self._base_folders:
                files.remove_if_empty(folder)


def _folders(paths: Mapping[str, object]) -> set[str]:
    innermost = {path[: path.rfind("/") + 1] for path in paths}
    return {folder for inner in innermost for folder in (inner, *folders_of(inner))}
