"""The change in the making. It is saved as it grows, so that even a killed run leaves it behind."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import replace

from bot.agent.team import AGENT_COPY
from bot.errors import GreenpatchError, SandboxError, SetupError, explain
from bot.gate.judgement import Judgement
from bot.run.outcome import Change, Outcome
from bot.run.record import PATCH, UNAPPLIED, write_whole
from bot.run.request import Request
from bot.run.saved_patch import OMITTED, PatchWriter, restored
from bot.run.session import Session
from bot.trajectory.events import Event, Observed
from bot.workspace.repository import Repository
from bot.workspace.workspace import Copy, Workspace


class Draft:
    def __init__(self, session: Session, repository: Repository, request: Request) -> None:
        self._session, self._repository, self._request = session, repository, request
        self._copy: Copy | None = None
        self._writes_saved = 0
        self._lock = threading.Lock()
        self.conflicts: list[str] = []
        self.start = self._head = repository.tree_of(request.head)
        if request.merge:
            self.start, self.conflicts = repository.merge(request.head, request.merge)
        self._patches = PatchWriter(repository, session.redactor, self._head, self.start)
        if request.unapplied_patch:
            write_whole(session.record / UNAPPLIED, request.unapplied_patch)
        if request.saved_patch:
            self.start = restored(repository, request.head, request.saved_patch)
        self.tree = self._saved = self._head
        self.ignored: tuple[str, ...] = ()
        self.judgement: Judgement | None = None
        self._keep(self.start)

    @property
    def changed(self) -> bool:
        return self.tree != self._head or self._request.merge is not None or self._request.rejudge

    def complete(self, outcome: Outcome) -> Outcome:
        """Save for the last time, and add the change with its verdict, unless that is on an earlier tree."""
        if outcome.ending not in ("done", "no_change"):  # which come straight after a save
            with contextlib.suppress(GreenpatchError, OSError):
                self.save()
        self._keep(self.tree)
        if not self.changed:
            return outcome
        request, base = self._request, self._request.judged_against
        files = self._repository.changes(base, self.tree)
        parents = (request.head, request.merge) if request.merge else (request.head,)
        added, removed = sum(file.added for file in files), sum(file.removed for file in files)
        change = Change(self.tree, base, parents, tuple(file.path for file in files), added, removed)
        judged = self.judgement and self.judgement.tree == self.tree
        return replace(outcome, change=change, judgement=self.judgement if judged else None)

    @property
    def omissions(self) -> str:
        """A sentence on what the saved patch lacks, if anything."""
        return self._patches.omitted and f"{OMITTED} {self._patches.omitted}."

    def patch(self) -> bytes:
        return self._patches.patch(self.tree)

    def save(self) -> None:
        with self._lock:
            if self._copy:
                writes, snapshot = self._copy.writes, self._copy.snapshot()
                self._writes_saved, self.ignored = writes, snapshot.ignored
                self._keep(snapshot.tree)

    def emit(self, event: Event) -> None:
        """What a tool call did is saved before anyone hears of it, so no kill can lose it."""
        if isinstance(event, Observed) and self._copy and self._copy.writes != self._writes_saved:
            with contextlib.suppress(GreenpatchError, OSError):  # the next save tries again
                self.save()
        self._session.events(event)

    @contextlib.contextmanager
    def set_aside(self, workspace: Workspace) -> Iterator[None]:
        """Keep the draft safe while the copy is made anew."""
        with self._lock:
            self._copy = None
        try:
            yield
            self.lay_over(workspace, self.tree)
        except (SandboxError, OSError, ValueError) as error:
            # These would go back to the model as a tool's error, and it would work on with nothing saved.
            raise SetupError(f"The agent's copy could not be made anew. {explain(error)}") from error

    def lay_over(self, workspace: Workspace, tree: str) -> None:
        with self._lock:
            self._copy = workspace.copy(AGENT_COPY, tree, self._request.head)
            self._keep(tree)

    def _keep(self, tree: str) -> None:
        self.tree = tree
        if tree != self._saved:
            with contextlib.suppress(OSError):  # a full disk must not end the run: the next save tries again
                write_whole(self._session.record / PATCH, self.patch())
                self._saved = tree
