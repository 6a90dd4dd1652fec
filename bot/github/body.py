"""A pull request's body. The evidence lies between two markers, and only it is ever rewritten."""

import hashlib
import re
from collections.abc import Callable

from bot.github import marker
from bot.github.marker import Marker
from bot.report.fitting import GITHUB_LIMIT
from bot.report.markup import folded

MARGIN = 1000
"""For the markers, and for a line that someone adds later."""
_BLOCK = re.compile(
    r"(?P<marker><!-- greenpatch \{[^\n>]*\} -->)(?P<evidence>.*?)<!-- /greenpatch (?P<digest>\w+) -->",
    re.DOTALL,
)
Evidence = Callable[[int], str]
"""Renders it in at most so many bytes."""


def composed(summary: str, note: Marker, evidence: Evidence, template: str) -> str:
    return _filled(f"{summary}\n\n", note, evidence, f"\n\n{template}".rstrip())


def refreshed(body: str, note: Marker, evidence: Evidence, summary: str = "") -> str:
    """If a person has edited the old evidence, it is kept below the new, since their words are in it."""
    summary = summary and f"{summary}\n\n"
    if not (block := _BLOCK.search(body)):
        return _filled(f"{marker.removed(body)}\n\n{summary}", note, evidence, "")
    after = body[block.end() :]
    if block["digest"] != digest(block["evidence"]):
        after = f"\n\n{folded('Earlier evidence, as someone edited it', block['evidence'].strip())}{after}"
    return _filled(body[: block.start()] + summary, note, evidence, after)


def without_evidence(body: str) -> str:
    return _BLOCK.sub("", body)


def digest(text: str) -> str:
    """Blind to white space, which GitHub's editor changes."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _filled(before: str, note: Marker, evidence: Evidence, after: str) -> str:
    text = evidence(GITHUB_LIMIT - MARGIN - len(f"{before}{note}{after}".encode()))
    return f"{before}{note}\n\n{text}\n\n<!-- /greenpatch {digest(text)} -->{after}"
