"""The repository's pull request template: what can be filled in is, and the rest is left out."""

import re
from itertools import pairwise

from bot.github.branches import CLOSING
from bot.github.visible import own_lines, visible
from bot.workspace.repository import Repository

MAX_TEMPLATE = 12_000
_PATH = re.compile(r"(?:\.github/|docs/)?pull_request_template(?:\.md|\.txt)?", re.IGNORECASE)
_HEADING = re.compile(r" {0,3}#{1,6}\s+\S.*|\*\*[^*]+\*\*:?\s*")
_ASKS_FOR_SUMMARY = (r"\b(?:descri|summar|overview)", r"\b(?:what|changes)\b")
"""The likelier first."""
_BOX = re.compile(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[ xX]\](?=\s+\S)")


def read_template(repository: Repository, commit: str) -> str:
    paths = sorted(filter(_PATH.fullmatch, repository.files(commit)), key=lambda path: path[0] != ".")
    content = repository.read(commit, paths[0]) if paths else None
    return (content or b"").decode("utf-8-sig", "replace")[:MAX_TEMPLATE]


def filled(template: str, summary: str) -> str:
    """The summary under the heading that asks for one, and the checklists. Without such a heading, nothing.

    No box is ticked, since that is a person's claim.
    """
    lines = list(own_lines(visible(template)).values())
    headings = [number for number, line in enumerate(lines) if _HEADING.fullmatch(line)]
    asking = (n for words in _ASKS_FOR_SUMMARY for n in headings if re.search(words, lines[n], re.IGNORECASE))
    if (place := next(asking, None)) is None:
        return ""
    parts = []
    for start, end in pairwise([*headings, len(lines)]):
        heading = f"{lines[start]}\n\n{summary}\n" if start == place else lines[start]
        if (boxes := _boxes(lines[start:end])) or start == place:
            parts.append("\n".join([heading, *boxes]).rstrip())
    return "\n\n".join(parts)


def _boxes(lines: list[str]) -> list[str]:
    """Without the one that asks which issue is closed: the body's first line says so."""
    asks_for_issue = re.compile(f"{CLOSING}#", re.IGNORECASE)
    return [
        _BOX.sub(r"\1[ ]", line) for line in lines if _BOX.match(line) and not asks_for_issue.search(line)
    ]
