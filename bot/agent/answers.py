"""Tells an answer from a reply that only happens to hold no call."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Literal

from bot.models.messages import Conversation, Reply, ToolSpec
from bot.models.wire import NOTHING

SAME_TEXT = 0.8
"""The share of words that a reply has in common with one that it repeats."""

_QUOTED = re.compile(r"(?<!`)`[^`\n]+`(?!`)")
_FENCE = re.compile(r"^[ \t]*(```|~~~)[\w`~-]*[ \t]*$", re.MULTILINE)
_TAG = re.compile(r"<[^<>\n]*>|\[/?[A-Z]+_[A-Z_]+\]")
_CALL_TAG = re.compile(
    r"""(^|>) [<\[] [^\w\n]{0,3} (\w+\W{1,2})? (tool.?(call|use|code)|function(_call|=)|invoke\s)
    [^<>\]\n]*+ [>\]] (?!\ [a-z]|[.,])""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
"""One that stands as markup does, and not as a word in a sentence."""
_BRACKETED = re.compile(r"\A[<\[{]|\n[<\[{].*\Z|[>\]})]\Z")
"""The text starts or ends as markup, so it is not prose with a call quoted inside."""
_ARGUMENTS_KEY = re.compile(r"""["'](arguments|args|parameters|input)["']\s*:""")
_ANNOUNCEMENT = re.compile(
    r"""\w[*_`)]*[:\uff1a][*_]*\Z
    | (\A|[.!?]\s|,\s(so\s)?) (\w+,?\s)?
      (let\sme(?!\sknow)|let['\u2019]s|I(['\u2019]ll|\swill|(\s\w+)?\sneed\sto|(['\u2019]m|\sam)\sgoing\sto))\s
      ((?![.!?]\s).){0,300}\Z""",
    re.IGNORECASE | re.VERBOSE,
)
"""A line that ends in a colon, or in what the model means to do next."""
_SHORTCODE = re.compile(r"(?<!\w):[\w+-]+:")


def weigh(reply: Reply, conversation: Conversation) -> Literal["answer", "doubtful", "nothing"]:
    """What is `doubtful` is prose, and counts once the model stands by it."""
    if reply.stop != "end" or reply.calls:
        return "answer"
    text = _FENCE.sub("", _QUOTED.sub("code", reply.text)).strip()
    said = text if _FENCE.search(reply.text) else _TAG.sub("", text)
    if text == NOTHING or not re.search(r"\w", said):
        return "nothing"
    if conversation.tools and _holds_call(text, conversation.tools):
        return "nothing" if _BRACKETED.search(text) else "doubtful"
    last_line = _SHORTCODE.sub("", reply.text.rstrip().rpartition("\n")[2]).rstrip()
    if conversation.tools and not last_line.startswith(("    ", "\t")) and _ANNOUNCEMENT.search(last_line):
        return "doubtful"
    mid_sentence = re.search(r"[\w,]\Z", last_line)
    return "doubtful" if mid_sentence and _may_be_cut(reply, conversation) else "answer"


def stands_by(reply: Reply, doubted: Iterable[Reply]) -> bool:
    words = reply.text.split()
    return any(SequenceMatcher(None, other.text.split(), words).ratio() >= SAME_TEXT for other in doubted)


def _holds_call(text: str, tools: Sequence[ToolSpec]) -> bool:
    """A call that the server took for text, in whichever syntax the model was trained on."""
    return bool(_CALL_TAG.search(text)) or any(_calls(text, tool) for tool in tools)


def _calls(text: str, tool: ToolSpec) -> bool:
    """The tool's name where no sentence would have it, and then one of its parameters as a key."""
    name = re.escape(tool.name)
    if re.search(rf"""["']{name}["']\s*[,}}]""", text) and _ARGUMENTS_KEY.search(text):
        return True
    keys = "|".join(map(re.escape, tool.parameters.get("properties", ()))) or "(?!)"
    named = rf"""(^|: |["'=:<>\[\]])(\w+\.)?{name}\b(?! [a-z])"""
    given = rf"""(",\s*"|[^{{(<]{{0,30}}[{{(<](?s:.{{0,60}}?)\b)({keys})(["']?\s*[:=>]|"|</)"""
    return bool(re.search(named + given, text, re.MULTILINE))


def _may_be_cut(reply: Reply, conversation: Conversation) -> bool:
    """A missing finish reason means nothing from a server that never gives one."""
    if reply.finish_reason == "missing":
        return any(isinstance(turn, Reply) and turn.finish_reason != "missing" for turn in conversation.turns)
    return reply.finish_reason == "unknown"
