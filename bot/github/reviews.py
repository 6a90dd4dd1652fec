"""A pull request's reviews and open threads: what the model is shown, and its answer to each."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.agent.prompts import sections
from bot.errors import ServiceError
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.shapes import InlineComment, Review
from bot.github.thread import Audience, quote, that_fit
from bot.github.triggers import Trigger
from bot.report.markup import fenced
from bot.report.text import count
from bot.text import ends

MOST_THREADS = 30
MAX_THREAD, MAX_THREADS, MAX_REVIEWS = 6500, 30_000, 8000
HUNK_LINES = 6
MOST_THREAD_PAGES = 10
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      nodes { isResolved comments(first: 1) { nodes { id } } }
      pageInfo { hasNextPage endCursor }
} } } }"""


@dataclass(frozen=True)
class OpenThread:
    root: int
    latest: int
    text: str


@dataclass(frozen=True)
class Reviews:
    text: str = ""
    threads: Sequence[OpenThread] = ()
    left: int = 0
    """Open threads for which there was no room."""

    @property
    def labelled(self) -> dict[str, OpenThread]:
        return {f"T{number}": thread for number, thread in enumerate(self.threads, 1)}

    def __str__(self) -> str:
        return sections(self.text, *(f"Thread {label}, {t.text}" for label, t in self.labelled.items()))


def read_reviews(audience: Audience, trigger: Trigger) -> Reviews:
    """The threads are those that are open and in which a person has had the last word."""
    hub, number = audience.hub, audience.subject.number
    asking = trigger.post and trigger.post.id
    reviews = [
        review
        for review in hub.api.pages(f"{hub.path}/pulls/{number}/reviews", Review)
        if review.body and review.id != asking and review.submitted_at
        if review.submitted_at <= trigger.at or review.id == trigger.review
    ]
    quotes = that_fit(((r.id, quote(r, "Review")) for r in audience.heard(reviews)), MAX_REVIEWS)

    comments = _inline_comments(hub, number)
    # A review's comments bear the time of their writing, which for the first of them is before the rest.
    requested = {c.id for c in comments if trigger.review and c.pull_request_review_id == trigger.review}
    frozen = [c for c in comments if c.updated_at <= trigger.at or c.id in requested]
    heard = {comment.id for comment in audience.heard(frozen)}
    resolved = _resolved(hub, number) if heard else set()
    by_root = defaultdict(list)
    for comment in comments:
        by_root[comment.root].append(comment)
    found = (_open(hub, thread, heard, resolved, requested) for thread in by_root.values())
    asked = {comment.root for comment in comments if comment.id == asking}
    by_writers = {comment.root for comment in frozen if audience.writes(comment)}
    ranked = sorted(
        filter(None, found), key=lambda t: (t.root not in asked, t.root not in by_writers, -t.latest)
    )
    fitting = that_fit(((thread.latest, thread.text) for thread in ranked[:MOST_THREADS]), MAX_THREADS)
    threads = sorted(ranked[: len(fitting)], key=lambda thread: thread.latest)
    left = len(ranked) - len(threads)
    note = f"({count(left, 'more open thread')} left for a later run.)" if left else None
    return Reviews(sections(*quotes.values(), note), threads, left)


def reply(hub: Hub, number: int, root: int, note: Marker, text: str) -> None:
    """`text` is Markdown that is safe to post."""

    def find() -> InlineComment | None:
        return hub.posted((c for c in _inline_comments(hub, number) if c.root == root), note.request)

    path = f"{hub.path}/pulls/{number}/comments/{root}/replies"
    hub.api.create(path, InlineComment, {"body": f"{note}\n\n{text}"}, find)


def _inline_comments(hub: Hub, number: int) -> list[InlineComment]:
    return hub.api.pages(f"{hub.path}/pulls/{number}/comments", InlineComment)


def _open(
    hub: Hub, thread: list[InlineComment], heard: set[int], resolved: set[str], requested: set[int]
) -> OpenThread | None:
    first = thread[0]
    mine = {comment.id: note.answers for comment in thread if (note := hub.marker_of(comment))}
    latest = max((comment.id for comment in thread if comment.id in heard), default=0)
    in_request = any(comment.id in requested for comment in thread)
    if latest <= max(mine.values(), default=0) or (first.node_id in resolved and not in_request):
        return None
    hunk = "\n".join(line[:200] for line in first.diff_hunk.split("\n")[-HUNK_LINES:])
    said = (
        quote(c, "Your answer" if c.id in mine else "Comment") for c in thread if c.id in heard | mine.keys()
    )
    text = f"on {first.place}:\n{fenced(hunk, 'diff')}\n{ends(sections(*said), MAX_THREAD)}"
    return OpenThread(first.root, latest, text)


def _resolved(hub: Hub, number: int) -> set[str]:
    """By the node id of each thread's first comment. Only GraphQL knows; without it, all count as open."""
    owner, name = hub.address.owner, hub.address.name
    resolved, after = set(), None
    with suppress(ServiceError):
        for _page in range(MOST_THREAD_PAGES):
            data = hub.api.graphql(_THREADS, owner=owner, name=name, number=number, after=after)
            threads = data["repository"]["pullRequest"]["reviewThreads"]
            resolved |= {c["id"] for t in threads["nodes"] if t["isResolved"] for c in t["comments"]["nodes"]}
            if not threads["pageInfo"]["hasNextPage"]:
                break
            after = threads["pageInfo"]["endCursor"]
    return resolved
