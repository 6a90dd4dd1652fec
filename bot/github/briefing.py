"""Turns a request on an issue or pull request into the pipeline's `Request`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.agent.prompts import sections
from bot.errors import GitError
from bot.github.ci import ci_runs, failed_logs
from bot.github.clone import Clone
from bot.github.conventions import style_hint
from bot.github.history import History, nothing_to_do
from bot.github.marker import Marker
from bot.github.reviews import Reviews, read_reviews
from bot.github.saved_work import SavedWork
from bot.github.shapes import Comment, InlineComment, Issue, Pull
from bot.github.thread import Audience, read_thread
from bot.github.triggers import Trigger
from bot.github.visible import own_lines, visible
from bot.report.markup import fenced
from bot.report.text import count
from bot.run.request import Request
from bot.text import ends
from bot.workspace.repository import Repository

MAX_DIFF, MOST_FILES_NAMED = 20_000, 60
MAX_EARLIER, MOST_EARLIER = 1500, 3
MAX_ORIGIN = 6000
_FOOTER = re.compile(r"^(?:<sub>.*|Edit this plan if you wish.*)$", re.MULTILINE)
_STANDING_ORDERS = {
    "repair": "CI fails on this pull request. Find the cause in the log, and repair it.",
    "continue": "Go on with the work that an earlier run left unfinished.",
}


@dataclass(frozen=True)
class Case:
    """A request and all that surrounds it."""

    trigger: Trigger
    subject: Issue
    """Where it was made."""
    comments: Sequence[Comment]
    history: History
    pull: Pull | None
    """Where its change goes, if not into a new one."""
    unreported: str | None = None
    """The workflow run, if an earlier attempt left no comment. It may have been barred, or never begun."""

    def goes_on(self, intent: Marker, origin: Marker) -> bool:
        """Whether the run takes up earlier work in the pull request whose marker is `origin`."""
        rerun = self.history.same.note.run if self.history.same else self.unreported
        if rerun and origin.run == rerun:  # an earlier attempt opened it, and may have finished
            return not origin.ready
        return self.trigger.verb == "continue" or intent.leads_to_work


def brief(clone: Clone, case: Case, intent: Marker) -> tuple[Request, Reviews]:
    assert intent.job
    trigger, pull, repository = case.trigger, case.pull, clone.repository
    trusted = clone.branch(clone.hub.default_branch)
    request = Request(intent.job, "", trusted, trusted, trusted, approved=intent.approved)
    audience, reviews = Audience(clone.hub, case.subject), Reviews()
    if pull:
        request = _on_pull(clone, pull, request, trigger.words if intent.writes else "", intent.merge)
        origin = clone.hub.marker_of(pull) if intent.writes and not intent.suggests else None
        if origin and case.goes_on(intent, origin):
            request = replace(request, rejudge=not origin.ready)
        if pull.number == case.subject.number:
            reviews = read_reviews(audience, trigger)
    thread = read_thread(audience, case.comments, trigger.at, trigger.post.id if trigger.post else None)
    task = sections(thread.text, str(reviews), _plan(case, intent), _order(trigger))
    hint = style_hint(repository, trusted) if intent.writes else None
    background = sections(request.background, _earlier(case, intent), hint)
    threads = tuple(reviews.labelled) if intent.writes else ()
    request = replace(request, task=task, background=background, images=thread.images, threads=threads)
    if reviews.left and intent.writes:
        left = f"There was no room for {count(reviews.left, 'open thread')}. Ask again for the rest."
        request = replace(request, notes=(left,))
    return SavedWork(clone).resume(request, intent, case.unreported if intent.writes else None), reviews


def asks_for_merge(words: str, base: str) -> bool:
    """Yes for "merge main" and "resolve the conflicts", no for "merge these two functions"."""
    link = r"(?:(?:in|into|on|onto|with|from|the|this|latest|branch)\s+)*"
    end = r"(?=\s*(?:$|[.,;!\n]|(?:and|branch|in|into|then)\b))"
    name = rf"`?(?:origin/)?(?:base|{re.escape(base)})`?{end}"
    merging = rf"^\W*(?:please\s+)?(?:merge|rebase)\W*$|\b(?:merge|rebase|update|sync)\s+{link}{name}"
    conflicts = r"\b(?:resolve|fix)\s+(?:the\s+)?(?:merge\s+)?conflicts?\b"
    return bool(re.search(f"{merging}|{conflicts}", "\n".join(own_lines(words).values()), re.IGNORECASE))


def _on_pull(clone: Clone, pull: Pull, request: Request, words: str, merge: str | None) -> Request:
    hub, repository = clone.hub, clone.repository
    head, tip = _ends_of(clone, pull)
    base = repository.merge_base(head, tip)
    merge = merge or (tip if asks_for_merge(words, pull.base_branch) else None)
    if merge and repository.merge_base(head, merge) == merge:
        merge = None
    if merge and pull.from_fork:
        raise nothing_to_do("A merge has to be pushed, and the bot cannot push to a fork.")
    origin = hub.marker_of(pull)
    # A refactoring keeps its rules through its revisions, or each would be asked for a proof.
    job = "refactor" if origin and origin.job == "refactor" and request.job == "revise" else request.job
    logs = failed_logs(hub, ci_runs(hub, head) or ())
    background = sections(_origin(clone, origin), _diff(repository, base, head), *logs)
    return replace(request, job=job, base=base, head=head, merge=merge, background=background)


def _ends_of(clone: Clone, pull: Pull) -> tuple[str, str]:
    """Its head, and the tip of its base. The branches of a closed one have moved on, or are gone."""
    if pull.state != "open":
        return clone.commit(pull.head), clone.commit(pull.base)
    # A fork's branch may bear any name, `main` too.
    head = clone.fetch(f"refs/pull/{pull.number}/head") if pull.from_fork else clone.branch(pull.branch)
    return head, clone.branch(pull.base_branch)


def _diff(repository: Repository, base: str, head: str) -> str:
    files = repository.changes(base, head)
    if sum(file.added + file.removed + 5 for file in files) < MAX_DIFF // 10:
        diff = repository.diff(base, head)
        if len(diff) <= MAX_DIFF:
            return f"The pull request's diff:\n{fenced(diff, 'diff')}"
    largest = sorted(files, key=lambda file: -file.added - file.removed)[:MOST_FILES_NAMED]
    rows = "\n".join(f"{file.path} +{file.added} -{file.removed}" for file in largest)
    return f"The pull request changes {count(len(files), 'file')}, too much to show. The largest:\n{rows}"


def _origin(clone: Clone, origin: Marker | None) -> str:
    """The issue as it was approved then, and not as it may read now."""
    try:
        saved = SavedWork(clone).at_commit(origin.record) if origin and origin.record else None
    except GitError:  # the revision can do without
        return ""
    if saved is None:
        return ""
    return sections(
        saved.task and f"You opened this pull request for this task:\n{ends(saved.task, MAX_ORIGIN)}",
        f"You concluded:\n{ends(saved.outcome.message, MAX_EARLIER)}" if saved.outcome else None,
    )


def _said(comment: Comment) -> str:
    return _FOOTER.sub("", visible(comment.body)).strip()


def _earlier(case: Case, intent: Marker) -> str:
    posts = [e.post for e in case.history.entries if e.note.job and e.note.ending and e.note.request]
    said = [_said(post)[:MAX_EARLIER] for post in posts[-MOST_EARLIER:] if post.id != intent.plan]
    return sections("What earlier runs reported here:", *said) if said else ""


def _plan(case: Case, intent: Marker) -> str | None:
    plan = case.history.post(intent.plan)
    return f"Carry out this plan, which a person has approved:\n{_said(plan)}" if plan else None


def _order(trigger: Trigger) -> str:
    where = f" on {trigger.post.place}" if isinstance(trigger.post, InlineComment) else ""
    words = trigger.words and f"The request, from {trigger.sender}{where}:\n{trigger.words}"
    return sections(_STANDING_ORDERS.get(trigger.verb), words)
