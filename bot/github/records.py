"""Run records on GitHub: commits under `refs/greenpatch/runs/`, which ordinary clones do not fetch."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from bot.deadline import Deadline
from bot.errors import GreenpatchError
from bot.github.address import Address
from bot.github.clone import Clone
from bot.report.pages import TRANSCRIPT, write_pages
from bot.run.outcome import Outcome
from bot.run.record import PATCH, RESULT, TRAJECTORY, UNAPPLIED, patch_in
from bot.trajectory.atif import to_atif

REFS = "refs/greenpatch/runs"
LONGEST_PUSH_S = 40
SHARE_BESIDE_A_CHANGE = 0.5
LOOK_EVERY_S, BETWEEN_PUSHES_S = 0.5, 10.0
"""GitHub advises at most six pushes a minute."""
LAST_PUSH_PATIENCE_S = 2


class Recorder:
    """Pushes one run's record. Each commit follows the one before it, so none needs force."""

    def __init__(self, clone: Clone) -> None:
        self._clone, self._session = clone, clone.hub.session
        self._parents: tuple[str, ...] = ()
        self._ended, self._background = threading.Event(), Deadline()
        self._pusher = threading.Thread(target=self._keep_pushing, daemon=True)

    @contextmanager
    def pushing_as_it_grows(self) -> Iterator[None]:
        """A runner that is lost uploads no artifact, and a re-run discards those that there are."""
        self._pusher.start()
        try:
            yield
        finally:
            self._stop()

    def push(self, outcome: Outcome) -> str:
        self._stop()
        folder, deadline = self._session.record, self._session.deadline
        write_pages(folder, outcome, self._session.events.history)
        paths = [*(folder / name for name in (RESULT, TRAJECTORY, TRANSCRIPT)), *folder.glob("*.patch")]
        seconds = deadline.remaining * (SHARE_BESIDE_A_CHANGE if outcome.publishable else 1)
        files = {path.name: path.read_bytes() for path in paths if path.exists()}
        return self._push(files, deadline.within(min(LONGEST_PUSH_S, seconds)))

    def _keep_pushing(self) -> None:
        pushed, pause, failures = b"", BETWEEN_PUSHES_S, 0
        while not self._ended.wait(pause):
            try:
                patch, pause = patch_in(self._session.record), LOOK_EVERY_S
                if patch != pushed:
                    trajectory = json.dumps(to_atif(list(self._session.events.history)), indent=1).encode()
                    files = {PATCH: patch, TRAJECTORY: trajectory}
                    if unapplied := patch_in(self._session.record, UNAPPLIED):
                        files[UNAPPLIED] = unapplied
                    self._push(files, self._background.within(LONGEST_PUSH_S))
                    pushed, pause, failures = patch, BETWEEN_PUSHES_S, 0
            except (GreenpatchError, OSError):
                failures += 1
                pause = BETWEEN_PUSHES_S * 2**failures

    def _push(self, files: Mapping[str, bytes], deadline: Deadline) -> str:
        repository, name = self._clone.repository, self._session.record.name
        commit = repository.commit(repository.write(None, files), self._parents, f"Record of run {name}")
        self._parents = (commit,)
        self._clone.push(commit, f"{REFS}/{name}", deadline)
        return commit

    def _stop(self) -> None:
        self._ended.set()
        self._background.shorten(LAST_PUSH_PATIENCE_S)
        if self._pusher.is_alive():
            self._pusher.join()


def record_url(address: Address, commit: str | None) -> str | None:
    """By commit id, since GitHub's pages know no refs but branches and tags."""
    return commit and f"{address.url}/tree/{commit}"
