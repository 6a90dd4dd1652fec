"""Runs on the user's own checkout, which gains a branch and is otherwise left alone."""

import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from bot.errors import GitError, InputError
from bot.report.markup import plain
from bot.run.jobs import JOBS
from bot.run.origin import Origin
from bot.run.outcome import Outcome
from bot.run.request import JobName, Request
from bot.run.session import Session
from bot.trajectory.events import Noticed
from bot.workspace.checkout import Checkout
from bot.workspace.repository import Repository

LONGEST_NAME = 40
MOST_NAMES_TRIED = 8


@dataclass(frozen=True)
class Local:
    session: Session
    checkout: Checkout
    repository: Repository
    head: str

    @classmethod
    def open(cls, session: Session, folder: Path, revision: str | None = None) -> "Local":
        checkout = Checkout.find(folder)
        repository = Repository.clone(checkout.root, session.scratch / "repository", session.deadline)
        head = checkout.resolve(revision) if revision else repository.resolve("HEAD")
        if not revision and checkout.dirty:
            session.events(Noticed("Working from HEAD: your uncommitted changes are not part of this run."))
        return cls(session, checkout, repository, head)

    def request(self, job: JobName, task: str, approved: tuple[str, ...] = ()) -> Request:
        Origin(str(self.checkout.root), approved).save(self.session.record)
        self.session.configure(self.repository, self.head)
        return Request(job, task, trusted=self.head, base=self.head, head=self.head, approved=approved)


@dataclass(frozen=True)
class Branch:
    """Delivers to a new local branch."""

    local: Local
    task: str
    name: str | None = None

    @classmethod
    def for_request(cls, local: Local, request: Request, name: str | None = None) -> "Branch":
        """Refuses what would fail after the spend."""
        if not JOBS[request.job].read_only and not local.checkout.takes_branches:
            raise InputError(f"No branch can be added to {local.checkout.root}: its git folder is read-only.")
        return cls(local, request.task, name)

    def deliver(self, outcome: Outcome) -> Outcome:
        if not (outcome.publishable and outcome.change):
            return outcome
        repository, checkout = self.local.repository, self.local.checkout
        summary = outcome.message.strip() if outcome.ending == "done" else ""
        title = plain(outcome.title if summary else self.task.strip().partition("\n")[0]) or outcome.job
        body = "\n".join(map(plain, summary.splitlines()[1:])).strip()
        commit = repository.commit(
            outcome.change.tree, outcome.change.parents, f"{title}\n\n{body}", checkout.identity
        )
        return replace(outcome, branch=self._push(commit, self.name or _slug(title)), commit=commit)

    def _push(self, commit: str, name: str) -> str:
        """Another run may take a name at the same moment."""
        refused: list[str] = []
        while True:
            branch = _unused(name, [*self.local.checkout.branches, *refused])
            try:
                self.local.repository.push(commit, branch, self.local.session.deadline)
            except GitError:
                refused.append(branch)
                if len(refused) == MOST_NAMES_TRIED:
                    raise
            else:
                return branch


def _slug(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:LONGEST_NAME].rstrip("-") or "change"


def _unused(name: str, branches: list[str]) -> str:
    """Git cannot have both `a` and `a/b`."""
    stem = f"greenpatch-{name}" if "greenpatch" in branches else f"greenpatch/{name}"
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(new for new in candidates if not any(f"{old}/".startswith(f"{new}/") for old in branches))
