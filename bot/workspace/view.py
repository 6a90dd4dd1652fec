"""The file system as a command in one side sees it, for the file tools."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from bot.errors import SandboxError
from bot.workspace.bytecode import drop_bytecode
from bot.workspace.folder import Folder, require_file
from bot.workspace.sandbox.base import HOME, REPO, TMP, WRITABLE, Sandbox
from bot.workspace.sandbox.toolchains import MAX_LINKS

_HOST = Folder(Path("/"))


class View:
    """Links are resolved here, and `Folder` then follows none: one that appears in between is an error."""

    def __init__(self, sandbox: Sandbox, side: Path) -> None:
        self._sandbox = sandbox
        self._side = Folder(side)

    def open(self, path: str) -> BinaryIO:
        with _named(path):
            resolved = self._resolve(path)
            folder, name = self._locate(resolved)
            if folder is _HOST and not (self._is_toolchain(resolved) and _is_public(name)):
                raise SandboxError(f"{path} is outside the sandbox.")
            return folder.open(name)

    def write(self, path: str, data: bytes) -> str:
        """Returns where the file is within the side."""
        with _named(path):
            folder, name = self._locate(self._resolve(path))
            if folder is _HOST or name.partition("/")[0] not in WRITABLE:
                raise SandboxError(f"{path} is outside the folders that can be written.")
            if existing := folder.status(name):
                require_file(existing, path)
            folder.write(name, BytesIO(data), existing.st_mode if existing else 0o644)
            drop_bytecode(folder, name, may_be_tracked=lambda _: True)
            return name

    def _resolve(self, path: str) -> PurePosixPath:
        if "\0" in path:
            raise SandboxError("A path cannot contain a NUL character.")
        root = self._sandbox.root
        start = root / HOME / path[2:] if path.startswith("~/") else root / REPO / path
        resolved, pending, links = PurePosixPath("/"), list(reversed(start.parts[1:])), 0
        while pending:
            step = pending.pop()
            candidate = resolved.parent if step == ".." else resolved / step
            folder, name = self._locate(candidate)
            if (target := folder.link_target(name)) is None:
                resolved = candidate
                continue
            if (links := links + 1) > MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
            resolved = PurePosixPath("/") if target.startswith("/") else resolved
            pending += reversed(PurePosixPath(target.lstrip("/")).parts)
        return resolved

    def _locate(self, path: PurePosixPath) -> tuple[Folder, str]:
        root, tmp = self._sandbox.root, self._sandbox.tmp
        if path.is_relative_to(root):
            return self._side, str(path.relative_to(root))
        if path.is_relative_to(tmp) and not self._is_toolchain(path):
            return self._side, str(TMP / path.relative_to(tmp))
        return _HOST, str(path.relative_to("/"))

    def _is_toolchain(self, path: PurePosixPath) -> bool:
        return any(path.is_relative_to(folder) for folder in self._sandbox.readable)


def _is_public(name: str) -> bool:
    """Root can read anything, but its commands may run as another user."""
    about = _HOST.status(name)
    return os.geteuid() != 0 or about is None or bool(about.st_mode & stat.S_IROTH)


@contextmanager
def _named(path: str) -> Iterator[None]:
    """Errors name the path that was asked for, not one step of it."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
