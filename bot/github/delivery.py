"""The end of every run on GitHub: first the record, then the change, if it may be published."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from bot.errors import GreenpatchError, explain
from bot.github.clone import Clone
from bot.github.commits import BaseMoved
from bot.github.records import Recorder
from bot.report.markup import literal
from bot.run import pipeline
from bot.run.outcome import Ending, Outcome
from bot.run.rebasing import rebased
from bot.run.request import Request
from bot.trajectory.codec import map_text
from bot.workspace.repository import Repository


@dataclass(frozen=True)
class Receipt:
    outcome: Outcome
    record: str | None = None
    """The commit that holds the record."""
    remarks: tuple[str, ...] = ()
    """Markdown for the status comment."""

    def but(self, *remarks: str, **changes: Any) -> "Receipt":
        """With further remarks, and changes to the outcome."""
        return Receipt(replace(self.outcome, **changes), self.record, (*self.remarks, *filter(None, remarks)))

    def stopped(self, ending: Ending, reason: str) -> "Receipt":
        """The work was done, but did not get all the way."""
        return self.but(ending=ending, limit=None, message=f"{reason}\n\n{self.outcome.message}")


Destination = Callable[[Receipt], Receipt]


class Courier:
    """The pipeline's `Delivery`. Without a destination it delivers the record alone."""

    def __init__(
        self, clone: Clone, destination: Destination | None, local: Repository | None = None
    ) -> None:
        """`local` is the clone as the run knew it, where that was from a person's checkout."""
        self._repository = local or clone.repository
        self._clone, self._destination = clone, destination
        self._recorder = Recorder(clone) if clone.hub.session.settings.record == "ref" else None
        self._receipt: Receipt | None = None

    def run(self, request: Request) -> Receipt:
        with self._recorder.pushing_as_it_grows() if self._recorder else nullcontext():
            return self.receipt(pipeline.run(self._clone.hub.session, self._repository, request, self))

    def deliver(self, outcome: Outcome) -> Outcome:
        session = self._clone.hub.session
        # Redacted before it is rendered, since Markdown's escapes would disguise a secret.
        receipt = self._receipt = self._recorded(map_text(outcome, session.redactor))
        try:
            if self._destination and outcome.publishable:
                self._receipt = self._destination(receipt)
        except BaseMoved as moved:
            try:
                outcome = rebased(session, self._repository, outcome, moved.tip)
            except GreenpatchError as error:
                self._receipt = receipt.stopped("needs_human", f"{moved} {error}")
            else:
                return self.deliver(outcome)
        return self._receipt.outcome

    def receipt(self, outcome: Outcome) -> Receipt:
        """For the outcome that the pipeline returned, which is an error if the delivery raised one."""
        return replace(self._receipt, outcome=outcome) if self._receipt else Receipt(outcome)

    def _recorded(self, outcome: Outcome) -> Receipt:
        if not self._recorder:
            return Receipt(outcome)
        try:
            return Receipt(outcome, self._recorder.push(outcome))
        except Exception as error:  # nothing that befalls the record may hold up the change
            return Receipt(outcome).but(literal(f"The record could not be pushed. {explain(error)}"))
