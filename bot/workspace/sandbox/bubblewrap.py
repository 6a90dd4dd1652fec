"""The sandbox of namespaces. Each side has its own, with a warden as its first process."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.settings import Settings
from bot.workspace.sandbox import seccomp
from bot.workspace.sandbox.base import HOME, LOGS, PARTS, TMP, Access, Cell, Sandbox, prepare
from bot.workspace.sandbox.wardens import SOURCE, Warden, warden_command

ROOT, SHARED_TMP, WARDEN_PARENT = Path("/greenpatch"), Path("/tmp"), Path("/.greenpatch")
USER = "1000"
"""Never root, whom programs treat differently: tar restores owners, and PostgreSQL refuses to start."""
ACCOUNTS = {
    "/etc/passwd": f"greenpatch:x:{USER}:{USER}::{ROOT / HOME}:/bin/bash\n",  # Java ignores HOME
    "/etc/group": f"greenpatch:x:{USER}:\n",
}
ISOLATION = (  # all in bubblewrap 0.6, which Ubuntu 22.04 has
    *("--unshare-all", "--unshare-user", "--uid", USER, "--gid", USER, "--cap-drop", "ALL", "--as-pid-1"),
    *("--proc", "/proc", "--dev", "/dev"),
)
SEALED = (Path("/proc"), Path("/dev"), Path("/"))
"""Made read-only last. Root needs no capability to write the kernel's settings in `/proc/sys`."""


@dataclass(frozen=True)
class Mounted:
    """What a warden sees. That is of no use once its side is gone, or made anew."""

    side: Path
    access: Access
    identity: tuple[int, ...]

    def replaces(self, other: object) -> bool:
        assert isinstance(other, Mounted)
        return other.identity != self.identity if other.side == self.side else not other.side.exists()


class Bubblewrap(Sandbox):
    name = "bubblewrap"

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], private: Sequence[Path], stage: Path
    ) -> None:
        program = shutil.which("bwrap", path=environ.get("PATH"))
        if not program:
            raise SandboxError("`bwrap` is not installed.")
        self._program = program
        super().__init__(settings, environ, private, ROOT, SHARED_TMP)

    @contextmanager
    def _enter(self, side: Path, access: Access, deadline: Deadline, log: BinaryIO) -> Iterator[Cell]:
        inodes = [part.st_ino for part in prepare(side)]
        mounted = Mounted(side, access, (*inodes, *_prepare_tmp(side, self.readable)))
        self._pool.retire(mounted.replaces)
        with self._pool.lend(mounted, lambda: self._start(side, access)) as warden:
            proxy = self._network.variables(warden.listeners[-1]) if warden.listeners else {}
            yield Cell(warden, proxy, seccomp.program(unix=True, internet=True))
        if access is Access.SETUP:
            self._pool.retire(lambda old: old == mounted)
            prepare(side)

    def _start(self, side: Path, access: Access) -> Warden:
        ports = () if access is Access.SETUP else self._network.ports
        with ExitStack() as pipes:
            accounts = {path: pipes.enter_context(_piped(text)) for path, text in ACCOUNTS.items()}
            command = [self._program, *ISOLATION, *(["--share-net"] if access is Access.SETUP else [])]
            command += [word for path, pipe in accounts.items() for word in ("--file", str(pipe), path)]
            command += [str(word) for mount in self._mounts(side, access) for word in mount]
            warden = Warden([*command, "--", *warden_command(WARDEN_PARENT, ports)], [*accounts.values()])
        for listener in warden.listeners:
            self._network.serve(listener)
        return warden

    def _mounts(self, side: Path, access: Access) -> Iterator[tuple[str | Path, ...]]:
        if access is Access.SETUP:  # as one mount, so that uv and pnpm can hard-link from their caches
            yield "--bind", side, ROOT
            yield "--ro-bind", side / LOGS, ROOT / LOGS
        else:  # one by one, so that none can be swapped for a link
            for name in PARTS:
                yield "--bind" if name in access.writable else "--ro-bind", side / name, ROOT / name
        yield "--bind", side / TMP, SHARED_TMP
        yield "--bind", side / TMP, "/dev/shm"
        shown = self._shown(access)
        _prepare_tmp(side, shown)
        covers = [top for top in _tops_in_tmp(shown) if top.is_dir()]
        yield from (("--tmpfs", top) for top in covers)
        for path in shown:
            merged = path.parent == Path("/") and path.is_symlink() and path.resolve().is_relative_to("/usr")
            yield ("--symlink", path.readlink(), path) if merged else ("--ro-bind-try", path, path)
        yield "--ro-bind", SOURCE, WARDEN_PARENT / SOURCE.name
        yield from (("--remount-ro", path) for path in (*covers, *SEALED))


def _prepare_tmp(side: Path, shown: Sequence[Path]) -> list[int]:
    """Make the mount points for toolchains under `/tmp`, where a command could have left links."""
    made_at = []
    for top in _tops_in_tmp(shown):
        point = side / TMP / top.name
        if point.is_symlink():
            point.unlink()
        if not point.exists():
            (point.mkdir if top.is_dir() else point.touch)(exist_ok=True)
        made_at.append(point.lstat().st_ctime_ns)
    return made_at


def _tops_in_tmp(shown: Sequence[Path]) -> list[Path]:
    return sorted({Path(*path.parts[:3]) for path in shown if path.parts[:2] == SHARED_TMP.parts})


@contextmanager
def _piped(text: str) -> Iterator[int]:
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as pipe:
        with os.fdopen(writer, "w") as filling:
            filling.write(text)
        yield pipe.fileno()
