"""Finds the title in a model's last reply, whatever it has put before it or around it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

LONGEST_TITLE = 120
MOST_REMARKS = 4
"""How many lines of prose may come before a title."""
MOST_FENCES = 8

_FENCE = re.compile(r"\s*(?P<marks>`{3,}|~{3,})\s*(?P<language>[\w-]*)\s*")
_PROSE = re.compile(r"|txt|md|markdown|(plain)?(text)?|(git-?)?commit", re.IGNORECASE)
_ITEM = re.compile(r"([-*+•]|\d+[.)])\s+")
_WRAPPED = re.compile(r"""(\*{1,2}+|__|`+|")((?:(?!\1).)+)\1""")
_CLAUSE_END = re.compile(r"(?<=[.!?:…])[*_]*\s+")
_PUNCTUATED = re.compile(r"[.?…。]$|[.!?] [A-Z]")
_COMMIT_TYPE = re.compile(r"(?!title|subject)[a-z]+(\(.*\))?!?:")
_REMARK = re.compile(r"(the|this|that|it|all|both|everything|fixes|closes)\s", re.IGNORECASE)
_TALK = re.compile(r"(\w+, |now )?(I|we|here|let(?= me|.s))(['\u2019]\w+)?\s|.*[!\uff01]$", re.IGNORECASE)
_GENERIC = re.compile(
    r"""(\W|\b(all|and|of|the|is|are|what|made|final|root|cause|pr|pull|request|commit|message|title|subject
    |summary|description|change[sd]?|task|fixed|done|completed?|ok|okay|sure|great|perfect|tests?|pass)\b)*""",
    re.IGNORECASE | re.VERBOSE,
)
"""A label or a nod, which would fit any change."""
_BODY_LABEL = re.compile(r"\A[\s#*]*(description|summary|body)\**(:\**|\n)", re.IGNORECASE)


def titled(reply: str) -> str:
    """The reply from its title on. One that says nothing about the change keeps its words."""
    lines = reply.strip().splitlines()
    for _ in range(MOST_FENCES):
        lines = _unfenced(lines)
    if not (leading := list(islice(_telling(lines), MOST_REMARKS))):
        return "\n".join(lines).strip()
    number, title = next(_titles(leading, lines), leading[0])
    rest = lines[number + 1 :]
    if len(title) > LONGEST_TITLE:  # a paragraph, whose first sentence must do
        title, rest = re.split(r"(?<=[.!?]) ", title)[0].rstrip("."), [title, *rest]
    body = _BODY_LABEL.sub("", "\n".join(rest))
    return f"{title}\n\n{body.strip()}".strip()


def _unfenced(lines: list[str]) -> list[str]:
    """A fence that comes before any title holds either the summary, or code that the diff shows anyway."""
    fences = [(number, fence) for number, line in enumerate(lines) if (fence := _FENCE.fullmatch(line))]
    if not fences:
        return lines
    (start, opening), *others = fences
    if not all(_REMARK.match(text) for _, text in _telling(lines[:start])):
        return lines
    depth, end = 1, len(lines)
    for number, fence in others:
        if len(fence["marks"]) >= len(opening["marks"]):
            depth += 1 if fence["language"] else -1
        if not depth:
            end = number
            break
    inside = lines[start + 1 : end] if _PROSE.fullmatch(opening["language"]) else []
    return [*lines[:start], "", *inside, *lines[end + 1 :]]


def _telling(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The lines that say something about the change, by their numbers, as far as the first code."""
    for number, line in enumerate(lines):
        if _FENCE.fullmatch(line):
            return
        if text := _substance(line):
            yield number, text


def _substance(line: str) -> str:
    """The line without its markup, and without the labels and the talk that it starts with."""
    text = re.sub(rf"^(#+\s+|>\s+|{_ITEM.pattern})", "", line.strip())
    if line.startswith("#") and re.fullmatch("[A-Za-z]+", text):
        return ""
    while text and not text.rstrip("*_").endswith((":", "\uff1a")):
        clause, *rest = _CLAUSE_END.split(text, maxsplit=1)
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[2].strip()
        elif not _COMMIT_TYPE.fullmatch(clause) and (_GENERIC.fullmatch(clause) or _TALK.match(clause)):
            text = "".join(rest)
        else:
            return text
    return ""


def _titles(leading: Sequence[tuple[int, str]], lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A title is short, and no sentence. After a sentence, which might be the title, it must stand out."""
    for place, (number, text) in enumerate(leading):
        line = lines[number].strip()
        if len(text) > LONGEST_TITLE or _PUNCTUATED.search(text) or (place and _ITEM.match(line)):
            continue
        body = lines[number + 1 :]
        wraps = bool(lines[number - 1].strip()) or "".join(body[:1])[:1].islower()
        after_remarks = all(_REMARK.match(earlier) for _, earlier in leading[:place])
        stands_out = text != line or not (wraps or _REMARK.match(text))
        if not place or (stands_out and (after_remarks or body)):
            yield number, text
