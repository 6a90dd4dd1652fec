"""`greenpatch continue`. Resumes a run from its saved patch and a summary, in a fresh context."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from bot.agent.digest import digest
from bot.agent.prompts import prompt
from bot.cli.flags import add_settings, settings_from
from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.errors import InputError
from bot.run import record
from bot.run.pipeline import run
from bot.run.replay import origin

KILLED_RUN_DIGEST = 6_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RECORD", nargs="?", type=Path, help="Default: the latest run.")
    parser.add_argument("--approve", action="store_true", help="Allow the action that the run asked about.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    folder = record.find(args.folder, settings_from(args))
    folder = folder.parent if folder.is_file() else folder
    events = record.load_events(folder)
    job, task, commit = origin(events)
    result, patch = folder / record.RESULT, folder / record.PATCH
    earlier = record.load_outcome(result.read_bytes()) if result.exists() else None
    pending = earlier and earlier.pending
    if args.approve and not pending:
        raise InputError(f"The run in {folder} asked for no approval.")
    with open_session(args) as session:
        local = Local.open(session, Path.cwd(), commit)
        progress = earlier.progress if earlier else digest(events, KILLED_RUN_DIGEST)
        request = replace(
            local.request(job, task),
            background=prompt("earlier_run", progress=progress),
            saved_patch=patch.read_bytes() if patch.exists() else b"",
            approved=(pending,) if pending and args.approve else (),
        )
        return conclude(session, run(session, local.repository, request, Branch(local, task)), args)
