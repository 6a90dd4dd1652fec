"""The start and the end of every command that makes a run."""

import contextlib
import signal
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from bot.cli.flags import settings_from
from bot.cli.output import EXIT_STATUS, print_outcome
from bot.cli.progress import Progress, json_lines, log, log_text
from bot.errors import GreenpatchError, explain
from bot.report.pages import write_pages
from bot.report.terminal import terminal_text
from bot.run import record
from bot.run.outcome import Outcome
from bot.run.session import Session
from bot.trajectory.codec import map_text
from bot.workspace.scratch import discard

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@contextlib.contextmanager
def open_session(args: Namespace, *, keep_record: bool = True) -> Iterator[Session]:
    settings = settings_from(args)
    with contextlib.ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="greenpatch-")).resolve()
        stack.callback(discard, scratch)
        if not keep_record:
            settings = settings.model_copy(update={"runs_dir": scratch})
        session = Session(settings, scratch, _confirm if sys.stdin and sys.stdin.isatty() else None)
        stack.callback(session.events.close)
        session.events.subscribe(json_lines() if args.log_json else Progress())
        for number in SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda number, _: session.interrupt(signal.Signals(number).name))
        try:
            yield session
        except Exception as error:
            raise GreenpatchError(session.redactor(explain(error))) from error
        finally:
            session.saving = True


def conclude(session: Session, outcome: Outcome, args: Namespace, text: str | None = None) -> int:
    """Complete the record, print the result or `text`, and return the exit status."""
    session.saving = True
    outcome = map_text(outcome, session.redactor)
    try:
        record.save(session, outcome)
        write_pages(session.record, outcome, session.events.history)
    except OSError as error:
        log(f"The record in {session.record} is incomplete: {error}")
    if args.json:
        print_outcome(outcome, session.record / record.TRAJECTORY)
    else:
        print("\n" + log_text(text or terminal_text(outcome, session.record)))
    return EXIT_STATUS.get(outcome.ending, 0)


def _confirm(question: str) -> bool:
    log(f"{question}\nAllow this? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
