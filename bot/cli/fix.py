"""`greenpatch fix`. Fixes a described problem or an issue."""

from argparse import ArgumentParser, Namespace

from bot.cli.flags import add_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="What is wrong, or the URL of an issue.")
    parser.add_argument(
        "--publish", action="store_true", help="Open a pull request instead of a local branch."
    )
    add_settings(parser)


def execute(args: Namespace) -> int:
    from bot.cli.job import run_job

    return run_job("fix", args, publish=args.publish)
