"""The entry point. It imports only the command that was asked for, which keeps start-up short."""

import argparse
import gc
import importlib
import io
import sys
from typing import NoReturn

from bot import __version__
from bot.cli import signals
from bot.errors import InputError, Interrupted

COMMANDS = {
    "action": "Handle the GitHub event of this job.",
    "fix": "Fix a described problem or an issue, and leave a branch.",
    "refactor": "Improve code without changing what it does.",
    "ask": "Answer a question about the repository.",
    "plan": "Plan a change without making it.",
    "continue": "Resume a run that stopped.",
    "gate": "Judge HEAD against a base, without a model.",
    "init": "Write the workflow and the configuration.",
    "doctor": "Check key, permissions, sandbox and gate, without spending.",
    "demo": "Replay a run on a bundled project. Needs no key.",
    "replay": "Run a trajectory's model turns again, with real tools and a real gate.",
    "show": "Show a run in the terminal, or as a page.",
    "eval": "Measure the agent on a file of tasks.",
}
MODULES = {"continue": "resume", "eval": "evaluate"}
OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Imports and file listings make many objects and little garbage, which the default searches in vain."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def main() -> NoReturn:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    arguments = sys.argv[1:]
    try:
        try:
            signals.on_signal(signals.stop)
            sys.exit(_dispatch(arguments))
        finally:
            signals.ignore_signals()
    except (Exception, Interrupted) as error:
        from bot.cli.output import print_failure

        cause = error if isinstance(error, Interrupted) else next(iter(signals.received), error)
        sys.exit(print_failure(cause, as_json="--json" in arguments))
    finally:
        gc.freeze()  # or the exit would search them all once more


def _dispatch(arguments: list[str]) -> int:
    parser = Parser(prog="greenpatch", description="Turns issues into pull requests, with evidence.")
    parser.add_argument("--version", action="version", version=f"greenpatch {__version__}")
    choices = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        options = choices.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments[:1] == [name]:
            command = importlib.import_module(f"bot.cli.{MODULES.get(name, name)}")
            options.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
            options.set_defaults(execute=command.execute)
            command.add_arguments(options)
    parsed = parser.parse_args(arguments or ["--help"])
    code: int = parsed.execute(parsed)
    return code
