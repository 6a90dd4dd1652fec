"""What every sandbox does. A *side* is a folder that holds one copy; commands see any side at one path."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path, PurePosixPath
from typing import BinaryIO, ClassVar

from bot.deadline import Deadline
from bot.errors import LimitReached, SandboxError
from bot.settings import Settings
from bot.workspace.sandbox import environment, toolchains
from bot.workspace.sandbox.network import Network
from bot.workspace.sandbox.wardens import Pool, Warden

REPO, HOME, TMP, LOGS = PARTS = ("repo", "home", "tmp", "logs")
WRITABLE = (REPO, HOME, TMP)
MAX_COMMAND_BYTES = 128 * 1024 - 1
"""The longest argument that Linux passes to a program."""


class Access(Enum):
    SETUP = "set-up"
    NORMAL = "normal"
    READ_ONLY = "read only"

    @property
    def writable(self) -> tuple[str, ...]:
        return (TMP,) if self is Access.READ_ONLY else WRITABLE


@dataclass(frozen=True)
class Limits:
    """For one command, in bytes. `tasks` counts processes and threads."""

    memory: int = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4
    tasks: int = 4096
    disk: int = 32 << 30
    output: int = 1 << 30


@dataclass(frozen=True)
class Cell:
    """A warden that is ready for a command, and how it is to confine that command."""

    warden: Warden
    variables: Mapping[str, str] = field(default_factory=dict)
    seccomp: bytes = b""
    supervised: bool = False
    rulesets: tuple[int, ...] = ()
    user: int | None = None


class Sandbox(ABC):
    name: ClassVar[str]

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], private: Sequence[Path], root: Path, tmp: Path
    ) -> None:
        self.root, self.tmp = PurePosixPath(root), PurePosixPath(tmp)
        """Where commands see their side, and its `tmp`."""
        self.limits = Limits()
        self.passed_over: Sequence[str] = ()
        """Why the better sandboxes do not work here."""
        self._environ = environment.with_defaults(environ)
        self._private = private
        self._network = Network(settings.network)
        self._pool = Pool()
        self.readable = toolchains.readable(self._environ, private)
        """What commands can read outside their side."""
        passed = {name: environ[name] for name in settings.pass_env if name in environ}
        common = environment.common(self._environ, self.root / HOME, self.tmp)
        self._setup_variables = common | environment.for_setup(environ) | passed
        self._variables = common | environment.after_setup(online=bool(self._network.hosts)) | passed

    @property
    def fallback_notice(self) -> str | None:
        reasons = " ".join(self.passed_over)
        return f"Commands run under {self.name}, which lets tests do less. {reasons}" if reasons else None

    @property
    def refused_hosts(self) -> list[str]:
        return self._network.refused

    def run(
        self,
        side: Path,
        command: str,
        log: BinaryIO,
        deadline: Deadline,
        *,
        env: Mapping[str, str] | None = None,
        setup: bool = False,
        read_only: bool = False,
    ) -> int | None:
        """Run `bash -c command` in the side's `repo`. Gives its exit status, or None at the deadline."""
        script = _encode(command)
        access = Access.SETUP if setup else Access.READ_ONLY if read_only else Access.NORMAL
        variables = (self._setup_variables if setup else self._variables) | dict(env or {})
        log.flush()
        try:
            deadline.check()
            with self._enter(side, access, deadline, log) as cell:
                link, unlink = environment.link_configuration(self._environ) if setup else ("", "")
                if link:
                    self._execute(cell, _encode(link), variables, log, deadline)
                status = self._execute(cell, script, variables, log, deadline)
                if unlink:
                    self._execute(cell, _encode(unlink), variables, log, deadline)
                return status
        except LimitReached:
            return None

    def hold(self, side: Path) -> AbstractContextManager[Path]:
        """Where the side is on the host, for as long as it is held. Do not call `run` meanwhile."""
        return nullcontext(side)

    def adopt(self, side: Path) -> None:  # noqa: B027
        """Where commands are another user, give it a new side. Otherwise the side's first command does."""

    def close(self) -> None:
        self._pool.close()
        self._network.close()

    @abstractmethod
    def _enter(
        self, side: Path, access: Access, deadline: Deadline, log: BinaryIO
    ) -> AbstractContextManager[Cell]: ...

    def _shown(self, access: Access) -> list[Path]:
        if access is not Access.SETUP:
            return self.readable
        clients = toolchains.showable(environment.client_files(self._environ), self._private)
        return toolchains.outermost([*self.readable, *clients])

    def _execute(
        self, cell: Cell, script: bytes, variables: Mapping[str, str], log: BinaryIO, deadline: Deadline
    ) -> int:
        request = {
            "command": script,
            "folder": str(self.root / REPO),
            "environment": {**cell.variables, **variables},
            "limits": asdict(self.limits),
            "user": cell.user,
            "seccomp": cell.seccomp,
            "supervised": cell.supervised,
        }
        status, reason = cell.warden.run(request, [log.fileno(), *cell.rulesets], deadline)
        if reason:
            note(log, f"the command was ended because {reason}")
        return status


def note(log: BinaryIO, sentence: str) -> None:
    with suppress(OSError):  # the disk may be what ran out
        os.write(log.fileno(), f"\ngreenpatch: {sentence}.\n".encode())


def prepare(side: Path) -> list[os.stat_result]:
    """Make the side's missing parts, and refuse one that could lead out of it."""
    found = []
    for name in PARTS:
        part = side / name
        if not os.path.lexists(part):
            part.mkdir(parents=True, exist_ok=True)
        found.append(part.lstat())
        if not stat.S_ISDIR(found[-1].st_mode):
            raise SandboxError(f"A command replaced the sandbox's `{name}` folder with a link or a file.")
    return found


def _encode(command: str) -> bytes:
    script = os.fsencode(command)
    if len(script) > MAX_COMMAND_BYTES:
        raise SandboxError(f"The command is longer than {MAX_COMMAND_BYTES:,} bytes. Put it in a file.")
    if b"\0" in script:
        raise SandboxError("A command cannot contain a NUL character.")
    return script
