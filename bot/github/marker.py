"""The bot's memory: a small hidden note at the top of what it posts. There is no other state."""

import json
import re
from typing import Literal

from pydantic import ValidationError

from bot.github.shapes import Shape

OPENING = "<!-- greenpatch "
_MARKER = re.compile(rf"{OPENING}(\{{[^\n>]*\}}) -->")


class Marker(Shape):
    v: Literal[1] = 1
    request: str = ""
    """Names what was asked, alike in every event that carries it."""
    run: str = ""
    job: Literal["fix", "revise", "refactor", "ask", "plan"] | None = None
    """None where the request was declined."""
    ending: str | None = None
    """None while the run lasts, and after it was killed."""
    cost_usd: float = 0.0
    record: str | None = None
    """The commit that holds the run's record."""
    unrecorded: tuple[str, ...] = ()
    """Workflow runs whose work `record` lacks, the latest first."""
    awaits: Literal["approve", "continue"] | None = None
    pending: str | None = None
    approved: tuple[str, ...] = ()
    plan: int | None = None
    """The comment whose plan is being carried out."""
    merge: str | None = None
    suggests: bool = False
    answers: int = 0
    """In a review thread: the latest comment that this one answers."""
    ready: bool = False
    """On a pull request: whether its evidence allows a review."""
    goal: str | None = None
    """On a refactoring: a digest of its goal."""
    target: str | None = None

    @property
    def writes(self) -> bool:
        return self.job not in ("ask", "plan")

    @property
    def stopped(self) -> bool:
        """Whether the run was cut short, and can be resumed."""
        return self.awaits == "continue" or self.pending is not None

    @property
    def leads_to_work(self) -> bool:
        return bool(self.record or self.unrecorded)

    def but(self, **changes: object) -> "Marker":
        return self.model_copy(update=changes)

    def __str__(self) -> str:
        fields = {"v": self.v} | self.model_dump(exclude_defaults=True)
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).replace(">", "\\u003e")
        return f"{OPENING}{text} -->"


def leading(text: str) -> Marker | None:
    """A comment's marker stands first, where no account that merely quotes someone would put one."""
    return _parsed(_MARKER.match(text.lstrip()))


def first(text: str) -> Marker | None:
    """In a pull request's body, people may write above it."""
    return _parsed(_MARKER.search(text))


def removed(text: str) -> str:
    return _MARKER.sub("", text)


def _parsed(found: re.Match[str] | None) -> Marker | None:
    try:
        return Marker.model_validate_json(found[1]) if found else None
    except ValidationError:
        return None
