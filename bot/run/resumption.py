"""A run goes on from an earlier one's patch and an account of its steps, in a fresh context."""

from dataclasses import replace

from bot.agent.prompts import prompt, sections
from bot.errors import GitError
from bot.run.request import Request
from bot.text import ends
from bot.workspace.repository import Repository

LONGEST_PATCH = 20_000


def resumed(repository: Repository, request: Request, progress: str, patch: bytes) -> Request:
    background = sections(request.background, prompt("earlier_run", progress=progress))
    try:
        unpushed = repository.apply(request.head, patch) != repository.tree_of(request.head)
    except GitError:  # the branch has moved on, or a secret in the patch's context was redacted
        shown = ends(patch.decode(errors="replace"), LONGEST_PATCH)
        lost = f"Its patch no longer applies:\n\n<patch>\n{shown}\n</patch>"
        return replace(request, background=sections(background, lost))
    return replace(request, background=background, saved_patch=patch if unpushed else b"")
