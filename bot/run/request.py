"""What a run is asked to do, whoever asked."""

from dataclasses import dataclass
from typing import Literal

from bot.models.messages import Image

JobName = Literal["fix", "revise", "refactor", "ask", "plan"]


@dataclass(frozen=True)
class Request:
    job: JobName
    task: str
    """Kept word for word through every fresh context. Empty for a refactoring that picks its own target."""
    trusted: str
    """The commit that supplies commands, instructions and skills, and on which set-up runs."""
    base: str
    """The commit that the change is judged against."""
    head: str
    """The commit that the work starts from, and that the new commit follows."""
    background: str = ""
    """What else the model should know at the start, such as a diff or what earlier runs tried."""
    images: tuple[Image, ...] = ()
    saved_patch: bytes = b""
    """An earlier run's work on `head`."""
    unapplied_patch: bytes = b""
    """Earlier work that conflicts with `head`. The record keeps it for the next resumption."""
    merge: str | None = None
    """A commit to merge into `head` first. Its conflicts are the agent's to resolve."""
    rejudge: bool = False
    """Whether `head` holds a stopped run's work, which is due a verdict even if nothing more changes."""
    approved: tuple[str, ...] = ()
    """Actions that a person allowed, as `Outcome.pending` named them."""
    threads: tuple[str, ...] = ()
    """Labels of the review threads in the task, each of which needs its own answer."""
    off_limits: tuple[str, ...] = ()
    """Paths that the change must leave alone."""
    spent_targets: tuple[str, ...] = ()
    """Files that a refactoring must not pick again."""
    earlier_progress: str = ""
    """The account of the run that this one resumes."""
    notes: tuple[str, ...] = ()
    """What the person should be told about how the request was read."""

    @property
    def judged_against(self) -> str:
        return self.merge or self.base
