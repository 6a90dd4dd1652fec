"""The bot's clone of the repository, whose transfers outlast a hiccup or an expired token."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot.deadline import Deadline
from bot.errors import GitError, LimitReached
from bot.github.api import LEAST_PATIENCE_S
from bot.github.hub import Hub
from bot.workspace.repository import Repository

T = TypeVar("T")

PAUSES_S = (0.5, 2.0)
_HEADS, _UNUSED_REF = "refs/heads/", "refs/greenpatch/rehearsal"
UNDECIDED = "Unable to determine if workflow"
"""GitHub's look at the workflow files of a push can time out, and pass on another try."""


@dataclass(frozen=True)
class Clone:
    hub: Hub
    repository: Repository

    @classmethod
    def make(cls, hub: Hub) -> "Clone":
        def clone(deadline: Deadline) -> Repository:
            folder = hub.session.scratch / f"clone-{uuid.uuid4().hex[:8]}"
            return Repository.clone(f"{hub.address.url}.git", folder, deadline, hub.token)

        return cls(hub, _transfer(hub, clone))

    def branch(self, name: str) -> str:
        """Its tip when the clone was made, unless the branch is newer."""
        ref = _HEADS + name
        return self.repository.resolve(ref) if self.has(ref) else self.fetch(ref)

    def commit(self, identifier: str) -> str:
        """Fetched, if no branch leads to it."""
        return identifier if self.has(identifier) else self.fetch(identifier)

    def has(self, revision: str) -> bool:
        try:
            return bool(self.repository.resolve(revision))
        except GitError:
            return False

    def fetch(self, ref: str) -> str:
        return _transfer(self.hub, lambda deadline: self.repository.fetch(ref, deadline))

    def tip(self, branch: str) -> str | None:
        """Its tip now."""
        ref = _HEADS + branch
        return _transfer(self.hub, lambda deadline: self.repository.remote_commit(ref, deadline))

    def refs(self, pattern: str) -> dict[str, str]:
        """Commits by the full name of their ref, as they are now."""
        return _transfer(self.hub, lambda deadline: self.repository.remote.refs(pattern, deadline))

    def branches(self, prefix: str = "") -> dict[str, str]:
        """Their tips now, by name."""
        return {ref.removeprefix(_HEADS): tip for ref, tip in self.refs(f"{_HEADS}{prefix}*").items()}

    def may_push(self, commit: str) -> bool:
        """Unless GitHub says no."""
        try:
            _transfer(self.hub, partial(self.repository.remote.rehearse_push, commit, _UNUSED_REF))
        except GitError as error:
            return "returned error: 403" not in str(error)
        return True

    def push(self, commit: str, ref: str, within: Deadline | None = None) -> None:
        _transfer(self.hub, lambda deadline: self.repository.push(commit, ref, deadline), within)


def _transfer(hub: Hub, action: Callable[[Deadline], T], within: Deadline | None = None) -> T:
    """Every transfer is safe to repeat. One that stalls leaves half the time for the next."""
    deadline = within or hub.session.deadline
    pauses = iter(PAUSES_S)
    while True:
        try:
            return action(deadline.within(max(LEAST_PATIENCE_S, deadline.remaining / 2)))
        except (GitError, LimitReached) as error:
            pause = next(pauses, None)
            refused = "rejected]" in str(error) and UNDECIDED not in str(error)
            if pause is None or pause >= deadline.remaining or refused:
                stalled = isinstance(error, LimitReached)
                raise GitError("GitHub did not answer git in time." if stalled else str(error)) from error
        deadline.sleep(pause)
        hub.api.credentials.renew()
