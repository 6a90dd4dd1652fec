"""`greenpatch show`: a run in the terminal, or as one HTML page."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot import settings
from bot.cli.output import print_outcome
from bot.cli.progress import json_text
from bot.errors import InputError
from bot.report.pages import saved_patch, write_html
from bot.report.terminal import terminal_text, timeline_text
from bot.run.record import JOURNAL, RESULT, TRAJECTORY, load_outcome, runs_dir
from bot.trajectory.atif import from_atif
from bot.trajectory.events import Event
from bot.trajectory.journal import read_journal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, help="A record or an ATIF file. Default: the latest run."
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="Write one self-contained page to this file."
    )
    parser.add_argument("--runs-dir", metavar="FOLDER", help="Where to look for the latest run.")


def execute(args: Namespace) -> int:
    path: Path = args.path or _latest(runs_dir(settings.load({"runs_dir": args.runs_dir})))
    record = path.parent if path.name in (JOURNAL, TRAJECTORY, RESULT) and path.is_file() else path
    events = _events(record)
    outcome = load_outcome((record / RESULT).read_bytes()) if (record / RESULT).is_file() else None
    if args.html:
        write_html(args.html, outcome, events, saved_patch(record))

    if args.json and outcome:
        print_outcome(outcome, record / TRAJECTORY)
    elif args.json:
        print(json_text({"outcome": None, "trajectory": str(path)}))
    elif args.html:
        print(f"Wrote {args.html}")
    else:
        ending = terminal_text(outcome, record) if outcome else "This trajectory has no result."
        print(f"{timeline_text(events)}\n\n{ending}")
    return 0


def _latest(folder: Path) -> Path:
    journal = max(folder.glob(f"*/{JOURNAL}"), key=lambda path: path.stat().st_mtime_ns, default=None)
    if journal is None:
        raise InputError(f"There are no runs in {folder} yet. `greenpatch demo` makes one.")
    return journal.parent


def _events(path: Path) -> list[Event]:
    """The journal comes first, as it is all that a killed run leaves."""
    if (path / JOURNAL).is_file():
        return read_journal(path / JOURNAL)
    file = path / TRAJECTORY if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} is neither a run's record nor an ATIF file.")
    try:
        return from_atif(json.loads(file.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not JSON: {error}") from error
