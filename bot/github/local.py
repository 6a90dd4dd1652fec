"""GitHub from a checkout: reading an issue by its address, and opening a pull request."""

import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.errors import InputError
from bot.github.address import Address
from bot.github.branches import check_new_branch, issue_branch, named_branch, open_pull_for
from bot.github.clone import Clone
from bot.github.delivery import Courier, Receipt
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.opening import Opening
from bot.github.thread import Audience, read_thread
from bot.models.messages import Image
from bot.run.outcome import Outcome
from bot.run.session import Session
from bot.trajectory.events import Noticed
from bot.workspace.repository import Repository

_NAME = r"(?P<repository>[\w.-]+/[\w.-]+?)"
_ISSUE = re.compile(
    rf"https?://(?:www\.)?(?P<host>[^/:]+)(?::\d+)?/{_NAME}/issues/(?P<number>\d+)/?([?#].*)?",
    re.IGNORECASE,
)
_REMOTE = re.compile(rf"(?:\w+://)?(?:[^@/]+@)?(?P<host>[^/:]+)(?::\d+/|[:/]){_NAME}(?:\.git)?/?")


@dataclass(frozen=True)
class LinkedIssue:
    repository: str
    number: int
    task: str
    images: tuple[Image, ...]


def read_issue(url: str, session: Session) -> LinkedIssue:
    if not (found := _ISSUE.fullmatch(url.strip())):
        raise InputError(
            f"{url} is not the address of an issue, such as https://github.com/OWNER/NAME/issues/1."
        )
    hub = Hub(session, _address(found))
    issue = hub.issue(int(found["number"]))
    audience = Audience(hub, issue)
    thread = read_thread(audience, hub.comments(issue.number), datetime.max.replace(tzinfo=UTC), None)
    return LinkedIssue(hub.address.repository, issue.number, thread.text, thread.images)


class Publisher:
    """The `Delivery` for `--publish`. Make it before the run: it refuses what would fail after the spend."""

    def __init__(
        self,
        session: Session,
        repository: Repository,
        origin: str | None,
        head: str,
        base: str | None,
        issue: LinkedIssue | None = None,
    ) -> None:
        self._hub = hub = Hub(session, origin_address(origin))
        hub.token()
        self._repository = repository
        self._clone = Clone(hub, repository.with_remote(f"{hub.address.url}.git", hub.token))
        branches = self._clone.branches()
        self._base = base if base and base in branches else hub.default_branch
        if self._clone.repository.merge_base(head, self._clone.fetch(f"refs/heads/{self._base}")) != head:
            raise InputError(
                f"HEAD has commits that `{self._base}` on GitHub lacks, and the pull request would publish "
                "them unjudged. Push them first."
            )
        here = issue and issue.repository.casefold() == hub.address.repository.casefold()
        self._closes = issue.number if issue and here else None
        if self._closes and (pull := open_pull_for(hub, self._closes)):
            raise InputError(f"The issue already has an open pull request: {pull.html_url}")
        check_new_branch(self._clone, self._branch("fix", ""), head, branches)

    def deliver(self, outcome: Outcome) -> Outcome:
        if not outcome.publishable:
            return outcome
        courier = Courier(self._clone, self._open, self._repository)
        receipt = courier.receipt(courier.deliver(outcome))
        for remark in receipt.remarks:
            self._hub.session.events(Noticed(remark))
        return receipt.outcome

    def _open(self, receipt: Receipt) -> Receipt:
        branch = self._branch(receipt.outcome.job, receipt.outcome.title)
        return Opening(self._clone, branch, self._base, Marker(), self._closes)(receipt)

    def _branch(self, job: str, title: str) -> str:
        return issue_branch(self._closes) if self._closes else named_branch(job, title)


def origin_address(origin: str | None) -> Address:
    if not (found := _REMOTE.fullmatch(origin or "")):
        raise InputError("This checkout has no remote called `origin` that is on GitHub.")
    return _address(found)


def _address(found: re.Match[str]) -> Address:
    address = Address.of(found["repository"], os.environ)
    if found["host"].lower() != address.host:
        raise InputError(
            f"{found['host']} is not {address.host}, the one host that gets your token. "
            "For an Enterprise Server, set GITHUB_SERVER_URL."
        )
    return address
