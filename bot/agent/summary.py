"""Finds the title in a model's last reply. To lose a good title is worse than to keep a preamble."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

LONGEST_TITLE = 120
MOST_REMARKS = 4
"""How many lines that are not plainly talk may come before a title."""

Line = tuple[int, str, str]
"""Its number, what it says, and the marks of the fence that it is in."""

_FENCE = re.compile(r"\s*(?P<marks>`{3,}|~{3,})\s*(?P<language>[\w-]*)\s*")
_PROSE = re.compile(r"|txt|md|markdown|(plain)?(text)?|(git-?)?commit", re.IGNORECASE)
_ENVELOPE = re.compile(r"\A<(\w+)>(?=\n|.*</\1>)(?! [a-z])(.*?)(?:</\1>(.*))?\Z", re.DOTALL)
_MARKER = re.compile(r"\A(#+\s+[A-Za-z]+\Z|(#+|>|[-*+•]|\d+[.)])\s+)")
"""A heading of one word names a section."""
_WRAPPED = re.compile(r"""(\*{1,2}+|__|`{1,3}+|")((?:(?!\1).)+)\1""")
_LABEL = re.compile(
    r"\**(?i:(pr |pull request |commit )?(title|subject)|final answer|commit message|here['\u2019]s [\w ]+"
    r"|(?-i:Summary|Done))\**:\**\s"
)
_BODY_LABEL = re.compile(r"\A[\s#*]*(description|summary|body)\**(:\**|\n)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?…])[*_]*\s+")
_STOPS = (".", "!", "?", ":", "…", "。", "\uff01")
_IMPERATIVE = re.compile(
    r"""(?!title|subject)[a-z]+(\(.*\))?!?:\s
    |(?i:add|allow|avoid|bump|change|check|commit|complete|correct|drop|ensure|escape
    |extract|fix|guard|handle|implement|improve|keep|lint|make|move|pass|prevent|refactor|reject|remove|rename
    |replace|restore|return|revert|review|set|simplify|skip|stop|support|test|update|use|validate|verify)
    \s(?!(?i:is|was|passe[sd]|verified|applied|completed?|summary|message)\b)""",
    re.VERBOSE,
)
"""How a commit's subject often starts, and talk does not."""
_TALK = re.compile(
    r"""(\w+,\s|now\s)?(I(['\u2019]\w+)?|let\sme|here(['\u2019]s|\sis|\sare))\s.* | .*[:\uff1a][*_]*
    | (?!fixe[sd]\s)(\W|\d|\b(all|and|of|the|is|are|in|to|for|me|it|that|this|now|should|what|made|new|final
    |root|cause|pr|pull|request|commit|message|title|subject|summary|description|answer|result|verdict|task|bug
    |issue|work(s|ed)?|change[sd]?|fix(ed)?|done|finished|completed?|verified|applied|ready|review|place|ok|okay
    |sure|great|perfect|good|looks|everything|gate|checks?|tests?|green|pass(e[sd]|ing)?|successfully)\b)*""",
    re.IGNORECASE | re.VERBOSE,
)
"""The first person, a lead-in, or only words that would fit any change."""


def titled(reply: str) -> str:
    """The reply from its title on. One that says nothing about the change keeps its words."""
    lines = _ENVELOPE.sub(r"\2\3", reply.strip()).splitlines()
    if not (leading := list(islice(_telling(lines), MOST_REMARKS))):
        return "\n".join(line for line in lines if not _FENCE.fullmatch(line)).strip()
    number, title, fence = next(_after_remarks(leading, lines), leading[0])
    rest = _without_closing(fence, lines[number + 1 :])
    if len(title) > LONGEST_TITLE:  # a paragraph, whose first sentence must do
        title, rest = _SENTENCE_END.split(title)[0].rstrip("."), [title, *rest]
    body = _BODY_LABEL.sub("", "\n".join(rest))
    return f"{title}\n\n{body.strip()}".strip()


def _telling(lines: Sequence[str]) -> Iterator[Line]:
    """The lines that say something about the change, and are no code."""
    marks, is_code = "", False
    for number, line in enumerate(lines):
        if fence := _FENCE.fullmatch(line):
            marks = fence["marks"] if fence["language"] or not marks else ""
            is_code = not _PROSE.fullmatch(fence["language"])
        elif not is_code and (text := _substance(line)):
            yield number, text, marks


def _substance(line: str) -> str:
    """The line without its markup, and without the label and the talk that it starts with."""
    text = _MARKER.sub("", line.strip())
    while text and not _IMPERATIVE.match(text):
        sentence, *rest = _SENTENCE_END.split(text, maxsplit=1)
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[2].strip()
        elif label := _LABEL.match(text):
            text = text[label.end() :].strip()
        elif _TALK.fullmatch(sentence):
            text = "".join(rest)
        else:
            break
    return text


def _after_remarks(leading: Sequence[Line], lines: Sequence[str]) -> Iterator[Line]:
    """Sentences give way only to a line that is more of a title in every way, and has a body of its own."""
    for (_, remark, _), line in pairwise(leading):
        if _IMPERATIVE.match(remark) or not remark.endswith(_STOPS):
            return
        number, text, _ = line
        gap, *body = lines[number + 1 :] or [""]
        is_terse = len(text) <= LONGEST_TITLE and len(text.split()) > 2 and not text.endswith(_STOPS)
        if is_terse and _IMPERATIVE.match(text) and body and not gap.strip():
            yield line


def _without_closing(marks: str, lines: list[str]) -> list[str]:
    depth = 1
    for number, line in enumerate(lines):
        if marks and (fence := _FENCE.fullmatch(line)) and fence["marks"].startswith(marks):
            depth += 1 if fence["language"] else -1
            if not depth:
                return lines[:number] + lines[number + 1 :]
    return lines
