"""What `fix`, `refactor`, `ask` and `plan` have in common."""

import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bot.cli.local import Branch, Local
from bot.cli.wiring import conclude, open_session
from bot.errors import InputError
from bot.run.pipeline import Delivery, run
from bot.run.request import JobName

ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


def run_job(job: JobName, args: Namespace, *, publish: bool = False) -> int:
    """GitHub's client is imported only for an issue's address or to publish."""
    text = args.text.strip()
    if not text and job != "refactor":
        raise InputError(f"`greenpatch {job}` needs a text that is not empty.")
    with open_session(args) as session:
        local = Local.open(session, Path.cwd())
        request, issue = local.request(job, text), None
        if job == "refactor":
            request = replace(request, task=text or session.settings.goal or "")
        if ADDRESS.fullmatch(text):
            from bot.github.local import read_issue

            issue = read_issue(text, session)
            request = replace(request, task=issue.task, images=issue.images)
        delivery: Delivery
        if publish:
            from bot.github.local import Publisher

            origin, base = local.checkout.origin_url, local.checkout.branch
            delivery = Publisher(session, local.repository, origin, local.head, base, issue)
        else:
            delivery = Branch.for_request(local, request, f"issue-{issue.number}" if issue else None)
        return conclude(session, run(session, local.repository, request, delivery), args)
