"""What exists from a run's first moment to its last: settings, the clock, the events and two folders."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from bot import settings as configuration
from bot.deadline import Deadline
from bot.errors import Interrupted, SetupError
from bot.redaction import Redactor
from bot.run.record import JOURNAL, runs_dir
from bot.run.secrets import known_secrets
from bot.settings import CONFIG_PATH, Settings
from bot.trajectory.journal import Events
from bot.workspace.repository import Repository

SHORTEST_SAVING_S, SAVING_AFTER_SIGNAL_S, EXIT_AFTER_SIGNAL_S = 5, 7, 9
"""Actions kills a cancelled step after ten."""
ROOM_KEPT_BACK = 8 << 20
"""In each folder, so that the work can be saved after something else has filled the disk."""
LEAST_ROOM = 1 << 20

Confirm = Callable[[Deadline, str], bool]
"""Asks the person at the terminal."""


class Session:
    def __init__(
        self, settings: Settings, scratch: Path, confirm: Confirm | None = None, suffix: str = ""
    ) -> None:
        """`suffix` ends the name of the record."""
        self.settings = settings
        self.scratch = scratch
        self.confirm = confirm
        self.saving = False
        """Once the work has ended, a signal only hurries what is left."""
        self.interruption: Interrupted | None = None
        self._began = time.monotonic()
        self._exit = Deadline()
        self.deadline = Deadline(settings.max_minutes * 60)
        self.redactor = Redactor(known_secrets(settings, os.environ))
        name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{uuid.uuid4().hex[:6]}{suffix}"
        self.record = runs_dir(settings) / name
        self.record.mkdir(parents=True)
        self.events = Events(self.record / JOURNAL, self.redactor)
        self.at_close = ExitStack()
        """What must not outlive the run."""
        self._room = ExitStack()
        with ExitStack() as room, suppress(OSError):
            for folder in (self.record, scratch):
                os.posix_fallocate(room.enter_context(TemporaryFile(dir=folder)).fileno(), 0, ROOM_KEPT_BACK)
            self._room = room.pop_all()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def configure(self, repository: Repository, commit: str) -> None:
        """Lay the repository's configuration, as of a trusted commit, under the operator's settings."""
        self.settings = configuration.with_file(self.settings, repository.read(commit, CONFIG_PATH))
        if not self.interruption:
            self.deadline = Deadline(self.settings.max_minutes * 60 - self.seconds)

    def insist_on_room(self) -> None:
        """On a full disk every check fails, through no fault of the change."""
        if shutil.disk_usage(self.scratch).free < LEAST_ROOM:
            raise SetupError(f"No space left on the disk that holds {self.scratch.parent}.")

    def cause_of(self, error: BaseException) -> BaseException:
        """A signal or a full disk makes other things fail, in words that would mislead."""
        try:
            self.insist_on_room()
        except SetupError as full:
            error = full
        return self.interruption or error

    def interrupt(self, interruption: Interrupted) -> None:
        """The exception stops the main thread, and the deadline every other."""
        self.interruption = interruption
        self._exit.shorten(EXIT_AFTER_SIGNAL_S)
        self.deadline.shorten(SAVING_AFTER_SIGNAL_S if self.saving else 0)
        if not self.saving:
            self.saving = True
            raise interruption

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """For a step whose result must be known: a signal hurries it, and ends the work afterwards."""
        self.saving = True
        try:
            yield
        finally:
            self.saving = False
        if self.interruption:
            self.interrupt(self.interruption)

    def wind_up(self) -> None:
        """End the work, and make sure of the time and the room to save it or to say how it ended."""
        self.saving = True
        self._room.close()
        seconds = SAVING_AFTER_SIGNAL_S if self.interruption else SHORTEST_SAVING_S
        if self.deadline.remaining < seconds:
            self.deadline = self._exit.within(seconds)

    def close(self) -> None:
        self.wind_up()
        self.at_close.close()
        self.events.close()
