"""Reasoning that a server leaves in a reply's text, between tags."""

import re

_OPENED = re.compile(
    r"""\s*(?:[<◁]|\[(?=THINK\]))(?P<tag>(?:\w+:)?(?i:think|thinking|thought|reasoning))[>▷\]]
    (?P<thought>.*?)
    (?:[<◁\[]/(?P=tag)[>▷\]]\s*|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_CLOSED = re.compile(r"""(?<![ `'"(])</think>\s*""")
"""Some chat templates open the tag in the prompt. After a space or a quote, it is only being mentioned."""


def split_thoughts(text: str) -> tuple[str, str]:
    """The reasoning that `text` starts with, and the rest."""
    thoughts, start = [], 0
    while opened := _OPENED.match(text, start):
        thoughts.append(opened["thought"].strip())
        start = opened.end()
    if not thoughts and (closed := _CLOSED.search(text)):
        before = text[: closed.start()]
        if not re.search(".<think>", before) and before.count("```") % 2 == 0:
            return before.replace("<think>", "").strip(), text[closed.end() :]
    return "\n\n".join(thoughts), text[start:]
