"""Set-up runs once. The agent and the gate then each get a copy of the result, seen at the same path."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from bot.deadline import Deadline
from bot.errors import GitError, LimitReached, SetupError
from bot.settings import Settings
from bot.workspace import python
from bot.workspace.copy import Copy, Original, Ran, Replica
from bot.workspace.history import History
from bot.workspace.logs import Logs
from bot.workspace.repository import Repository
from bot.workspace.sandbox.base import PARTS, REPO
from bot.workspace.sandbox.choose import choose
from bot.workspace.scratch import discard
from bot.workspace.worktree import Snapshot

__all__ = ["Copy", "Ran", "Snapshot", "Workspace"]

LOG_END_BYTES = 3000


class Workspace:
    def __init__(self, repository: Repository, settings: Settings, scratch: Path, deadline: Deadline) -> None:
        """Raises `SandboxError` if no sandbox works here."""
        self._repository = repository
        self._background = deadline.within()
        self._copies: dict[str, Copy] = {}
        self._original: tuple[Original, Future[None]] | None = None
        scratch.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            self._folder = Path(tempfile.mkdtemp(prefix="workspace-", dir=scratch)).resolve()
            stack.callback(discard, self._folder)
            private = [scratch, repository.git.directory, *filter(None, [repository.checkout])]
            self.sandbox = choose(settings, self._folder / "stage", private)
            stack.callback(self.sandbox.close)
            self._logs = Logs(self._folder / "logs", self.sandbox)
            self._threads = stack.enter_context(ThreadPoolExecutor(4, thread_name_prefix="workspace"))
            stack.callback(self._background.cancel)
            self._stack = stack.pop_all()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def refused_hosts(self) -> list[str]:
        return self.sandbox.refused_hosts

    def set_up(self, commit_or_tree: str, commands: Sequence[str], deadline: Deadline) -> None:
        """Run the commands, with a network. If they succeed, existing copies start over from the result."""
        commit, folder = self._as_commit(commit_or_tree), self._new_folder()
        history = History(self._repository, commit, folder / "index")
        tree = self._repository.tree_of(commit)
        original = Original(self._repository, commit, tree, folder / "side", history)
        built = self._threads.submit(self._check_out, original)
        if commands or history.attributes.uses_lfs:  # a file that cannot be had must stop us before any spend
            built.result()
            self._run(original, commands, deadline)
        self._original = original, built
        for name, copy in self._copies.items():
            copy.start_over(*self._make(name))

    def copy(self, name: str, tree: str | None = None, head: str | None = None) -> Copy:
        """The copy of that name, switched to `tree` and `head`. A new one is made in the background."""
        if name not in self._copies:
            self._copies[name] = Copy(name, self.sandbox, self._logs, *self._make(name, tree, head))
        elif tree:
            self._copies[name].switch(tree, head)
        return self._copies[name]

    def _make(
        self, name: str, tree: str | None = None, head: str | None = None
    ) -> tuple[Future[Replica], str]:
        assert self._original, "set_up comes first"
        (original, built), side = self._original, self._new_folder()
        shown = self._repository.tree_of(tree) if tree else original.tree
        self._logs.show_in(name, side)

        def make() -> Replica:
            built.result()
            replica = Replica(original, side, self._background)
            if shown != original.tree or head not in (None, original.commit):
                replica.switch(side, shown, head, untouched=True)
            return replica

        return self._threads.submit(make), shown

    def _check_out(self, original: Original) -> None:
        for part in PARTS:
            (original.side / part).mkdir(parents=True)
        original.history.check_out(original.side / REPO, self._background)
        # Else a copy's first command would hand its files to the sandbox's user, touching them all.
        self.sandbox.adopt(original.side)

    def _run(self, original: Original, commands: Sequence[str], deadline: Deadline) -> None:
        steps = [(command, command) for command in commands]
        if python.needs_environment(commands, self._repository.trees.entries(original.tree)):
            steps.insert(0, ("python3 -m venv ~/.venv", python.environment_command()))
        for label, command in steps:
            # Not among the logs that copies see: set-up may print a registry's token.
            with tempfile.TemporaryFile("a+b", dir=self._folder) as log:
                status = self.sandbox.run(original.side, command, log, deadline, setup=True)
                if status is None:
                    raise LimitReached("time")
                if status:
                    raise SetupError(f"The set-up command `{label}` failed with status {status}.{_end(log)}")

    def _as_commit(self, commit_or_tree: str) -> str:
        with suppress(GitError):
            return self._repository.resolve(commit_or_tree)
        if self._original:
            return self._original[0].commit_of(commit_or_tree)
        return self._repository.commit(commit_or_tree, (), "Work in progress")

    def _new_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        folder.chmod(0o755)  # commands may run as another user
        return folder


def _end(log: BinaryIO) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - LOG_END_BYTES))
    return f"\n\n{log.read().decode(errors='replace')}".rstrip()
