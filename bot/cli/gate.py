"""`greenpatch gate`. Judges HEAD by its merge base's commands, with no model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot.cli.flags import add_settings
from bot.cli.local import Local
from bot.cli.output import gate_json
from bot.cli.progress import json_text, log_text
from bot.cli.wiring import open_session
from bot.errors import SetupError
from bot.report.terminal import judgement_text
from bot.run.jobs import JOBS
from bot.run.workshop import NO_TESTS, Workshop, commands_at, lacks_tests
from bot.trajectory.codec import map_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--base", required=True, metavar="REV", help="What HEAD would be merged into.")
    parser.add_argument("--refactor", action="store_true", help="Judge by the rules for a refactoring.")
    parser.add_argument(
        "--trust-head",
        action="store_true",
        help="Run set-up, with its network, on HEAD: for a trusted branch that adds a dependency.",
    )
    add_settings(parser)


def execute(args: Namespace) -> int:
    with open_session(args, keep_record=False) as session:
        local = Local.open(session, Path.cwd())
        repository = local.repository
        base = repository.merge_base(local.checkout.resolve(args.base), local.head)
        session.configure(repository, base)
        commands = commands_at(repository, base, session.settings)
        if lacks_tests(commands, session.settings):
            raise SetupError(NO_TESTS)
        rules = JOBS["refactor" if args.refactor else "fix"].rules(session.settings)
        with Workshop(session, repository, base, rules, session.deadline) as workshop:
            workshop.prepare(local.head if args.trust_head else base, commands)
            judgement = map_text(workshop.judge(repository.tree_of(local.head)), session.redactor)
    print(json_text(gate_json(judgement)) if args.json else "\n" + log_text(judgement_text(judgement)))
    return int(judgement.verdict == "fail")
