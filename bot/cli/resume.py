"""`greenpatch continue`. Resumes a run from its saved patch and a summary, in a fresh context."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from bot.agent.digest import digest
from bot.cli.flags import add_settings, settings_from
from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.errors import InputError
from bot.report.facts import resumable
from bot.report.text import line
from bot.run import record, replay
from bot.run.origin import Origin
from bot.run.pipeline import run
from bot.run.resumption import resumed
from bot.settings import Settings
from bot.trajectory.events import Noticed
from bot.trajectory.journal import is_being_written
from bot.workspace.checkout import Checkout

KILLED_RUN_DIGEST = 6_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="RECORD",
        nargs="?",
        type=Path,
        help="Default: this checkout's latest unfinished run.",
    )
    parser.add_argument("--approve", action="store_true", help="Allow the action that the run asked about.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    folder = (args.folder or _latest_unfinished(settings_from(args))).absolute()
    folder = folder.parent if folder.is_file() else folder
    events, earlier, origin = record.load_events(folder), record.outcome_in(folder), Origin.load(folder)
    job, task, commit = replay.origin(events)
    approved = origin.approved if origin else ()
    if args.approve:
        if not (earlier and earlier.pending):
            raise InputError(f"The run in {folder} asked for no approval.")
        approved += (earlier.pending,)
    with open_session(args) as session:
        session.events(Noticed(f"Continuing the {job} in {folder}: {line(task, 80)}"))
        local = Local.open(session, Path.cwd(), commit)
        request = local.request(job, task, approved)
        progress = earlier.progress if earlier else digest(events, KILLED_RUN_DIGEST)
        patches = record.patch_in(folder), record.patch_in(folder, record.UNAPPLIED)
        request = resumed(local.repository, request, progress, *patches)
        return conclude(
            session, run(session, local.repository, request, Branch.for_request(local, request)), args
        )


def _latest_unfinished(settings: Settings) -> Path:
    """Passes over runs that ended before they had begun, that still last, or whose task was done later."""
    checkout, finished = Checkout.find(Path.cwd()), set()
    for folder in record.latest_first(settings):
        origin = Origin.load(folder)
        if origin and origin.checkout != str(checkout.root):
            continue
        with suppress(InputError):
            assignment = _, _, commit = replay.origin(record.load_events(folder))
            checkout.resolve(commit or "")
            outcome = record.outcome_in(folder)
            stopped = resumable(outcome) if outcome else not is_being_written(folder / record.JOURNAL)
            if stopped and assignment not in finished:
                return folder
            if not (outcome and outcome.ending == "error"):
                finished.add(assignment)
    raise InputError(
        f"No run that was started in {checkout.root} is unfinished. To resume another, name its record in "
        f"{record.runs_dir(settings)}."
    )
