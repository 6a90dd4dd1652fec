"""The journal: a line that names the format, then one JSON line an event, written as it happens."""

import contextlib
import fcntl
import json
import threading
from datetime import UTC, datetime
from pathlib import Path

from bot.errors import InputError
from bot.redaction import Redactor
from bot.trajectory.codec import decode, encode, map_text
from bot.trajectory.events import Emit, Event

HEADER = {"format": "greenpatch-journal", "version": 1}


class Events:
    """The run's one stream of events. Nothing gets past it unredacted."""

    def __init__(self, journal: Path, redactor: Redactor) -> None:
        self.history: list[Event] = []
        self._redactor = redactor
        self._listeners: list[Emit] = []
        self._lock = threading.RLock()  # a listener may emit
        self._file = journal.open("wb", buffering=0)
        with contextlib.suppress(OSError):  # not every file system has locks
            fcntl.flock(self._file, fcntl.LOCK_EX)
        self._unwritten = bytearray()
        self._append(HEADER)

    def __call__(self, event: Event) -> None:
        event = map_text(event, self._redactor)
        with self._lock:
            self.history.append(event)
            self._append({"time": datetime.now(UTC).isoformat(timespec="milliseconds"), **encode(event)})
            for listener in self._listeners:
                listener(event)

    def subscribe(self, listener: Emit) -> None:
        """Listeners hear events one at a time and in order, so a slow one holds up the run."""
        self._listeners.append(listener)

    def close(self) -> None:
        with self._lock:
            self._flush()
            self._file.close()

    def _append(self, line: object) -> None:
        self._unwritten += json.dumps(line).encode() + b"\n"
        self._flush()

    def _flush(self) -> None:
        """A full disk must not end the run. What it refused is written once there is room."""
        with contextlib.suppress(OSError):
            while self._unwritten and not self._file.closed:
                del self._unwritten[: self._file.write(self._unwritten)]


def is_being_written(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def last_written(path: Path) -> float:
    """The time of the latest event, as a timestamp. 0 if there is none."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        *_, last, _torn = path.read_bytes().rsplit(b"\n", 2)
        return datetime.fromisoformat(json.loads(last)["time"]).timestamp()
    return 0.0


def read_journal(path: Path) -> list[Event]:
    """The events so far. A last line that a kill or a full disk tore is left out."""
    events = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if number > 1:
                    events.append(decode(json.loads(line)))
                elif json.loads(line) != HEADER:
                    raise InputError(f"{path} is not a Greenpatch journal of version {HEADER['version']}.")
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                if line.endswith(b"\n"):
                    raise InputError(f"Line {number} of the journal {path} is damaged.") from error
    return events
