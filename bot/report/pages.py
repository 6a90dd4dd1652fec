"""The pages for people in a run's record."""

from collections.abc import Sequence
from pathlib import Path

from bot.report.transcript import transcript
from bot.run.outcome import Outcome
from bot.trajectory.events import Event

TRANSCRIPT = "trajectory.md"


def write_pages(folder: Path, outcome: Outcome, events: Sequence[Event]) -> None:
    with (folder / TRANSCRIPT).open("w", encoding="utf-8") as file:
        file.writelines(f"{block}\n\n" for block in transcript(outcome, events) if block)
