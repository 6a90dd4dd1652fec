"""The sandbox that needs no namespaces: Landlock, seccomp and, for root, an unprivileged user."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bot.errors import SandboxError
from bot.settings import Settings
from bot.workspace.sandbox import ruleset, seccomp
from bot.workspace.sandbox.base import PARTS, WRITABLE, Access, Cell
from bot.workspace.sandbox.staged import Staged
from bot.workspace.sandbox.wardens import Warden

NOBODY = 65534
DEVICES = ("null", "zero", "full", "random", "urandom")
SYSTEM_RIGHTS = {
    **{Path("/dev", name): ruleset.READ_WRITE_FILE for name in DEVICES},
    # Locks between processes live here. It cannot be listed.
    Path("/dev/shm"): ruleset.READ_WRITE_FILE | ruleset.MAKE_FILE | ruleset.REMOVE_FILE,
    # Landlock itself keeps the environment, memory and files of outside processes closed.
    Path("/proc"): ruleset.READ,
    **dict.fromkeys(map(Path, ("/etc/passwd", "/etc/group", "/sys/fs/cgroup")), ruleset.READ),
}


class Landlock(Staged):
    name = "landlock"

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], private: Sequence[Path], stage: Path
    ) -> None:
        if ruleset.abi() < ruleset.TRUNCATE_ABI:
            raise SandboxError("It needs Linux 6.2 or later, with Landlock turned on.")
        if settings.network and ruleset.abi() < ruleset.PORTS_ABI:
            raise SandboxError("With the `network` setting it needs Linux 6.7 or later.")
        super().__init__(settings, environ, private, stage)
        self._user = NOBODY if os.geteuid() == 0 else None
        self._ports, self._proxy = list(self._network.services), {}
        if settings.network:
            listener = self._network.listen()
            self._ports.append(listener.getsockname()[1])
            self._proxy = self._network.variables(listener)

    def adopt(self, side: Path) -> None:
        for part in (side / name for name in WRITABLE):
            if self._user is not None and part.stat().st_uid != self._user:
                _give_tree(part, self._user)

    @contextmanager
    def _confine(self, warden: Warden, access: Access) -> Iterator[Cell]:
        self.adopt(self._stage)
        parts = {self._stage / name: name in access.writable for name in PARTS}
        rights = dict.fromkeys(self._shown(access), ruleset.READ) | SYSTEM_RIGHTS
        rights |= {part: ruleset.EVERYTHING if writable else ruleset.READ for part, writable in parts.items()}
        setup = access is Access.SETUP
        ports = [] if setup else self._ports
        calls = seccomp.program(unix=ruleset.abi() >= ruleset.UNIX_ABI, internet=setup, loopback=bool(ports))
        variables = self._java | (self._proxy if ports else {})
        with ruleset.ruleset(rights, ports) as rules:
            yield Cell(warden, variables, calls, supervised=bool(ports), rulesets=(rules,), user=self._user)


def _give_tree(top: Path, user: int) -> None:
    for _, folders, files, descriptor in os.fwalk(top):
        for name in (*folders, *files):
            with suppress(FileNotFoundError):
                os.chown(name, user, user, dir_fd=descriptor, follow_symlinks=False)
    os.chown(top, user, user)
