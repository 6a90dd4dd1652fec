"""`greenpatch ask`. Answers a question, and changes nothing."""

from argparse import ArgumentParser, Namespace

from bot.cli.flags import add_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="The question, or the URL of an issue.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    from bot.cli.job import run_job

    return run_job("ask", args)
