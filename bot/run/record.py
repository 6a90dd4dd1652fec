"""A run's record: the folder that holds its journal, trajectory, patch and result."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import InputError
from bot.run.outcome import Outcome
from bot.trajectory.atif import from_atif, to_atif
from bot.trajectory.codec import map_text
from bot.trajectory.events import Event
from bot.trajectory.journal import read_journal

if TYPE_CHECKING:
    from bot.run.session import Session
    from bot.settings import Settings

JOURNAL, TRAJECTORY, PATCH, RESULT = "journal.jsonl", "trajectory.json", "change.patch", "result.json"
UNAPPLIED = "unapplied.patch"
VERSION = 1


def runs_dir(settings: Settings) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    return (settings.runs_dir or state / "greenpatch/runs").expanduser().absolute()


def save(session: Session, outcome: Outcome) -> None:
    result = {"version": VERSION, **asdict(map_text(outcome, session.redactor))}
    write_whole(session.record / RESULT, json.dumps(result, indent=1).encode())
    write_whole(session.record / TRAJECTORY, json.dumps(to_atif(session.events.history), indent=1).encode())


def find(path: Path | None, settings: Settings) -> Path:
    """The record at `path`, or without one the latest."""
    if found := path or next(iter(latest_first(settings)), None):
        return found
    raise InputError(f"There is no run in {runs_dir(settings)} yet.")


def latest_first(settings: Settings) -> list[Path]:
    journals = runs_dir(settings).glob(f"*/{JOURNAL}")
    return [journal.parent for journal in sorted(journals, key=lambda path: -path.stat().st_mtime_ns)]


def load_events(path: Path) -> list[Event]:
    """From a record's folder, a journal or an ATIF file. A killed run has only its journal."""
    if path.is_dir():
        path /= JOURNAL if (path / JOURNAL).exists() else TRAJECTORY
    try:
        return read_journal(path) if path.suffix == ".jsonl" else from_atif(json.loads(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a trajectory that can be read: {error}") from error


def patch_in(folder: Path, name: str = PATCH) -> bytes:
    return (folder / name).read_bytes() if (folder / name).is_file() else b""


def outcome_in(folder: Path) -> Outcome | None:
    """None while the run lasts, and after it was killed."""
    return load_outcome((folder / RESULT).read_bytes()) if (folder / RESULT).is_file() else None


def load_outcome(text: str | bytes) -> Outcome:
    from pydantic import TypeAdapter

    try:
        result = json.loads(text)
        if result["version"] > VERSION:
            raise InputError(f"This {RESULT} has format {result['version']}, which needs a newer Greenpatch.")
        return TypeAdapter(Outcome).validate_python(result)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"This is not a run's {RESULT}: {error}") from error


def write_whole(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old content, never half of the new."""
    partial = path.with_name(f".{path.name}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
