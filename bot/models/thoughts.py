"""Reasoning that a server leaves in a reply's text, between tags, and the template's own tokens."""

import re

_TAG = r"(?:[<◁]|\[(?=THINK\]))(?P<tag>(?:\w+:)?(?i:think|thinking|thought|reasoning))[>▷\]]"
_OPENING = re.compile(rf"(?:\A\s*|^|(?<=[.!>▷\]]) ?){_TAG}", re.MULTILINE)
_CLOSING = re.compile(r"""(?<![ `'"(])(?:</think>|<\|channel\|>final<\|message\|>)\s*""")
"""Some chat templates open the tag in the prompt. After a space or a quote, it is only being mentioned."""
_SENTENCE_GOES_ON = re.compile(r" [a-z(]|[,.:;']")
_LAST_TOKEN = re.compile(r"""(?<![ `'"(])<[|\uff5c][\w▁]+[|\uff5c]>\s*\Z""")


def split_thoughts(text: str) -> tuple[str, str]:
    """The reasoning in `text`, and the rest."""
    thoughts, rest = [], _LAST_TOKEN.sub("", text)
    while found := _first_thought(rest):
        thought, rest = found
        thoughts.append(thought.strip())
    if not thoughts and (closing := _CLOSING.search(rest)):
        before = rest[: closing.start()]
        if "<think>" not in before and not _ends_in_code(before):
            return before.strip(), rest[closing.end() :]
    return "\n\n".join(thoughts), rest


def _first_thought(text: str) -> tuple[str, str] | None:
    """A tag in code, or one that is a word of a sentence, is only being mentioned."""
    if not (opening := _OPENING.search(text)):
        return None
    before = text[: opening.start()]
    thought, *after = re.split(rf"[<◁\[]/{opening['tag']}[>▷\]]", text[opening.end() :], maxsplit=1)
    is_stray = before and not after and not thought.startswith("\n")
    if is_stray or _ends_in_code(before) or all(map(_SENTENCE_GOES_ON.match, [thought, *after])):
        return None
    return thought, "\n".join(filter(None, [before.rstrip(), "".join(after).lstrip()]))


def _ends_in_code(text: str) -> bool:
    return text.count("`") % 2 == 1
