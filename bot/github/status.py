"""The one comment that a request gets: posted at once, edited as the run goes, and edited at its end."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bot.agent.prompts import sections
from bot.errors import GreenpatchError, ServiceError
from bot.github.api import Api, Refused, Transient
from bot.github.delivery import Receipt
from bot.github.history import History
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.records import record_url
from bot.github.runner import Runner
from bot.github.shapes import Comment
from bot.report.facts import resumable
from bot.report.fitting import GITHUB_LIMIT
from bot.report.status import status_text
from bot.run.outcome import Outcome
from bot.run.session import Session
from bot.trajectory.codec import map_text
from bot.trajectory.events import Replied

FIRST_EDIT_S, EDIT_EVERY_S = 4.0, 15.0
SLOWING = 1 / 3
"""A pause is at least this share of the run so far, so that half an hour takes 16 edits."""
KEPT_FOR_DELIVERIES = 300
"""Of the hour's requests. Progress gets none of these."""
MAX_PENDING, MOST_UNRECORDED = 8000, 5
MARGIN = 500
IF_KILLED = (
    "<sub>If this still stands after the workflow run has ended, comment `/greenpatch continue`.</sub>"
)
TOO_LONG_TO_APPROVE = "The action is too long to approve here. Read it in the record, and name it in `allow`."


def report(
    session: Session,
    runner: Runner,
    receipt: Receipt,
    room: int = GITHUB_LIMIT,
    source_url: str | None = None,
    total_usd: float | None = None,
) -> str:
    """How a run ended, for the comment and for the step's summary."""
    remarks = session.redactor(sections(*receipt.remarks))
    text = status_text(
        map_text(receipt.outcome, session.redactor),
        session.events.history,
        run_url=runner.run_url,
        record_url=record_url(runner.address, receipt.record),
        limit=room - MARGIN - len(remarks.encode()),
        source_url=source_url,
        total_usd=total_usd,
    )
    main, _, footer = text.rpartition("\n\n")
    return sections(main, remarks, footer)


class Status:
    def __init__(self, hub: Hub, runner: Runner, number: int, history: History, request: str) -> None:
        self._hub, self._runner, self._number = hub, runner, number
        self._total = history.cost_usd
        self._comment = history.same and history.same.post.id
        self._before = history.same.note if history.same else Marker(request=request, run=runner.run_id)
        """It stands unless a run begins."""
        reported = self._before.stopped and self._before.ending
        self._report = history.same.post.body if history.same and reported else None
        """That of an earlier attempt. A re-run that is declined must not take its place."""
        self._note, self._working = self._before, False
        self._tried = False
        self.barred: Refused | None = None
        """Why GitHub takes no comment here. The run goes on without one."""
        self._ended = threading.Event()
        self._editor = threading.Thread(target=self._keep_editing, daemon=True)

    def begin(self, intent: Marker) -> None:
        self._note = self._noting(intent)
        with self._hub.session.uninterrupted():  # or a comment on its way would be posted again
            self._write(self._hub.api, self._progress())

    def working_on(self, intent: Marker) -> None:
        """The configuration and the branches may have made another thing of it."""
        posted, self._note, self._working = self._note, self._noting(intent), True
        if self._note != posted:
            with suppress(ServiceError):
                self._write(self._hub.api, self._progress())
        self._editor.start()

    def finish(self, receipt: Receipt, source_url: str | None = None) -> None:
        if len((receipt.outcome.pending or "").encode()) > MAX_PENDING:
            receipt = receipt.but(TOO_LONG_TO_APPROVE, pending=None)
        session, outcome = self._hub.session, receipt.outcome
        session.wind_up()
        self._ended.set()
        if self._editor.is_alive():  # an edit on its way would overwrite this one
            self._editor.join(session.deadline.remaining / 3)
        if self._report and outcome.ending == "ignored":
            self._write(self._hub.api, self._report)
            return
        note = self._before.but(ending=outcome.ending)
        if self._working:
            note = self._spent(outcome.cost_usd).but(ending=outcome.ending)
            note = note.but(awaits=_awaited(outcome), pending=outcome.pending)
            note = note.but(record=receipt.record, unrecorded=()) if receipt.record else note
        room = GITHUB_LIMIT - len(str(note).encode())
        total = self._total + outcome.cost_usd
        text = report(session, self._runner, receipt, room, source_url, total)
        self._write(self._hub.api, f"{note}\n\n{text}")

    def _noting(self, intent: Marker) -> Marker:
        """Should the run be killed, `continue` finds here what it set out to do, and where its work is."""
        request, run = self._before.request, self._runner.run_id
        runs = tuple(dict.fromkeys(filter(None, [run, *intent.unrecorded])))[:MOST_UNRECORDED]
        return intent.but(request=request, run=run, awaits="continue", unrecorded=runs)

    def _spent(self, cost: float) -> Marker:
        return self._note.but(cost_usd=round(self._before.cost_usd + cost, 6))

    def _progress(self) -> str:
        events = list(self._hub.session.events.history)
        cost = sum(event.cost_usd for event in events if isinstance(event, Replied))
        text = status_text(None, events, run_url=self._runner.run_url, total_usd=self._total + cost)
        # Not in the first words: a new comment that names the command may start a runner.
        return sections(str(self._spent(cost)), text, IF_KILLED if self._comment else None)

    def _keep_editing(self) -> None:
        """Progress is worth no retry, and no request that a delivery may need."""
        session, api, shown = self._hub.session, replace(self._hub.api, attempts=1), ""
        for pause in pauses():
            if self._ended.wait(pause):
                return
            yields = session.saving or api.allowance.is_below(KEPT_FOR_DELIVERIES)
            if not (yields or self.barred) and (text := self._progress()) != shown:
                try:
                    self._write(api, text)
                    shown = text
                except GreenpatchError as error:
                    if isinstance(error, Transient) and error.retry_after:  # a rate limit
                        return

    def _write(self, api: Api, text: str) -> None:
        try:
            self._edit_or_post(api, text)
            self.barred = None
        except Refused as refusal:
            if not refusal.bars_comments:
                raise
            self.barred = refusal

    def _edit_or_post(self, api: Api, text: str) -> None:
        path, fields = f"{self._hub.path}/issues", {"body": text}
        if not self._comment and self._tried and (found := self._find()):
            self._comment = found.id  # a failure hid that the first try had worked
        if self._comment:
            try:
                api.send("PATCH", f"{path}/comments/{self._comment}", Comment, fields)
                return
            except Refused as refusal:
                if refusal.status != 404:  # someone may have deleted it
                    raise
        self._comment, self._tried = None, True
        self._comment = api.create(f"{path}/{self._number}/comments", Comment, fields, self._find).id

    def _find(self) -> Comment | None:
        return self._hub.posted(self._hub.comments(self._number), self._before.request)


def pauses() -> Iterator[float]:
    """The seconds before each edit of the progress."""
    pause, elapsed = FIRST_EDIT_S, 0.0
    while True:
        yield pause
        elapsed += pause
        pause = max(EDIT_EVERY_S, elapsed * SLOWING)


def _awaited(outcome: Outcome) -> str | None:
    if outcome.pending or (outcome.job == "plan" and outcome.ending == "done"):
        return "approve"
    return "continue" if outcome.job and resumable(outcome) else None
