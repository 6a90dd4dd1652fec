"""The start and the end of every command that makes a run."""

import contextlib
import select
import sys
from argparse import Namespace
from collections.abc import Iterator

from bot.cli.flags import settings_from
from bot.cli.output import EXIT_STATUS, print_outcome
from bot.cli.progress import Progress, json_lines, log, log_text
from bot.cli.signals import on_signal
from bot.deadline import POLL_S, Deadline
from bot.errors import GreenpatchError, explain
from bot.report.pages import write_pages
from bot.report.terminal import terminal_text
from bot.run import record
from bot.run.outcome import Outcome
from bot.run.session import Session
from bot.trajectory.codec import map_text
from bot.workspace.scratch import scratch_folder


@contextlib.contextmanager
def open_session(args: Namespace, *, keep_record: bool = True, suffix: str = "") -> Iterator[Session]:
    settings = settings_from(args)
    with scratch_folder() as scratch:
        if not keep_record:
            settings = settings.model_copy(update={"runs_dir": scratch})
        confirm = _confirm if sys.stdin and sys.stdin.isatty() else None
        with contextlib.closing(Session(settings, scratch, confirm, suffix)) as session:
            session.events.subscribe(json_lines() if args.log_json else Progress())
            on_signal(session.interrupt)
            try:
                yield session
            except Exception as error:
                raise GreenpatchError(session.redactor(explain(error))) from error


def conclude(session: Session, outcome: Outcome, args: Namespace, text: str | None = None) -> int:
    """Complete the record, print the result or `text`, and return the exit status."""
    session.wind_up()
    outcome = map_text(outcome, session.redactor)
    try:
        record.save(session, outcome)
        write_pages(session.record, outcome, session.events.history)
    except Exception as error:
        log(session.redactor(f"The record in {session.record} is incomplete. {explain(error)}"))
    if args.json:
        print_outcome(outcome, session.record / record.TRAJECTORY)
    else:
        print("\n" + log_text(text or terminal_text(outcome, session.record)))
    return EXIT_STATUS.get(outcome.ending, 0)


def _confirm(deadline: Deadline, question: str) -> bool:
    log(f"{question}\nAllow this? [y/N]")
    while not select.select([sys.stdin], [], [], POLL_S)[0]:
        deadline.check()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
