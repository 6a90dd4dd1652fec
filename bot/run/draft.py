"""The change in the making. It is saved as it grows, so that even a killed run leaves it behind."""

import contextlib
import threading
import time
from collections.abc import Iterator

from bot.agent.team import AGENT_COPY
from bot.errors import GreenpatchError
from bot.gate.judgement import Judgement
from bot.run.outcome import Change
from bot.run.record import save_patch
from bot.run.request import Request
from bot.run.session import Session
from bot.trajectory.events import Event, Observed
from bot.workspace.repository import Repository
from bot.workspace.workspace import Copy, Workspace

SHORTEST_PAUSE_S = 0.5
PAUSE_FACTOR = 10
"""Saving in the background takes at most about a tenth of the time, however large the repository."""
MOST_IGNORED_NAMED = 10


class Draft:
    def __init__(self, session: Session, repository: Repository, request: Request) -> None:
        self._session, self._repository, self._request = session, repository, request
        self._copy: Copy | None = None
        self._lock = threading.Lock()
        self.conflicts: list[str] = []
        self.start = self._head = repository.tree_of(request.head)
        if request.merge:
            self.start, self.conflicts = repository.merge(request.head, request.merge)
        if request.saved_patch:
            self.start = repository.apply(request.head, request.saved_patch)
        self.tree = self._head
        self.ignored: tuple[str, ...] = ()
        self.judgement: Judgement | None = None
        self._keep(self.start)

    @property
    def changed(self) -> bool:
        return self.tree != self._head or self._request.merge is not None

    def change(self) -> Change | None:
        if not self.changed:
            return None
        request = self._request
        files = self._repository.changes(request.judged_against, self.tree)
        parents = (request.head, request.merge) if request.merge else (request.head,)
        added, removed = sum(file.added for file in files), sum(file.removed for file in files)
        return Change(
            self.tree, request.judged_against, parents, tuple(f.path for f in files), added, removed
        )

    def save(self) -> None:
        with self._lock:
            if self._copy:
                snapshot = self._copy.snapshot()
                self.ignored = snapshot.ignored[:MOST_IGNORED_NAMED]
                self._keep(snapshot.tree)

    @contextlib.contextmanager
    def set_aside(self, workspace: Workspace) -> Iterator[None]:
        """Keep the draft safe while the copy is made anew."""
        with self._lock:
            self._copy = None
        yield
        self.lay_over(workspace, self.tree)

    def lay_over(self, workspace: Workspace, tree: str) -> None:
        with self._lock:
            self._copy = workspace.copy(AGENT_COPY, tree, self._request.head)
            self._keep(tree)

    @contextlib.contextmanager
    def saved_as_it_grows(self) -> Iterator[None]:
        stale, ended = threading.Event(), threading.Event()

        def notice(event: Event) -> None:
            if isinstance(event, Observed):
                stale.set()

        def keep_saving() -> None:
            while stale.wait() and not ended.is_set():
                stale.clear()
                began = time.monotonic()
                with contextlib.suppress(GreenpatchError, OSError):  # a command may be moving files
                    self.save()
                ended.wait(max(SHORTEST_PAUSE_S, (time.monotonic() - began) * PAUSE_FACTOR))

        self._session.events.subscribe(notice)
        threading.Thread(target=keep_saving, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            stale.set()

    def _keep(self, tree: str) -> None:
        if tree != self.tree:
            save_patch(self._session, self._repository.patch(self._head, tree))
            self.tree = tree
