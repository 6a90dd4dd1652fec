"""Reads an event, and tells without a single request whether it is for the bot."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from bot.errors import InputError
from bot.github.address import is_own_branch
from bot.github.command import ANSWERS, command
from bot.github.shapes import Comment, InlineComment, Issue, Post, Pull, Review, WorkflowRun, is_bot
from bot.github.verbs import Verb
from bot.github.visible import visible
from bot.settings import Settings

_APART = ("ask", "plan", *ANSWERS)
"""Each is a request of its own, whatever else its review asks for."""


@dataclass(frozen=True)
class Trigger:
    verb: Verb
    key: str
    """Alike in all events that carry one request, such as a review and each of its comments."""
    at: datetime
    sender: str | None = None
    """None where GitHub itself asks."""
    words: str = ""
    subject: Issue | None = None
    """The issue or pull request as the sender saw it."""
    post: Post | None = None
    review: int | None = None
    run: WorkflowRun | None = None
    own_only: bool = False
    """Nobody addressed the bot, so it acts only if the pull request is its own."""

    @property
    def in_forks_review(self) -> bool:
        """GitHub gives such a run no secrets, and a token that cannot even reply."""
        return isinstance(self.subject, Pull) and self.subject.from_fork


def read_trigger(name: str, payload: Any, settings: Settings) -> Trigger | None:
    try:
        reader = _READERS.get((name, payload.get("action")))
        return reader(payload, settings) if reader else None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"The payload in GITHUB_EVENT_PATH is not a `{name}` event: {error!r}") from error


def _labelled(payload: Any, settings: Settings) -> Trigger | None:
    return _handed_over(payload) if payload["label"]["name"].casefold() == settings.label.casefold() else None


def _assigned(payload: Any, settings: Settings) -> Trigger | None:
    wanted = (settings.assignee or "").removeprefix("@").casefold()
    assignee = (payload.get("assignee") or {}).get("login", "")
    return _handed_over(payload) if wanted and assignee.casefold() == wanted else None


def _handed_over(payload: Any) -> Trigger:
    issue = Issue.model_validate(payload["issue"])
    key = f"issue:{issue.updated_at.timestamp():.0f}"
    return Trigger("work", key, issue.updated_at, payload["sender"]["login"], subject=issue)


def _commented(payload: Any, _: Settings) -> Trigger | None:
    if not (asked := command(payload["comment"]["body"] or "")):
        return None
    post, issue = Comment.model_validate(payload["comment"]), Issue.model_validate(payload["issue"])
    return Trigger(asked[0], f"comment:{post.id}", post.updated_at, post.author, asked[1], issue, post)


def _commented_inline(payload: Any, _: Settings) -> Trigger | None:
    if not (asked := command(payload["comment"]["body"] or "")):
        return None
    post = InlineComment.model_validate(payload["comment"])
    return _in_review(payload, asked, post, post.pull_request_review_id or post.id, post.updated_at)


def _reviewed(payload: Any, _: Settings) -> Trigger | None:
    post = Review.model_validate(payload["review"])
    at = post.submitted_at or datetime.now(UTC)
    if asked := command(post.body):
        return _in_review(payload, asked, post, post.id, at)
    branch = payload["pull_request"]["head"]["ref"]
    if post.state.lower() != "changes_requested" or not is_own_branch(branch):
        return None
    trigger = _in_review(payload, ("work", visible(post.body)), post, post.id, at)
    return replace(trigger, own_only=True)


def _in_review(payload: Any, asked: tuple[Verb, str], post: Post, review: int, at: datetime) -> Trigger:
    pull = Pull.model_validate(payload["pull_request"])
    place = "inline" if isinstance(post, InlineComment) else "body"
    key = f"{place}:{post.id}" if asked[0] in _APART else f"review:{review}"
    return Trigger(asked[0], key, at, post.author, asked[1], pull, post, review)


def _workflow_ended(payload: Any, _: Settings) -> Trigger | None:
    run = WorkflowRun.model_validate(payload["workflow_run"])
    here = run.head_repository == payload["repository"]["full_name"]
    if run.is_ci and run.failed and here and is_own_branch(run.head_branch):
        # A person can start CI on the bot's branch without pushing, by opening a pull request from it.
        sender = None if is_bot(run.actor) else run.actor
        return Trigger("repair", f"ci:{run.head_sha}", run.updated_at, sender, run=run, own_only=True)
    return None


def _scheduled(payload: Any, _: Settings) -> Trigger:
    return Trigger("refactor", "schedule", datetime.now(UTC))


def _dispatched(payload: Any, _: Settings) -> Trigger:
    goal = str((payload.get("inputs") or {}).get("goal") or "")
    return Trigger("refactor", "dispatch", datetime.now(UTC), payload["sender"]["login"], goal)


_READERS: dict[tuple[str, str | None], Callable[[Any, Settings], Trigger | None]] = {
    ("issues", "labeled"): _labelled,
    ("issues", "assigned"): _assigned,
    ("issue_comment", "created"): _commented,
    ("pull_request_review", "submitted"): _reviewed,
    ("pull_request_review_comment", "created"): _commented_inline,
    ("workflow_run", "completed"): _workflow_ended,
    ("schedule", None): _scheduled,
    ("workflow_dispatch", None): _dispatched,
}
