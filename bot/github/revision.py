"""Delivers a change as a further commit on a pull request."""

from contextlib import suppress
from dataclasses import dataclass

from bot.errors import GitError, GreenpatchError
from bot.github import body, conventions
from bot.github.api import Refused
from bot.github.ci import ci_remark
from bot.github.clone import Clone
from bot.github.commits import land
from bot.github.delivery import Receipt
from bot.github.opening import NEEDS_REVIEW
from bot.github.records import record_url
from bot.github.rules import rule_against_unfinished
from bot.github.shapes import Pull
from bot.github.suggestions import Suggesting
from bot.report.markup import folded, literal
from bot.report.pull_request import evidence_text, summary_text

EVIDENCE_IN_COMMENT = 15_000
OVERTAKEN = (
    "Someone pushed to the branch during the run. Nothing was overwritten, and this change was not pushed."
)
NO_COMMIT = "Nothing more had to change, so the verdict is on the commit that was there."
UNFINISHED = "Unfinished work is not pushed to a pull request that is ready for review."
_MUTATION = "mutation($id: ID!) {{ {}(input: {{pullRequestId: $id}}) {{ clientMutationId }} }}"


@dataclass(frozen=True)
class Revision:
    clone: Clone
    pull: Pull
    request: str
    obstacle: str | None = None
    """What is known to stop a push."""

    def __call__(self, receipt: Receipt) -> Receipt:
        hub, outcome, branch = self.clone.hub, receipt.outcome, self.pull.branch
        assert outcome.change
        head = outcome.change.parents[0]
        pull = hub.pull(self.pull.number)
        if pull.state != "open":
            return receipt.stopped("needs_human", "The pull request was closed during the run.")
        # A push would also succeed on a branch that was rewound, and so undo that.
        if self.clone.tip(branch) != head:
            return receipt.stopped("needs_human", OVERTAKEN)
        merges = len(outcome.change.parents) > 1
        if not merges and outcome.change.tree == self.clone.repository.tree_of(head):
            return self._reported(receipt.but(NO_COMMIT), head)
        unwelcome = outcome.ending != "done" and not (pull.draft or hub.marker_of(pull))
        obstacle = UNFINISHED if unwelcome else self.obstacle
        if reason := obstacle or rule_against_unfinished(self.clone, branch, outcome):
            return receipt.but(literal(reason)) if merges else self._offered(receipt, reason)
        try:
            commit, remarks = land(self.clone, outcome, branch, self.pull.base_branch, new=False)
        except GitError as error:
            if self.clone.tip(branch) != head:
                return receipt.stopped("needs_human", OVERTAKEN)
            if merges or "remote rejected]" not in str(error):
                raise
            return self._offered(receipt, f"GitHub refused the push. {error}")
        return self._reported(receipt.but(*remarks), commit)

    def _reported(self, receipt: Receipt, commit: str) -> Receipt:
        change, branch = receipt.outcome.change, self.pull.branch
        assert change
        receipt = receipt.but(branch=branch, commit=commit, pull_request=self.pull.html_url)
        try:
            receipt = self._described(receipt)
        except GreenpatchError as error:
            return receipt.stopped(
                "error", f"The commit was pushed, but the evidence is out of date. {error}"
            )
        return receipt.but(ci_remark(self.clone, commit, change.tree, self.pull))

    def _offered(self, receipt: Receipt, reason: str) -> Receipt:
        return Suggesting(self.clone, self.pull, self.request, reason)(receipt)

    def _described(self, receipt: Receipt) -> Receipt:
        hub, outcome = self.clone.hub, receipt.outcome
        link = record_url(hub.address, receipt.record)

        def evidence(limit: int) -> str:
            return evidence_text(outcome, hub.session.events.history, record_url=link, limit=limit)

        pull = hub.pull(self.pull.number)  # as late as can be: people edit it too
        if not (note := hub.marker_of(pull)):  # a person's pull request is theirs to describe and to mark
            return receipt.but(folded("Evidence", evidence(EVIDENCE_IN_COMMENT)))
        title, summary = pull.title, ""
        if outcome.ending == "done" and title.casefold().endswith(conventions.UNFINISHED.casefold()):
            title, summary = conventions.title(self.clone.repository, outcome), summary_text(outcome)
        text = body.refreshed(pull.body, note.but(ready=outcome.ready, awaits=None), evidence, summary)
        if not outcome.ready and not pull.draft and not self._mutated("convertPullRequestToDraft"):
            title = NEEDS_REVIEW + title.removeprefix(NEEDS_REVIEW)
        if outcome.ready and not note.ready:
            title = title.removeprefix(NEEDS_REVIEW)
            if pull.draft and not self._mutated("markPullRequestReadyForReview"):
                receipt = receipt.but(literal("The token may not take this out of draft, so please do."))
        fields = {"body": text} | ({"title": title} if title != pull.title else {})
        hub.api.send("PATCH", f"{hub.path}/pulls/{pull.number}", Pull, fields)
        return receipt

    def _mutated(self, name: str) -> bool:
        with suppress(Refused):
            self.clone.hub.api.graphql(_MUTATION.format(name), id=self.pull.node_id)
            return True
        return False
