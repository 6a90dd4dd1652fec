"""Commands on the host's own file system, one side at a time. As it stands, this is the sandbox `none`."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.settings import Settings
from bot.workspace.sandbox.base import HOME, TMP, Access, Cell, Sandbox, note, prepare
from bot.workspace.sandbox.turns import Turns
from bot.workspace.sandbox.wardens import SOURCE, Warden, warden_command


class Staged(Sandbox):
    name = "none"

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], private: Sequence[Path], stage: Path
    ) -> None:
        super().__init__(settings, environ, private, stage, stage / TMP)
        self._stage = stage
        self._turns = Turns(stage)
        java = [f"-Duser.home={stage / HOME}", f"-Djava.io.tmpdir={self.tmp}"]  # it ignores HOME and TMPDIR
        self._java = {"JAVA_TOOL_OPTIONS": shlex.join(java)}

    def hold(self, side: Path) -> AbstractContextManager[Path]:
        return self._turns.hold(side)

    @contextmanager
    def _enter(self, side: Path, access: Access, deadline: Deadline, log: BinaryIO) -> Iterator[Cell]:
        with self.hold(side) as place:
            prepare(place)
        with ExitStack() as stack:
            try:
                stack.enter_context(self._turns.take(side, deadline))
            except LimitReached:
                note(log, "the command never started: another was running, and they take turns here")
                raise
            warden = stack.enter_context(self._pool.lend(None, lambda: Warden(warden_command(SOURCE.parent))))
            yield stack.enter_context(self._confine(warden, access))

    def _confine(self, warden: Warden, access: Access) -> AbstractContextManager[Cell]:
        return nullcontext(Cell(warden, self._java))
