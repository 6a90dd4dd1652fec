"""What the model may read of a conversation: the words that the asker saw, from people who count."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from bot.agent.prompts import sections
from bot.errors import ServiceError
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
_RANKS = {"OWNER": 0, "COLLABORATOR": 1, "MEMBER": 2, "CONTRIBUTOR": 3}


@dataclass(frozen=True)
class Audience:
    """Who is heard: writers, and the author of the issue or pull request."""

    hub: Hub
    subject: Issue
    _looked_up: dict[str, bool] = field(default_factory=dict)

    def heard(self, posts: Sequence[P]) -> list[P]:
        """By their claim to the room there is: writers' before the author's, and the newest first."""
        theirs = [post for post in posts[::-1] if post.author != GHOST and not marker.leading(post.body)]
        self._look_up(theirs)
        heard = [post for post in theirs if self.writes(post) or post.author == self.subject.author]
        return sorted(heard, key=lambda post: not self.writes(post))

    def writes(self, post: Post) -> bool:
        return self._looked_up.get(post.author, False)

    def _look_up(self, posts: Sequence[Post]) -> None:
        """Each author costs a request. So in a crowd the repository's list of writers is read instead.

        That list may lack an organisation's private members. `author_association` says whom else to try.
        """
        ranked = sorted(posts, key=lambda post: _RANKS.get(post.author_association, len(_RANKS)))
        authors = dict.fromkeys(post.author for post in ranked if post.author not in self._looked_up)
        if len(authors) > MOST_LOOKUPS:
            self._looked_up.update(dict.fromkeys(self.hub.writers, True))
        for author in [author for author in authors if author not in self._looked_up][:MOST_LOOKUPS]:
            try:
                self._looked_up[author] = self.hub.may_ask(author)
            except Refused:  # only those who can push may look others up, which a local user may not be
                self._looked_up[author] = False
            except ServiceError:  # each of the others would take as many tries
                writers = self.hub.writers
                self._looked_up.update({a: a in writers for a in authors if a not in self._looked_up})
                return


@dataclass(frozen=True)
class Thread:
    text: str
    images: tuple[Image, ...]


def read_thread(audience: Audience, comments: Sequence[Comment], at: datetime, asking: int | None) -> Thread:
    """Frozen as of `at`. The comment `asking` lends only its images: its words are the request itself."""
    hub, subject = audience.hub, audience.subject
    earlier = [c for c in comments if c.created_at <= at and not marker.leading(c.body)]
    heard = audience.heard([comment for comment in earlier if comment.updated_at <= at])
    quotes = that_fit(((c.id, quote(c, "Comment")) for c in heard if c.id != asking), MAX_COMMENTS)
    left_out = sum(comment.id != asking for comment in earlier) - len(quotes)

    pages = [comment.body_html for comment in heard if has_image(comment.body)]
    if has_image(subject.body):
        with suppress(ServiceError):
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
        *quotes.values(),
    )
    return Thread(text, images)


def quote(post: Post, kind: str) -> str:
    return f"{kind} by {post.author}:\n{ends(visible(post.body), MAX_COMMENT)}"


def that_fit(ranked: Iterable[tuple[int, str]], room: int) -> dict[int, str]:
    """Texts by id, in the order of their writing. Where not all fit, the first in rank are kept."""
    kept = {}
    for identifier, text in ranked:
        if (room := room - len(text)) < 0:
            break
        kept[identifier] = text
    return dict(sorted(kept.items()))
