"""The output of commands. Every copy can read it, and none can change it."""

import itertools
import threading
from collections import defaultdict
from pathlib import Path

from bot.workspace.sandbox.base import LOGS, Sandbox


class Logs:
    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        folder.mkdir()
        self._folder = folder
        self._sandbox = sandbox
        self._lock = threading.Lock()
        self._numbers: defaultdict[str, itertools.count[int]] = defaultdict(lambda: itertools.count(1))
        self._sides: dict[str, Path] = {}

    def new(self, owner: str) -> Path:
        with self._lock:
            log = self._folder / f"{owner}-{next(self._numbers[owner])}.log"
            log.touch()
            log.chmod(0o644)
            for side in self._sides.values():
                self._link(log, side)
        return log

    def name(self, log: Path) -> str:
        """Where commands and file tools find it."""
        return str(self._sandbox.root / LOGS / log.name)

    def show_in(self, owner: str, side: Path) -> None:
        """All logs so far and to come, in place of the owner's former side."""
        with self._lock:
            (side / LOGS).mkdir(parents=True)
            self._sides[owner] = side
            for log in self._folder.iterdir():
                self._link(log, side)

    def clear(self, side: Path) -> None:
        with self._lock, self._sandbox.hold(side) as place:
            for log in (place / LOGS).iterdir():
                log.unlink()

    def _link(self, log: Path, side: Path) -> None:
        with self._sandbox.hold(side) as place:
            (place / LOGS / log.name).hardlink_to(log)
