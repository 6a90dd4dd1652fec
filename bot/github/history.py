"""What the bot has done on an issue or pull request, and what a new request therefore means."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.github.command import ANSWERS
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.shapes import Comment, Pull
from bot.github.triggers import Trigger
from bot.github.verbs import only_assents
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
    def waiting(self) -> list[Entry]:
        """The runs that await a command and that no later one has overtaken, the latest first."""
        runs = [entry for entry in reversed(self.entries) if entry.note.job]
        return [
            run
            for age, run in enumerate(runs)
            if run.note.awaits and not any(_overtakes(later.note, run.note) for later in runs[:age])
        ]

    def post(self, identifier: int | None) -> Comment | None:
        return next((entry.post for entry in self.entries if entry.post.id == identifier), None)


def _overtakes(later: Marker, earlier: Marker) -> bool:
    """Work waits until other work is delivered, or waits in its place. So does a finished plan."""
    if earlier.stopped and not earlier.writes:
        return True
    stands_in = earlier.suggests or not later.suggests
    return later.writes and stands_in and (later.ending == "done" or later.stopped)


def interpret(trigger: Trigger, history: History, *, on_pull: bool) -> Marker:
    """The job to do and what it carries on from, as the marker of the run that will do it."""
    if answer := ANSWERS.get(trigger.verb):
        raise nothing_to_do(answer)
    if history.same and history.same.note.awaits == "continue" and history.same.note.writes:
        return _resumed(history.same.note)
    return _asked(trigger, history, on_pull=on_pull)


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
            return _approved(trigger, history, change)
        case "continue":
            if not (stopped := [entry.note for entry in history.waiting if entry.note.stopped]):
                raise nothing_to_do("No run here has stopped, so there is nothing to continue.")
            return _resumed(next((note for note in stopped if note.writes), stopped[0]))
        case "work" if only_assents(trigger.words) and (waiting := history.waiting):
            raise nothing_to_do(
                f"No run was started. Comment `/greenpatch {waiting[0].note.awaits}` to go on from the "
                "earlier one, or `/greenpatch fix` to start afresh."
            )
    return change


def _check_caps(trigger: Trigger, history: History, settings: Settings) -> None:
    if (cap := settings.max_issue_cost_usd) is not None and history.cost_usd >= cap:
        reason = f"Runs here have cost {money(history.cost_usd)}, and `max_issue_cost_usd` is {money(cap)}."
        raise Declined(Outcome("limit_reached", f"{reason} Raise it to go on.", limit="cost"))
    rounds = sum(entry.note.request.startswith("ci:") for entry in history.entries if entry.note.job)
    if trigger.verb == "repair" and rounds >= settings.max_ci_repairs:
        reason = f"CI failed after {count(rounds, 'round')} of repair, the most that `max_ci_repairs` allows."
        raise Declined(Outcome("needs_human", reason))


def _approved(trigger: Trigger, history: History, change: Marker) -> Marker:
    if not (latest := next((entry for entry in history.waiting if entry.note.awaits == "approve"), None)):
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
