"""Delivers a change as a new branch and a new pull request."""

from dataclasses import dataclass
from itertools import count
from urllib.parse import quote

from bot.errors import GreenpatchError
from bot.github import body, conventions
from bot.github.address import BRANCH_STEM
from bot.github.api import Refused
from bot.github.branches import possible_name
from bot.github.ci import ci_remark
from bot.github.clone import Clone
from bot.github.commits import land
from bot.github.delivery import Receipt
from bot.github.marker import Marker
from bot.github.records import record_url
from bot.github.rules import rule_against_unfinished
from bot.github.shapes import Pull
from bot.github.template import filled, read_template
from bot.report.markup import inert, literal
from bot.report.pull_request import evidence_text, summary_text

NEEDS_REVIEW = "[needs review] "
FORBIDDEN = (
    'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General, '
    "in the repository and in its organisation."
)


@dataclass(frozen=True)
class Opening:
    clone: Clone
    branch: str
    base: str
    note: Marker
    """For the body. Its cost is what the issue had cost before this run."""
    closes: int | None = None

    def __call__(self, receipt: Receipt) -> Receipt:
        clone, hub, outcome = self.clone, self.clone.hub, receipt.outcome
        assert outcome.change
        tips = clone.branches(BRANCH_STEM)
        name = possible_name(self.branch, tips)
        for branch in (f"{name}-{n}" if n > 1 else name for n in count(1)):
            if any(other.startswith(f"{branch}/") for other in tips):
                continue
            tip = tips.get(branch)
            if tip and (rival := hub.open_pull_from(branch)):
                return receipt.stopped(
                    "needs_human", f"{rival.html_url} was opened meanwhile, so this was not."
                )
            # A run that was killed, or was forbidden to open a pull request, leaves its branch behind.
            if tip is None or (clone.has(tip) and clone.repository.tree_of(tip) == outcome.change.tree):
                break
        if not tip and (reason := rule_against_unfinished(clone, branch, outcome)):
            return receipt.but(literal(reason))
        commit, remarks = (tip, ()) if tip else land(clone, outcome, branch, self.base, new=True)
        receipt = receipt.but(*remarks, branch=branch, commit=commit)
        try:
            pull = self._open(receipt, branch)
        except GreenpatchError as error:
            advice = FORBIDDEN if "not permitted to create" in str(error) else ""
            compare = f"{hub.address.url}/compare/{quote(self.base)}...{quote(branch)}?expand=1"
            reason = f"The branch was pushed, but its pull request was not opened. {error} {advice}"
            return receipt.stopped("error", f"{reason.rstrip()} To open it yourself: {compare}")
        return receipt.but(ci_remark(clone, commit, outcome.change.tree, pull), pull_request=pull.html_url)

    def _open(self, receipt: Receipt, branch: str) -> Pull:
        hub, repository, outcome = self.clone.hub, self.clone.repository, receipt.outcome
        assert outcome.change
        total = round(self.note.cost_usd + outcome.cost_usd, 6)
        note = self.note.but(
            cost_usd=total, record=receipt.record, ready=outcome.ready, target=outcome.target
        )
        note = note.but(job=outcome.job, awaits="continue" if outcome.ending == "limit_reached" else None)
        events, link = hub.session.events.history, record_url(hub.address, receipt.record)
        summary = inert(conventions.description(outcome) or outcome.title)
        text = body.composed(
            summary_text(outcome, closes=self.closes),
            note,
            lambda limit: evidence_text(outcome, events, record_url=link, limit=limit),
            filled(read_template(repository, outcome.change.base), summary),
        )

        def create(title: str, draft: bool) -> Pull:
            fields = {"title": title, "body": text, "head": branch, "base": self.base, "draft": draft}
            return hub.api.create(f"{hub.path}/pulls", Pull, fields, lambda: hub.open_pull_from(branch))

        title = conventions.title(repository, outcome)
        try:
            return create(title, draft=not outcome.ready)
        except Refused as refusal:
            if "Draft pull requests are not supported" not in str(refusal):
                raise
            return create(NEEDS_REVIEW + title, draft=False)
