"""`greenpatch refactor`. Improves code without changing what it does."""

from argparse import ArgumentParser, Namespace

from bot.cli.flags import add_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="GOAL", nargs="?", default="", help="Default: it picks a target.")
    parser.add_argument(
        "--publish", action="store_true", help="Open a pull request instead of a local branch."
    )
    add_settings(parser)


def execute(args: Namespace) -> int:
    from bot.cli.job import run_job

    return run_job("refactor", args, publish=args.publish)
