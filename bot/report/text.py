"""Plain text for people: safe to print, short enough, and with numbers in one style."""

import re
from collections.abc import Sequence

from bot.text import without_escapes

BREAK = "\N{ZERO WIDTH SPACE}"
"""Unseen by a reader, but it stops GitHub from acting on the word that it is put into."""

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ACTED_ON = re.compile(
    r"(?<![A-Za-z0-9])@(?=\w)"  # a mention, but no mail address
    r"|(?:#|GH-)(?=\d)"
    r"|/(?=(?:issues|pull)/\d)"
    r"|<(?=!--)",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    """Without what could steer a terminal, reorder what a reader sees, or fail to encode."""
    text = without_escapes(text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def defused(text: str) -> str:
    """With every mention, reference to an issue and HTML comment broken."""
    return _ACTED_ON.sub(rf"\g<0>{BREAK}", text)


def line(text: str, length: int = 200) -> str:
    """On one printable line of at most `length` characters."""
    text = " ".join(printable(text.strip()[: length * 20]).split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def backticked(text: str, length: int = 200) -> str:
    text = line(text, length) or " "
    ticks, pad = backticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def backticks(text: str, least: int) -> str:
    """A run of them that nothing in `text` can close."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


def first(items: Sequence[str], most: int) -> list[str]:
    """The start of a long list, and how much is missing."""
    return [*items[:most], f"… and {len(items) - most:,} more"] if len(items) > most else list(items)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def money(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))
