"""What the bot has done on an issue or pull request, and what a new request therefore means."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.github.command import ANSWERS
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.shapes import Comment, Pull
from bot.github.triggers import Trigger
from bot.report.text import count, money
from bot.run.outcome import Outcome
from bot.settings import Settings

_SETTLED = ("done", "no_change", "needs_human", "ignored")


class Declined(Exception):
    """The request is understood, and no run is the right answer."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def nothing_to_do(reason: str) -> Declined:
    return Declined(Outcome("ignored", reason))


@dataclass(frozen=True)
class Entry:
    post: Comment
    note: Marker


@dataclass(frozen=True)
class History:
    entries: Sequence[Entry]
    """The bot's own pull request first, then its status comments for other requests."""
    same: Entry | None
    """Its status comment for this very request."""

    @classmethod
    def read(cls, hub: Hub, pull: Pull | None, comments: Sequence[Comment], request: str) -> "History":
        posts = [pull, *comments] if pull else comments
        entries = [Entry(post, note) for post in posts if (note := hub.marker_of(post))]
        same = next((entry for entry in entries if entry.note.request == request), None)
        return cls([entry for entry in entries if entry is not same], same)

    def handled(self, run_id: str) -> bool:
        """Only a re-run of the same workflow run takes a request up again, and only if it failed or died."""
        return self.same is not None and (self.same.note.run != run_id or self.same.note.ending in _SETTLED)

    @property
    def cost_usd(self) -> float:
        return sum(entry.note.cost_usd for entry in (*self.entries, self.same) if entry)

    @property
    def latest(self) -> Entry | None:
        """The last run that asked or settled something. An answer in between closes no question."""
        for entry in reversed(self.entries):
            if entry.note.awaits or (entry.note.job not in (None, "ask") and entry.note.ending != "error"):
                return entry
        return None

    def post(self, identifier: int | None) -> Comment | None:
        return next((entry.post for entry in self.entries if entry.post.id == identifier), None)


def interpret(trigger: Trigger, history: History, *, on_pull: bool) -> Marker:
    """The job to do and what it carries on from, as the marker of the run that will do it."""
    if answer := ANSWERS.get(trigger.verb):
        raise nothing_to_do(answer)
    intent, attempt = _asked(trigger, history, on_pull=on_pull), history.same and history.same.note
    rerun = attempt and attempt.awaits == "continue" and attempt.writes
    return _resumed(attempt) if attempt and rerun else intent


def permitted(intent: Marker, trigger: Trigger, history: History, settings: Settings) -> Marker:
    """What the repository's configuration makes of it."""
    _check_caps(trigger, history, settings)
    must_plan = settings.plan_first and trigger.verb == "work" and intent.job == "fix"
    return Marker(job="plan") if must_plan else intent


def _asked(trigger: Trigger, history: History, *, on_pull: bool) -> Marker:
    change = Marker(job="revise" if on_pull else "fix")
    match trigger.verb:
        case "ask" if not trigger.words:
            raise nothing_to_do("Write the question after `/greenpatch ask`.")
        case "ask" | "plan":
            return Marker(job=trigger.verb)
        case "suggest" if not on_pull:
            raise nothing_to_do("`/greenpatch suggest` works on pull requests.")
        case "suggest":
            return change.but(suggests=True)
        case "approve":
            return _approved(trigger, history.latest, change)
        case "continue":
            if not (latest := history.latest) or not (
                latest.note.awaits == "continue" or latest.note.pending
            ):
                raise nothing_to_do("No run here has stopped, so there is nothing to continue.")
            return _resumed(latest.note)
    return change


def _check_caps(trigger: Trigger, history: History, settings: Settings) -> None:
    if (cap := settings.max_issue_cost_usd) is not None and history.cost_usd >= cap:
        reason = f"Runs here have cost {money(history.cost_usd)}, and `max_issue_cost_usd` is {money(cap)}."
        raise Declined(Outcome("limit_reached", f"{reason} Raise it to go on.", limit="cost"))
    rounds = sum(entry.note.request.startswith("ci:") for entry in history.entries if entry.note.job)
    if trigger.verb == "repair" and rounds >= settings.max_ci_repairs:
        reason = f"CI failed after {count(rounds, 'round')} of repair, the most that `max_ci_repairs` allows."
        raise Declined(Outcome("needs_human", reason))


def _approved(trigger: Trigger, latest: Entry | None, change: Marker) -> Marker:
    if latest is None or latest.note.awaits != "approve":
        raise nothing_to_do("No plan and no action here awaits approval.")
    if latest.post.updated_at > trigger.at:
        raise nothing_to_do(
            "What awaits approval was written or edited after you approved. Read it, and ask again."
        )
    if latest.note.pending:
        return _resumed(latest.note).but(approved=(*latest.note.approved, latest.note.pending))
    return change.but(plan=latest.post.id)


def _resumed(note: Marker) -> Marker:
    kept = note.model_dump(include={"job", "record", "approved", "plan", "merge", "suggests"})
    return Marker(**kept, unrecorded=note.unrecorded or ((note.run,) if note.run and not note.record else ()))
