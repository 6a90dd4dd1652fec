"""`greenpatch replay`. Runs a trajectory's model turns again, with real tools and a real gate."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot.cli.flags import add_settings
from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.run.pipeline import run
from bot.run.record import load_events
from bot.run.replay import origin, recordings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("trajectory", type=Path, help="An ATIF file, or a run's record.")
    parser.add_argument("--onto", metavar="REV", help="The commit to start from. Default: HEAD.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    events = load_events(args.trajectory)
    job, task, _ = origin(events)
    with open_session(args) as session:
        local = Local.open(session, Path.cwd(), args.onto)
        request = local.request(job, task)
        outcome = run(session, local.repository, request, Branch(local, task), recordings(events))
        return conclude(session, outcome, args)
