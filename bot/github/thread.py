"""What the model may read of a conversation: the words that the asker saw, from people who count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from bot.agent.prompts import sections
from bot.github import body, marker
from bot.github.api import Refused
from bot.github.hub import Hub
from bot.github.images import fetch_images, has_image
from bot.github.shapes import GHOST, Comment, Issue, Post
from bot.github.visible import seen, visible
from bot.models.messages import Image
from bot.report.text import count
from bot.text import ends

P = TypeVar("P", bound=Post)

MOST_LOOKUPS = 20
MAX_COMMENT, MAX_COMMENTS = 6000, 20_000
"""In characters. The thread stays in every context, so it has to fit a small window."""
_LIKELY_WRITERS = ("OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR")


@dataclass(frozen=True)
class Audience:
    """Who is heard: writers, and the author of the issue or pull request."""

    hub: Hub
    subject: Issue
    _looked_up: set[str] = field(default_factory=set)

    def heard(self, posts: Sequence[P]) -> list[P]:
        """Each author costs a request. `author_association` only decides whom to look up first."""
        theirs = [post for post in posts if post.author != GHOST and not marker.leading(post.body)]
        likely_first = sorted(theirs, key=lambda p: (p.author_association not in _LIKELY_WRITERS, -p.id))
        authors = {author for author in dict.fromkeys(p.author for p in likely_first) if self._counts(author)}
        return [post for post in theirs if post.author in authors]

    def _counts(self, author: str) -> bool:
        if author == self.subject.author:
            return True
        if len(self._looked_up) < MOST_LOOKUPS:
            self._looked_up.add(author)
        try:
            return author in self._looked_up and self.hub.may_ask(author)
        except Refused:  # only those who can push may look others up, which a local user may not be
            return False


@dataclass(frozen=True)
class Thread:
    text: str
    images: tuple[Image, ...]


def read_thread(audience: Audience, comments: Sequence[Comment], at: datetime, asking: int | None) -> Thread:
    """Frozen as of `at`. The comment `asking` lends only its images: its words are the request itself."""
    hub, subject = audience.hub, audience.subject
    earlier = [c for c in comments if c.created_at <= at and not marker.leading(c.body)]
    heard = audience.heard([comment for comment in earlier if comment.updated_at <= at])
    quotes = latest_that_fit((quote(c, "Comment") for c in heard[::-1] if c.id != asking), MAX_COMMENTS)
    left_out = sum(comment.id != asking for comment in earlier) - len(quotes)

    pages = [comment.body_html for comment in heard[::-1] if has_image(comment.body)]
    if has_image(subject.body):
        now = subject if subject.body_html else hub.issue(subject.number)
        pages[:0] = [now.body_html] if now.body == subject.body else []
    images, missing = fetch_images(hub, pages)

    kind = "Pull request" if "/pull/" in subject.html_url else "Issue"
    why = "older, edited since the request, or by people without write access"
    text = sections(
        f"{kind} #{subject.number} by {subject.author}: {seen(subject.title)}",
        visible(body.without_evidence(subject.body)),
        missing,
        f"({count(left_out, 'comment')} withheld: {why}.)" if left_out else None,
        *quotes,
    )
    return Thread(text, images)


def quote(post: Post, kind: str) -> str:
    return f"{kind} by {post.author}:\n{ends(visible(post.body), MAX_COMMENT)}"


def latest_that_fit(newest_first: Iterable[str], room: int) -> list[str]:
    kept = []
    for text in newest_first:
        if (room := room - len(text)) < 0:
            break
        kept.append(text)
    return kept[::-1]
