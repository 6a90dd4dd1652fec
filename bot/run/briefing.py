"""What the model is told at the start."""

from collections.abc import Sequence

from bot.agent.head_start import head_start
from bot.agent.prompts import prompt, sections
from bot.agent.steering import NOTES_PATH, Steering
from bot.gate.commands import Command
from bot.run.draft import Draft
from bot.run.jobs import JOBS
from bot.run.proposal import listing
from bot.run.request import Request
from bot.settings import Settings
from bot.text import listed
from bot.workspace.repository import Repository

MOST_PATHS_NAMED = 30


def system_prompt(request: Request, settings: Settings, steering: Steering) -> str:
    job = JOBS[request.job]
    parts = [prompt(name, max_lines=settings.max_refactor_lines) for name in job.prompts]
    notes = prompt("notes", path=NOTES_PATH) if settings.notes and not job.read_only else None
    return sections(*parts, notes, steering.opening())


def first_message(request: Request, repository: Repository, draft: Draft, commands: Sequence[Command]) -> str:
    def named(heading: str, items: Sequence[str]) -> str | None:
        return f"{heading}: {listed(items, MOST_PATHS_NAMED)}" if items else None

    checks = listing([command for command in commands if command.kind != "setup"])
    return sections(
        f"<task>\n{request.task}\n</task>",
        request.background,
        "An earlier run's work is already in the files: see `git status`." if request.saved_patch else None,
        named("The base branch has been merged in. Resolve the conflicts in", draft.conflicts),
        named("A person has approved, so you may now call", request.approved),
        named("Leave alone, since open pull requests change them", request.off_limits),
        checks and f"The gate runs:\n{checks}",
        head_start(repository, draft.start, request.task),
    )
