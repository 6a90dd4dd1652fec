"""The end of every run on GitHub: first the record, then the change, if it may be published."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from bot.errors import explain
from bot.github.clone import Clone
from bot.github.records import push_record
from bot.report.markup import literal
from bot.run.outcome import Ending, Outcome
from bot.trajectory.codec import map_text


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

    def __init__(self, clone: Clone, destination: Destination | None) -> None:
        self._clone, self._destination = clone, destination
        self._receipt: Receipt | None = None

    def deliver(self, outcome: Outcome) -> Outcome:
        # Redacted before it is rendered, since Markdown's escapes would disguise a secret.
        self._receipt = self._recorded(map_text(outcome, self._clone.hub.session.redactor))
        if self._destination and outcome.publishable:
            self._receipt = self._destination(self._receipt)
        return self._receipt.outcome

    def receipt(self, outcome: Outcome) -> Receipt:
        """For the outcome that the pipeline returned, which is an error if the delivery raised one."""
        return replace(self._receipt, outcome=outcome) if self._receipt else Receipt(outcome)

    def _recorded(self, outcome: Outcome) -> Receipt:
        if self._clone.hub.session.settings.record != "ref":
            return Receipt(outcome)
        try:
            return Receipt(outcome, push_record(self._clone, outcome))
        except Exception as error:  # nothing that befalls the record may hold up the change
            return Receipt(outcome).but(literal(f"The record could not be pushed. {explain(error)}"))
