"""`greenpatch continue`. Resumes a run from its saved patch and a summary, in a fresh context."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.agent.digest import digest
from bot.cli.flags import add_settings, settings_from
from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.errors import InputError
from bot.run import record
from bot.run.pipeline import run
from bot.run.replay import origin
from bot.run.resumption import resumed
from bot.settings import Settings
from bot.workspace.checkout import Checkout

KILLED_RUN_DIGEST = 6_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RECORD", nargs="?", type=Path, help="Default: the latest here.")
    parser.add_argument("--approve", action="store_true", help="Allow the action that the run asked about.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    folder = args.folder or _latest_here(settings_from(args))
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
        saved = patch.read_bytes() if patch.exists() else b""
        request = resumed(local.repository, local.request(job, task), progress, saved)
        request = replace(request, approved=(pending,) if pending and args.approve else ())
        return conclude(session, run(session, local.repository, request, Branch(local, task)), args)


def _latest_here(settings: Settings) -> Path:
    """Passes over the runs of other repositories, and those that ended before they had begun."""
    checkout = Checkout.find(Path.cwd())
    for folder in record.latest_first(settings):
        with suppress(InputError):
            checkout.resolve(origin(record.load_events(folder))[2] or "")
            return folder
    raise InputError(f"There is no run of this repository in {record.runs_dir(settings)} yet.")
