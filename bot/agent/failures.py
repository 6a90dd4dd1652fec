"""What a line of a log means: that something failed, that all is well, or nothing in particular."""

import re

from bot.text import without_escapes

MARKS = "✕✖✗✘×●"  # noqa: RUF001
VERDICT_HINTS = (b"FAIL", b"ERROR", b"not ok", b"Traceback", b"panic", b"AssertionError", b"Segmentation")
COMPLAINT_HINTS = (b"rror", b"ERR!", b"fail", b"Fail", b"atal", b"FATAL", b"PANIC", b"xception", b"ssertion")

VERDICT = re.compile(
    rf"\bFAIL(?:ED|URE)?\b|^\s*(?:not ok\b|[{MARKS}])|^Traceback |^panic:|panicked at"
    r"|^ERROR:? \S+(?:::|\.py| \()| ERROR(?: +\[[ \d]*%\])?$|\bAssertionError\b|Segmentation fault"
)
"""A test runner, or the runtime, says that something failed."""
COMPLAINT = re.compile(
    r"(?i:\b(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic|exception|assertion)\b)|(?:Error|Exception)\b|\bERR!"
)
"""Words that usually mean trouble, but that healthy programs print too."""
ROUTINE = re.compile(
    r"\b(?:PASSED|SKIPPED|XFAIL)\b|\.\.\. ok$"
    r"|^\s*(?:ok\s|[✓✔√]|PASS\b|--- PASS|=== (?:RUN|PAUSE|CONT)|# Subtest)"
    r"|^\s*(?:Compiling|Download\w+|Collecting) "
)


def hints_in(data: bytes, *, complaints: bool) -> list[bytes]:
    """Fragments of failures. Finding them is far cheaper than the patterns, and spares those most lines."""
    marks = () if data.isascii() else map(str.encode, MARKS)
    return [
        hint for hint in (*VERDICT_HINTS, *marks, *(COMPLAINT_HINTS if complaints else ())) if hint in data
    ]


def failure(line: str) -> re.Match[str] | None:
    return VERDICT.search(line) or (None if ROUTINE.search(line) else COMPLAINT.search(line))


def as_displayed(line: str) -> str:
    """Without colours, or the states that a progress bar overwrote, unless those tell of a failure."""
    *overwritten, last = without_escapes(line).replace("\0", "␀").rstrip("\r").split("\r")
    return " ".join([*filter(VERDICT.search, overwritten), last])
