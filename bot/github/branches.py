"""The names of the bot's branches, and the pull request that an issue already has."""

import re

from bot.github.address import BRANCH_PREFIX
from bot.github.body import digest
from bot.github.hub import Hub
from bot.github.shapes import Pull
from bot.github.visible import statements

CLOSING = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+"


def open_pull_for(hub: Hub, issue: int) -> Pull | None:
    """The bot's own, or anyone's that says it closes the issue. GitHub heeds that on the default branch."""
    branch = re.compile(rf"{issue_branch(issue)}(-\d+)?")
    places = ("#", "GH-", f"{hub.address.repository}#", f"{hub.address.url}/issues/")
    closing = re.compile(rf"{CLOSING}(?:{'|'.join(map(re.escape, places))}){issue}\b", re.IGNORECASE)
    pulls = hub.pulls("open")[::-1]  # the oldest first, since others may open one from the bot's branch
    own = (pull for pull in pulls if not pull.from_fork and branch.fullmatch(pull.branch))
    likely = (pull for pull in pulls if closing.search(pull.body) and pull.base_branch == hub.default_branch)
    return next(own, None) or next((pull for pull in likely if closing.search(statements(pull.body))), None)


def issue_branch(issue: int) -> str:
    return f"{BRANCH_PREFIX}issue-{issue}"


def named_branch(job: str, subject: str) -> str:
    """The digest keeps apart subjects that begin alike, as a matrix's goals may."""
    words = "-".join(re.findall(r"[a-z0-9]+", subject.lower()))[:40].strip("-")
    return BRANCH_PREFIX + "-".join(filter(None, [job, words, digest(subject.casefold())[:6]]))
