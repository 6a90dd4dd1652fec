"""The pages for people in a run's record."""

from collections.abc import Sequence
from pathlib import Path

from bot.redaction import Redactor
from bot.report.transcript import transcript
from bot.run.outcome import Outcome
from bot.run.record import patch_in
from bot.trajectory.events import Event

TRANSCRIPT, REPORT = "trajectory.md", "report.html"


def write_pages(folder: Path, outcome: Outcome, events: Sequence[Event]) -> None:
    with (folder / TRANSCRIPT).open("w", encoding="utf-8") as file:
        file.writelines(f"{block}\n\n" for block in transcript(outcome, events) if block)
    write_html(folder / REPORT, outcome, events, shown_patch(folder))


def write_html(path: Path, outcome: Outcome | None, events: Sequence[Event], patch: str) -> None:
    from bot.report.html import html_page  # Jinja is slow to import, and a run needs it only at its end

    with path.open("w", encoding="utf-8") as file:
        file.writelines(html_page(outcome, events, patch))


def shown_patch(folder: Path) -> str:
    """The saved patch is exact, but a page may be shown to people who cannot read the repository."""
    return Redactor()(patch_in(folder).decode(errors="replace"))
