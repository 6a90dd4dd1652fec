"""How a run ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bot.errors import Limit
from bot.gate.commands import Command
from bot.gate.judgement import Judgement

Ending = Literal["done", "no_change", "needs_human", "ignored", "gate_failed", "limit_reached", "error"]


@dataclass(frozen=True)
class Change:
    """The tree that the run ended on. Its patch is in the record."""

    tree: str
    base: str
    parents: tuple[str, ...]
    files: tuple[str, ...]
    added: int
    removed: int


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    message: str
    """The summary, answer, reason or error. A summary's first line is its title."""
    job: str = ""
    model: str = ""
    limit: Limit | None = None
    change: Change | None = None
    judgement: Judgement | None = None
    """Always of `change.tree`: a verdict on an earlier tree is dropped."""
    commands: tuple[Command, ...] = ()
    """As they were frozen before any edit."""
    iterations: int = 0
    cost_usd: float = 0.0
    seconds: float = 0.0
    progress: str = ""
    """What a fresh context needs, beside the patch, to carry on."""
    pending: str | None = None
    """The exact action that awaits a person's approval."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """By the label of the review thread."""
    target: str | None = None
    """The file that a refactoring without a goal picked."""
    notes: tuple[str, ...] = ()
    """Facts to disclose that are not the gate's, such as refused hosts or a missing second look."""
    branch: str | None = None
    commit: str | None = None
    pull_request: str | None = None

    @property
    def title(self) -> str:
        return self.message.strip().partition("\n")[0].strip("#* \r")

    @property
    def publishable(self) -> bool:
        """Whether the change may become a commit on a branch. This is the only way to one."""
        if self.ending not in ("done", "limit_reached") or not (self.change and self.judgement):
            return False
        return self.judgement.tree == self.change.tree and self.judgement.verdict != "fail"

    @property
    def ready(self) -> bool:
        """Whether its pull request is ready for review, and not a draft."""
        return self.ending == "done" and self.judgement is not None and self.judgement.verdict == "pass"
