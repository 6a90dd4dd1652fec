"""The repository's pull request template: what can be filled in is, and the rest is left out."""

import re
from itertools import pairwise

from bot.github.branches import CLOSING
from bot.github.visible import own_lines, visible
from bot.workspace.repository import Repository

MAX_TEMPLATE = 12_000
_PATH = re.compile(r"(?:\.github/|docs/)?pull_request_template(?:\.md|\.txt)?", re.IGNORECASE)
_HEADING = re.compile(r" {0,3}#{1,6}\s+\S.*|\*\*[^*]+\*\*:?\s*")
_UNDERLINED = re.compile(r"^(?:(?<=\n\n)|\A)(\w.*)\n(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)
_ASKS_FOR_SUMMARY = (r"\b(?:descri|summar|overview)", r"\b(?:what|changes)\b", r"\b(?:why|motiv|purpose)")
"""The likelier first."""
_OTHER_TOPIC = re.compile(r"\b(?:test|verif|check|reproduc|types?\b|kind|screenshot|breaking|current|review)")
_BOX = re.compile(
    r"""
    ^(?P<bullet>[ \t]*(?:[-*+]|\d+[.)])[ \t]+) \[[ xX]\]
    (?P<text>[ \t]+\S.* (?:\n(?![ \t]*(?:[-*+]|\d+[.)])[ \t]+\[[ xX]\] | [-*+<] | \d+[.)]) [ \t]*\S.*)*)
    """,
    re.MULTILINE | re.VERBOSE,
)
"""With the lines that it is wrapped over."""
_BLANK = re.compile(
    rf"""
    {CLOSING}(?:issue\s*)?\# | _{{3,}} | :\s*[(\[<][^()\[\]<>]*[)\]>]\s*$
  | ^\s*(?:closes|fixes|resolves)(?:\s+issue)?[\s:]*(?:$|[(\[<])
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""A place for a person to fill in. Which issue is closed, the body's first line says."""


def read_template(repository: Repository, commit: str) -> str:
    paths = sorted(filter(_PATH.fullmatch, repository.files(commit)), key=lambda path: path[0] != ".")
    content = repository.read(commit, paths[0]) if paths else None
    return (content or b"").decode("utf-8-sig", "replace")[:MAX_TEMPLATE]


def filled(template: str, summary: str) -> str:
    """The summary under the heading that asks for one, and the checklists. Without such a heading, nothing.

    No box is ticked, since that is a person's claim.
    """
    lines = list(own_lines(_UNDERLINED.sub(r"## \1", visible(template))).values())
    headings = [number for number, line in enumerate(lines) if _HEADING.fullmatch(line)]
    asking = (n for words in _ASKS_FOR_SUMMARY for n in headings if _asks(lines[n], words))
    if (place := next(asking, None)) is None:
        return ""
    parts = []
    for start, end in pairwise([*headings, len(lines)]):
        heading = f"{lines[start]}\n\n{summary}\n" if start == place else lines[start]
        if (boxes := _boxes(lines[start:end])) or start == place:
            parts.append("\n".join([heading, *boxes]).rstrip())
    return "\n\n".join(parts)


def _asks(heading: str, words: str) -> bool:
    """A summary is asked for by "Summary and tests", and not by "Describe your tests"."""
    topics = re.split(r"\band\b|[&/,(]", heading.lower())
    return any(re.search(words, topic) and not _OTHER_TOPIC.search(topic) for topic in topics)


def _boxes(lines: list[str]) -> list[str]:
    boxes = _BOX.finditer("\n".join(lines))
    return [f"{box['bullet']}[ ]{box['text']}" for box in boxes if not _BLANK.search(box["text"])]
