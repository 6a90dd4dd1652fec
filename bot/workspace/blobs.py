"""Reads a copy's files into blobs, byte for byte."""

import os
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bot.workspace.folder import Absent, Folder, NotAFile
from bot.workspace.stamps import let_clock_tick, stamp
from bot.workspace.trees import EXECUTABLE, FILE, LINK, Entry, Trees


class Blobs:
    """For one folder. A file is read again only once it was touched."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._known: dict[tuple[str, int], Entry] = {}

    def store(self, files: Folder, statuses: Mapping[str, os.stat_result | None]) -> dict[str, Entry | None]:
        """Each path's entry as it is now: None unless it is a file or a link."""
        stamps = {path: stamp(about) for path, about in statuses.items() if about}
        if unread := [path for path, mark in stamps.items() if (path, mark) not in self._known]:
            let_clock_tick(files.anchor.parent)
            self._known |= {(path, stamps[path]): entry for path, entry in self._read(files, unread).items()}
        return {path: self._known.get((path, stamps[path])) if path in stamps else None for path in statuses}

    def _read(self, files: Folder, paths: list[str]) -> dict[str, Entry]:
        with self._trees.scratch() as scratch:
            spares = {path: scratch / str(number) for number, path in enumerate(paths)}
            modes = {path: mode for path in paths if (mode := _take(files, path, spares[path]))}
            blobs = self._trees.store([spares[path] for path in modes])
        return {path: Entry(modes[path], blob) for path, blob in zip(modes, blobs, strict=True)}


def _take(files: Folder, path: str, spare: Path) -> int | None:
    """Copy a file, or a link's target, to where git may read it, and return its mode in a tree."""
    if target := files.link_target(path):
        spare.write_bytes(os.fsencode(target))
        return LINK
    with suppress(NotAFile, *Absent), files.open(path) as source, spare.open("wb") as duplicate:
        shutil.copyfileobj(source, duplicate)
        return EXECUTABLE if os.fstat(source.fileno()).st_mode & stat.S_IXUSR else FILE
    return None
