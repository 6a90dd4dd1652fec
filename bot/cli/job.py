"""What `fix`, `refactor`, `ask` and `plan` have in common."""

from argparse import Namespace
from pathlib import Path

from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.errors import InputError
from bot.run.pipeline import run
from bot.run.request import JobName


def run_job(job: JobName, args: Namespace) -> int:
    task = args.text
    if not task.strip() and job != "refactor":
        raise InputError(f"`greenpatch {job}` needs a text that is not empty.")
    with open_session(args) as session:
        local = Local.open(session, Path.cwd())
        request = local.request(job, task)
        return conclude(session, run(session, local.repository, request, Branch(local, task)), args)
