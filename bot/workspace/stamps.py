"""Tells that a file was touched without reading it, by its change time, which no command can set."""

import os
import stat
import time
from pathlib import Path
from tempfile import TemporaryFile

from bot.workspace.folder import Folder

Stamps = dict[str, int]


def stamp(about: os.stat_result) -> int:
    if stat.S_ISDIR(about.st_mode):
        return about.st_mode  # its times change with its content, which has stamps of its own
    return hash((about.st_ino, about.st_ctime_ns, about.st_size, about.st_mode))


def stamps_of(folder: Folder) -> Stamps:
    return {path: stamp(about) for path, about in folder.walk("")}


def let_clock_tick(beside: Path) -> None:
    """File times move in steps, and a change within the step of the last one would leave a stamp as it is."""

    def now() -> int:
        with TemporaryFile(dir=beside) as probe:
            return os.fstat(probe.fileno()).st_ctime_ns

    start = now()
    while now() == start:
        time.sleep(0.001)


def restore(folder: Folder, original: Folder, fresh: Stamps) -> None:
    """Undo all changes to a copy of `original` that had the stamps `fresh`, and bring those up to date."""
    unseen = dict(fresh)
    # A folder that differs goes as a whole, so its content stays unseen and is copied again.
    for path, about in folder.walk(""):
        if stamp(about) == fresh.get(path):
            del unseen[path]
        else:
            folder.remove(path)
    for path in unseen:
        # An old time is right only here, where whatever was built from the file goes back with it.
        folder.copy(path, original, keep_time=True)
    for path in unseen:
        if current := folder.status(path):
            fresh[path] = stamp(current)
