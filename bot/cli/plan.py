"""`greenpatch plan`. Plans a change, and changes nothing."""

from argparse import ArgumentParser, Namespace

from bot.cli.flags import add_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="What to plan, or the URL of an issue.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    from bot.cli.job import run_job

    return run_job("plan", args)
