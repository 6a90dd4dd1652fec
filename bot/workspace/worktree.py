"""Turns a copy's files into a tree and back.

Git never looks at a copy, so nothing in one can make it run a program, convert a file or follow a link.
A copy shows what set-up built, with the difference between the base and its present tree laid over that.
"""

import os
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.workspace.folder import Absent, Folder, NotAFile, folders_of
from bot.workspace.ignoring import ignored, is_cache, is_git_directory
from bot.workspace.repository import Repository
from bot.workspace.stamps import Stamps, stamp
from bot.workspace.trees import EXECUTABLE, FILE, LINK, SUBMODULE, Edits, Entry

MAX_FILE_BYTES = 100 * 2**20
"""GitHub refuses larger files, and reading one would hold up the saving of the rest."""


@dataclass(frozen=True)
class Snapshot:
    tree: str
    ignored: tuple[str, ...]
    """What is new and stays behind, caches aside: ignored, too large, in a submodule, or made by set-up."""


@dataclass
class _Survey:
    """How the files differ from the present tree."""

    touched: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)
    new_caches: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)


class WorkTree:
    def __init__(self, repository: Repository, base: str, built: Folder, fresh: Stamps) -> None:
        """`fresh` holds the stamps that the copy had while it was equal to `built`."""
        self._repository = repository
        self._trees = repository.trees
        self._base = base
        self._base_entries = self._trees.entries(base)
        self._base_folders = _folders(self._base_entries)
        self._built = built
        self._fresh = fresh
        self.forget()

    def forget(self) -> None:
        """Take the files to be as set-up left them."""
        self._tree = self._base
        self.overlay: Edits = {}
        """How the present tree differs from the base."""
        self._laid: dict[str, int | None] = {}
        """The stamps of the paths that a switch has rewritten since then."""

    def snapshot(self, files: Folder) -> Snapshot:
        survey = self._survey(files)
        changed = survey.touched + survey.new
        huge = {path for path in changed if (about := files.status(path)) and about.st_size > MAX_FILE_BYTES}
        edits = self._store(files, [path for path in changed if path not in huge])
        # A file that reads as set-up left it, such as a rewritten lock file, is no change from the base.
        for path, entry in self._store(self._built, edits.keys() & self._base_entries.keys()).items():
            if entry == edits[path]:
                edits[path] = self._base_entries[path]
        edits = {path: entry for path, entry in edits.items() if entry != self._entry(path, self.overlay)}
        tree = self._trees.edit(self._tree, edits) if edits else self._tree
        return Snapshot(tree, tuple(sorted({*survey.left_behind, *huge})))

    def switch(self, files: Folder, tree: str, *, untouched: bool = False) -> None:
        """Rewrite only what differs, and always with a new time, so that build tools notice.

        Files that are known to be `untouched` need no survey.
        """
        overlay = {path: new for path, (_, new) in self._trees.difference(self._base, tree).items()}
        survey = _Survey() if untouched else self._survey(files)
        paths = {*survey.touched, *survey.new}
        paths |= {
            p for p in {*overlay, *self.overlay} if self._entry(p, overlay) != self._entry(p, self.overlay)
        }
        for path in [*paths, *survey.new_caches]:
            files.remove(path)
        for path in paths:
            drop_bytecode(files, path)
        self._lay(files, {path: overlay[path] for path in paths if path in overlay})
        for path in paths - overlay.keys():
            files.copy(path, self._built)
            survey.new_folders.append(f"{path}/")  # it may be one now, and empty
        self._tree, self.overlay = tree, overlay
        for path in paths:
            about = files.status(path)
            self._laid[path] = stamp(about) if about and not stat.S_ISDIR(about.st_mode) else None
        if any(path.endswith(".gitignore") for path in paths):
            for path in self._survey(files).new:  # litter that the former rules hid
                files.remove(path)
        self._prune(files, {*survey.new_folders, *(folder for path in paths for folder in folders_of(path))})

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

    def _store(self, files: Folder, paths: Collection[str]) -> dict[str, Entry | None]:
        """Each path's entry as it is now: None unless it is a file or a link."""
        entries: dict[str, Entry | None] = dict.fromkeys(paths)
        if not paths:
            return entries
        with self._trees.scratch() as scratch:
            spares = {path: scratch / str(number) for number, path in enumerate(paths)}
            modes = {path: mode for path in paths if (mode := _take(files, path, spares[path]))}
            blobs = self._trees.store([spares[path] for path in modes])
        return entries | {path: Entry(modes[path], blob) for path, blob in zip(modes, blobs, strict=True)}

    def _lay(self, files: Folder, edits: Edits) -> None:
        blobs = {path: entry for path, entry in edits.items() if entry and entry.mode != SUBMODULE}
        contents = self._trees.contents([entry.id for entry in blobs.values()])
        for (path, entry), content in zip(blobs.items(), contents, strict=True):
            if entry.mode == LINK:
                files.link(path, os.fsdecode(content.read()))
            else:
                files.write(path, content, entry.mode)
        for path in edits.keys() - blobs.keys():
            if edits[path]:
                files.make_folder(path)

    def _prune(self, files: Folder, folders: Iterable[str]) -> None:
        """A checkout has no empty folders, but for those that set-up made."""
        for folder in sorted(folders, reverse=True):
            if folder not in self._fresh or folder in self._base_folders:
                files.remove_if_empty(folder)


def drop_bytecode(files: Folder, path: str) -> None:
    """Python trusts bytecode by its source's size and second of change, and both can stay the same."""
    if path.endswith(".py"):
        folder, slash, name = path.rpartition("/")
        cache = f"{folder}{slash}__pycache__/"
        for compiled in files.list(cache):
            if compiled.startswith(cache + name.removesuffix("py")):
                files.remove(compiled)
        files.remove_if_empty(cache)


def _folders(paths: Mapping[str, object]) -> set[str]:
    innermost = {path[: path.rfind("/") + 1] for path in paths}
    return {folder for inner in innermost for folder in (inner, *folders_of(inner))}


def _take(files: Folder, path: str, spare: Path) -> int | None:
    """Copy a file, or a link's target, to where git may read it, and return its mode in a tree."""
    if target := files.link_target(path):
        spare.write_bytes(os.fsencode(target))
        return LINK
    with suppress(NotAFile, *Absent), files.open(path) as source, spare.open("wb") as duplicate:
        shutil.copyfileobj(source, duplicate)
        return EXECUTABLE if os.fstat(source.fileno()).st_mode & stat.S_IXUSR else FILE
    return None
