"""`greenpatch show`: a run in the terminal, or as one HTML page."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot import settings
from bot.cli.output import print_outcome
from bot.cli.progress import json_text, log_text
from bot.report.pages import shown_patch, write_html
from bot.report.terminal import terminal_text, timeline_text
from bot.run.record import JOURNAL, RESULT, TRAJECTORY, find, load_events, outcome_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, help="A record or an ATIF file. Default: the latest run."
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="Write one self-contained page to this file."
    )
    parser.add_argument("--runs-dir", metavar="FOLDER", help="Where to look for the latest run.")


def execute(args: Namespace) -> int:
    path = find(args.path, settings.load({"runs_dir": args.runs_dir}))
    record = path.parent if path.name in (JOURNAL, TRAJECTORY, RESULT) and path.is_file() else path
    events = load_events(record)
    outcome = outcome_in(record)
    if args.html:
        write_html(args.html, outcome, events, shown_patch(record))

    if args.json and outcome:
        print_outcome(outcome, record / TRAJECTORY)
    elif args.json:
        print(json_text({"outcome": None, "trajectory": str(path)}))
    elif args.html:
        print(f"Wrote {args.html}")
    else:
        ending = terminal_text(outcome, record) if outcome else "This trajectory has no result."
        print(log_text(f"{timeline_text(events)}\n\n{ending}"))
    return 0
