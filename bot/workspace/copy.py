"""One copy of the repository and the home directory, as set-up left them."""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from bot.deadline import POLL_S, Deadline
from bot.errors import SetupError
from bot.workspace.folder import Folder
from bot.workspace.git import finish, spawn
from bot.workspace.history import History
from bot.workspace.logs import Logs
from bot.workspace.repository import Repository
from bot.workspace.sandbox.base import HOME, REPO, WRITABLE, Sandbox
from bot.workspace.stamps import Stamps, let_clock_tick, restore, stamps_of
from bot.workspace.view import View
from bot.workspace.worktree import Snapshot, WorkTree

REFRESH_S = 30


@dataclass(frozen=True)
class Ran:
    status: int | None
    """None if it ran out of time."""
    log: Path
    """The whole output, on the host."""
    log_name: str
    """The same file, as commands and file tools see it."""
    seconds: float


@dataclass(frozen=True)
class Original:
    """The side that set-up ran in. No command runs there again."""

    repository: Repository
    commit: str
    tree: str
    side: Path
    history: History

    def commit_of(self, tree: str) -> str:
        """On top of its own commit, since build tools read versions from history."""
        if self.repository.tree_of(tree) == self.tree:
            return self.commit
        return self.repository.commit(tree, [self.commit], "Work in progress")


class Replica:
    """A side that was copied from the original, and what is known of its files."""

    def __init__(self, original: Original, side: Path, deadline: Deadline) -> None:
        self.side = side
        self._original = original
        self._head = original.commit
        # One `cp` keeps the hard links between repository and home. Links to the original would share edits.
        command = ["cp", "-a", "--reflink=auto", *WRITABLE, str(side)]
        with spawn(command, {"PATH": os.environ.get("PATH", os.defpath)}, cwd=original.side) as process:
            complaint = finish(process, deadline)
        if process.returncode:
            raise SetupError(f"What set-up built could not be copied: {complaint[-1000:]}")
        self._fresh: dict[str, Stamps] = {part: stamps_of(_part(side, part)) for part in WRITABLE}
        built = _part(original.side, REPO)
        self._work_tree = WorkTree(original.repository, original.tree, built, self._fresh[REPO], deadline)
        let_clock_tick(side.parent)

    @property
    def has_overlay(self) -> bool:
        return bool(self._work_tree.overlay)

    def note_authored(self, name: str) -> None:
        part, _, path = name.partition("/")
        if part == REPO:
            self._work_tree.authored.add(path)

    def snapshot(self, place: Path) -> Snapshot:
        return self._work_tree.snapshot(_part(place, REPO))

    def switch(self, place: Path, tree: str, head: str | None, *, untouched: bool = False) -> None:
        repository, files = self._original.repository, _part(place, REPO)
        tree = repository.tree_of(tree)
        self._head = repository.resolve(head) if head else self._head
        self._work_tree.switch(files, tree, untouched=untouched)
        self._original.history.show(files, self._head, tree, self._work_tree.overlay)
        let_clock_tick(place.parent)

    def reset(self, place: Path, tree: str | None) -> None:
        for part, fresh in self._fresh.items():
            restore(_part(place, part), _part(self._original.side, part), fresh)
        self._head = self._original.commit
        self._work_tree.forget()
        if tree:
            self.switch(place, tree, self._original.commit_of(tree), untouched=True)
        else:
            let_clock_tick(place.parent)


class Copy:
    """It is made in the background, and its methods wait for that."""

    def __init__(self, name: str, sandbox: Sandbox, logs: Logs, making: Future[Replica], tree: str) -> None:
        self.name = name
        self.path, self.home = sandbox.root / REPO, sandbox.root / HOME
        """As commands see them: the same for every copy."""
        self._sandbox = sandbox
        self._logs = logs
        self._lock = threading.Lock()
        self.writes = 0
        """How many commands and file tools have had the chance to change it."""
        self.start_over(making, tree)

    def start_over(self, making: Future[Replica], tree: str) -> None:
        with self._lock:
            self._making, self._first_tree = making, tree

    def run(
        self,
        command: str,
        deadline: Deadline,
        *,
        env: Mapping[str, str] | None = None,
        read_only: bool = False,
    ) -> Ran:
        """Run `bash -c command` in `path`. With `read_only`, it can write only its temporary folder."""
        while not self._making.done() and not deadline.expired:
            wait([self._making], timeout=POLL_S)
        log, start, status = self._logs.new(self.name), time.monotonic(), None
        if self._making.done():
            side = self._making.result().side
            with log.open("ab") as output:
                status = self._sandbox.run(side, command, output, deadline, env=env, read_only=read_only)
            self.writes += not read_only
        return Ran(status, log, self._logs.name(log), time.monotonic() - start)

    def switch(self, tree: str, head: str | None = None) -> None:
        """Show `tree`, dropping every change that a snapshot would hold. `head` moves the copy's own HEAD."""
        with self._lock, self._held() as (replica, place):
            replica.switch(place, tree, head)

    def snapshot(self) -> Snapshot:
        """The files as a tree, less what set-up did. It works during a command, and after the deadline."""
        with self._lock:
            if not self._making.done() or self._making.exception():
                return Snapshot(self._first_tree, ())  # nothing can have changed it yet
            with self._held() as (replica, place):
                return replica.snapshot(place)

    def reset(self, tree: str | None = None) -> None:
        """Go back to what set-up built, with `tree` checked out over it. No command has left even a log."""
        with self._lock, self._held() as (replica, place):
            replica.reset(place, tree)
            self._logs.clear(replica.side)
        if replica.has_overlay:
            # The index has no times for the new files, which some git commands take for a change.
            with TemporaryFile() as log:
                self._sandbox.run(replica.side, "git update-index -q --refresh", log, Deadline(REFRESH_S))

    def open(self, path: str | os.PathLike[str]) -> BinaryIO:
        """Open a regular file that commands can read, by the path that they would use."""
        with self._held() as (_, place):
            return View(self._sandbox, place).open(os.fspath(path))

    def read(self, path: str | os.PathLike[str]) -> bytes:
        with self.open(path) as file:
            return file.read()

    def write(self, path: str | os.PathLike[str], data: bytes) -> None:
        """Write where commands can, making folders as needed. A file keeps its mode."""
        with self._lock, self._held() as (replica, place):
            replica.note_authored(View(self._sandbox, place).write(os.fspath(path), data))
        self.writes += 1

    def save(self, text: str) -> str:
        """Keep text among the logs, and return where it can be read."""
        log = self._logs.new(self.name)
        log.write_bytes(text.encode(errors="replace"))
        return self._logs.name(log)

    @contextmanager
    def _held(self) -> Iterator[tuple[Replica, Path]]:
        replica = self._making.result()  # the workspace's deadline bounds this
        with self._sandbox.hold(replica.side) as place:
            yield replica, place


def _part(side: Path, name: str) -> Folder:
    return Folder(side, forceful=True).inside(name)
