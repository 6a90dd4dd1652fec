"""What several layers do to text."""

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


def without_escapes(text: str) -> str:
    """Without a terminal's colours, links and cursor movements."""
    return _ESCAPES.sub("", text)


def ends(text: str, length: int) -> str:
    """The start and the end of a long text: a log's cause may be at either."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[len(text) - half :]}"
