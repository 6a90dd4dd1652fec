"""How the repository likes its commits and pull requests."""

import re
from collections import Counter

from bot.report.markup import plain
from bot.report.text import line
from bot.run.outcome import Outcome
from bot.text import ends
from bot.workspace.repository import Repository

UNFINISHED = "Unfinished work, stopped at a limit"
SUBJECTS_READ, FEWEST_SUBJECTS = 30, 3
MAX_TITLE, MAX_DESCRIPTION = 200, 4000
_CONVENTIONAL = re.compile(
    r"(?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^)]*\))?!?: "
)
_SKIPS_CI = re.compile(
    r"\[(?:(?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]|^skip-checks:.*", re.IGNORECASE | re.MULTILINE
)


def style_hint(repository: Repository, commit: str) -> str:
    subjects = repository.subjects(commit, FEWEST_SUBJECTS + 1)
    if len(subjects) < FEWEST_SUBJECTS:
        return ""
    examples = "\n".join(line(subject, 80) for subject in subjects)
    return f"Write your title in the style of these commits:\n{examples}"


def title(repository: Repository, outcome: Outcome) -> str:
    """Where most commits are Conventional Commits, which tools enforce, the model's word is not relied on."""
    assert outcome.change
    words = outcome.title if outcome.ending == "done" else UNFINISHED
    words = line(plain(_SKIPS_CI.sub("", words)), MAX_TITLE) or "Change by Greenpatch"
    subjects = repository.subjects(outcome.change.base, SUBJECTS_READ)
    votes = Counter(bool(_CONVENTIONAL.match(subject)) for subject in subjects)
    if votes[True] <= votes[False] or _CONVENTIONAL.match(words):
        return words
    first = words[0].lower() if words[1:2].islower() else words[0]
    return f"{'refactor' if outcome.job == 'refactor' else 'fix'}: {first}{words[1:]}"


def commit_message(repository: Repository, outcome: Outcome) -> str:
    return f"{title(repository, outcome)}\n\n{plain(_SKIPS_CI.sub('', description(outcome)))}".strip()


def description(outcome: Outcome) -> str:
    return ends(outcome.message.strip().partition("\n")[2].strip(), MAX_DESCRIPTION)
