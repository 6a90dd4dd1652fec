"""The names of the bot's branches, and the pull request that an issue already has."""

import re
from collections.abc import Collection

from bot.errors import InputError
from bot.github.address import BRANCH_STEM
from bot.github.body import digest
from bot.github.clone import Clone
from bot.github.hub import MOST_PULLS, Hub
from bot.github.rules import READ_ONLY, rule_against
from bot.github.shapes import Pull
from bot.github.visible import statements

CLOSING = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+"


def open_pull_for(hub: Hub, issue: int) -> Pull | None:
    """The bot's own, or anyone's that says it closes the issue. GitHub heeds that on the default branch."""
    branch = re.compile(rf"{BRANCH_STEM}[/-]issue-{issue}(-\d+)?")
    places = ("#", "GH-", f"{hub.address.repository}#", f"{hub.address.url}/issues/")
    closing = re.compile(rf"{CLOSING}(?:{'|'.join(map(re.escape, places))}){issue}\b", re.IGNORECASE)
    pulls = hub.pulls("open")[::-1]  # the oldest first, since others may open one from the bot's branch
    if len(pulls) >= MOST_PULLS and (unlisted := hub.open_pull_from(issue_branch(issue))):
        return unlisted
    own = (pull for pull in pulls if not pull.from_fork and branch.fullmatch(pull.branch))
    likely = (pull for pull in pulls if closing.search(pull.body) and pull.base_branch == hub.default_branch)
    return next(own, None) or next((pull for pull in likely if closing.search(statements(pull.body))), None)


def issue_branch(issue: int) -> str:
    return f"{BRANCH_STEM}/issue-{issue}"


def named_branch(job: str, subject: str) -> str:
    """The digest keeps apart subjects that begin alike, as a matrix's goals may."""
    words = "-".join(re.findall(r"[a-z0-9]+", subject.lower()))[:40].strip("-")
    return f"{BRANCH_STEM}/" + "-".join(filter(None, [job, words, digest(subject.casefold())[:6]]))


def possible_name(wanted: str, branches: Collection[str]) -> str:
    """Git cannot keep a branch `a/b` beside a branch `a`."""
    return wanted.replace("/", "-") if BRANCH_STEM in branches else wanted


def check_new_branch(clone: Clone, wanted: str, start: str, branches: Collection[str] | None = None) -> str:
    """Its name. Raises before the spend what would stop the push. `branches` default to the clone's."""
    if branches is None:
        branches = [BRANCH_STEM] if clone.has(f"refs/heads/{BRANCH_STEM}") else []
    name = possible_name(wanted, branches)
    if not clone.may_push(start):
        raise InputError(READ_ONLY)
    if reason := rule_against(clone.hub, name, new=True):
        raise InputError(f"{reason} Exempt the bot's branches or its account, under Settings, Rules.")
    return name
