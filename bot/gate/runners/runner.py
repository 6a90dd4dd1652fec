"""What the gate asks of a test runner's module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.gate.results import Case, Report

MAX_FAILURE = 300


@dataclass(frozen=True)
class Output:
    """What a command left behind."""

    text: str
    root: str
    probe_file: Callable[[str], bytes]
    written: Callable[[str], list[bytes]]
    """The files of the tree that match a name pattern, and that this run wrote."""


class Runner(Protocol):
    def prelude(self, selection: Sequence[Case]) -> str:
        """Shell lines to run before the command, with `$PROBES` and `wrap`. It may run more than selected."""

    def read(self, output: Output) -> Report | None:
        """None if this runner did not run."""


def failure_line(text: str) -> str:
    """The start of a failure's message, on one line and without its stack."""
    lines = (line.strip() for line in text[: 10 * MAX_FAILURE].splitlines())
    return " ".join(line for line in lines if line and not line.startswith("at "))[:MAX_FAILURE]
