"""File operations in a folder that untrusted commands write, perhaps at this very moment.

Each step of a path is opened from the one before and is never followed if it is a link, so no swap can lead
outside. Nothing is opened for reading before it is known to be a regular file, so nothing hangs.
"""

from __future__ import annotations

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, BinaryIO

Absent = (FileNotFoundError, NotADirectoryError)
_HANDLE = os.O_PATH | os.O_NOFOLLOW
_READ, _ENTER, _CHANGE = 0o400, 0o500, 0o700


class NotAFile(OSError):
    """A folder, link, pipe, socket or device stands where a regular file is needed."""


@dataclass(frozen=True)
class Folder:
    """Paths are relative and normal. In listings, a folder's path ends in a slash."""

    anchor: Path
    """A folder that no command can replace."""
    prefix: str = ""
    forceful: bool = False
    """Whether to take back permissions, and to remove what stands where a folder must be."""

    def inside(self, name: str) -> Folder:
        return replace(self, prefix=f"{self.prefix}{name}/")

    def status(self, path: str) -> os.stat_result | None:
        with suppress(*Absent), self._parent(path) as (parent, name):
            return os.lstat(name, dir_fd=parent)
        return None

    def link_target(self, path: str) -> str | None:
        with suppress(OSError), self._parent(path) as (parent, name):
            return os.readlink(name, dir_fd=parent)
        return None

    def open(self, path: str) -> BinaryIO:
        with self._parent(path) as (parent, name), _closing(os.open(name, _HANDLE, dir_fd=parent)) as handle:
            require_file(os.fstat(handle), path)
            self._unlock(handle, _READ)
            return _reopenable(handle).open("rb")

    def list(self, folder: str) -> dict[str, os.stat_result]:
        found = {}
        with suppress(*Absent), self._enter(folder) as handle:
            for name in os.listdir(_reopenable(handle)):  # noqa: PTH208
                try:
                    about = os.lstat(name, dir_fd=handle)
                except FileNotFoundError:
                    continue
                found[f"{folder}{name}/" if stat.S_ISDIR(about.st_mode) else folder + name] = about
        return found

    def walk(self, top: str, descend: Callable[[str], bool] = bool) -> Iterator[tuple[str, os.stat_result]]:
        """Everything under `top`, each folder before its content."""
        pending = [top]
        while pending:
            listing = self.list(pending.pop())
            pending += [path for path in listing if path.endswith("/") and descend(path)]
            yield from listing.items()

    def write(self, path: str, source: IO[bytes], mode: int = 0o644, mtime_ns: int | None = None) -> None:
        """All or nothing: a full disk or a reader never meets half a file."""
        with self._replacing(path) as (parent, name):
            descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=parent)
            with os.fdopen(descriptor, "wb") as file:
                shutil.copyfileobj(source, file)
                file.flush()
                os.fchmod(descriptor, mode & 0o777)
                if mtime_ns is not None:
                    os.utime(descriptor, ns=(mtime_ns, mtime_ns))

    def link(self, path: str, target: str) -> None:
        with self._replacing(path) as (parent, name):
            os.symlink(target, name, dir_fd=parent)

    def make_folder(self, path: str) -> None:
        with self._enter(path, create=True):
            pass

    def copy(self, path: str, source: Folder, *, keep_time: bool = False) -> None:
        """Make the path what it is in `source`, if it is a file, link or (taken as empty) folder there."""
        about = source.status(path)
        mode = about.st_mode if about else 0
        if about and stat.S_ISREG(mode):
            with source.open(path) as file:
                self.write(path, file, mode, about.st_mtime_ns if keep_time else None)
        elif target := source.link_target(path):
            self.link(path, target)
        elif stat.S_ISDIR(mode):
            self.make_folder(path)

    def remove(self, path: str) -> None:
        """Whatever is there, if anything."""
        content = [inner for inner, _ in self.walk(path.removesuffix("/") + "/")]
        for doomed in [*reversed(content), path]:
            with suppress(*Absent), self._parent(doomed, _CHANGE) as (parent, name):
                try:
                    os.unlink(name, dir_fd=parent)
                except IsADirectoryError:
                    os.rmdir(name, dir_fd=parent)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError), self._parent(folder, _CHANGE) as (parent, name):
            os.rmdir(name, dir_fd=parent)

    @contextmanager
    def _replacing(self, path: str) -> Iterator[tuple[int, str]]:
        temporary = f".greenpatch-{uuid.uuid4().hex}.partial"
        with self._parent(path, _CHANGE, create=True) as (parent, name):
            try:
                yield parent, temporary
                _inherit_owner(parent, temporary)
                os.rename(temporary, name, src_dir_fd=parent, dst_dir_fd=parent)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(temporary, dir_fd=parent)

    @contextmanager
    def _parent(self, path: str, needs: int = _ENTER, *, create: bool = False) -> Iterator[tuple[int, str]]:
        folder, _, name = path.removesuffix("/").rpartition("/")
        with self._enter(folder, create=create) as handle:
            self._unlock(handle, needs)
            yield handle, name or "."

    @contextmanager
    def _enter(self, folder: str, *, create: bool = False) -> Iterator[int]:
        handle = os.open(self.anchor, os.O_PATH | os.O_DIRECTORY)
        try:
            for name in filter(None, f"{self.prefix}{folder}".split("/")):
                if name == "..":
                    raise PermissionError(errno.EACCES, "The path leads out of its folder", folder)
                outer, handle = handle, self._step(handle, name, create)
                os.close(outer)
                self._unlock(handle, _ENTER)
            yield handle
        finally:
            os.close(handle)

    def _step(self, parent: int, name: str, create: bool) -> int:
        try:
            return os.open(name, _HANDLE | os.O_DIRECTORY, dir_fd=parent)
        except Absent as error:
            blocked = isinstance(error, NotADirectoryError)
            if not create or (blocked and not self.forceful):
                raise
        self._unlock(parent, _CHANGE)
        if blocked:
            os.unlink(name, dir_fd=parent)
        with suppress(FileExistsError):
            os.mkdir(name, dir_fd=parent)
            _inherit_owner(parent, name)
        return self._step(parent, name, create=False)

    def _unlock(self, handle: int, needs: int) -> None:
        if self.forceful and (mode := os.fstat(handle).st_mode) & needs != needs:
            _reopenable(handle).chmod(stat.S_IMODE(mode) | needs)


def require_file(about: os.stat_result, path: str) -> None:
    if stat.S_ISDIR(about.st_mode):
        raise NotAFile(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not stat.S_ISREG(about.st_mode):
        raise NotAFile(errno.EINVAL, "Not a regular file", path)


def folders_of(path: str) -> Iterator[str]:
    """The folders that lead to a path, innermost first and without the root."""
    while path := path.removesuffix("/").rpartition("/")[0]:
        yield f"{path}/"


def _inherit_owner(parent: int, name: str) -> None:
    """Where root runs commands as another user, that user must be able to change what we write."""
    owner = os.fstat(parent)
    if owner.st_uid != os.geteuid():
        os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)


def _reopenable(handle: int) -> Path:
    return Path(f"/proc/self/fd/{handle}")


@contextmanager
def _closing(handle: int) -> Iterator[int]:
    try:
        yield handle
    finally:
        os.close(handle)
