"""A run goes on from an earlier one's patch and an account of its steps, in a fresh context."""

import re
from dataclasses import replace

from bot.agent.prompts import prompt, sections
from bot.errors import GitError
from bot.run.request import Request
from bot.text import ends
from bot.workspace.repository import Repository

LONGEST_PATCH = 20_000
_FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)


def resumed(repository: Repository, request: Request, progress: str, patch: bytes) -> Request:
    """Where the branch has moved on, each file is restored that still can be, and the rest is named."""
    request = replace(
        request, background=sections(request.background, prompt("earlier_run", progress=progress))
    )
    try:
        tree = repository.apply(request.head, patch)
    except GitError:
        tree, conflicting = _apply_each_file(repository, request.head, patch)
        patch = repository.patch(request.head, tree)
        request = _disclosing(repository, request, conflicting) if conflicting else request
    return replace(request, saved_patch=patch) if tree != repository.tree_of(request.head) else request


def _apply_each_file(repository: Repository, head: str, patch: bytes) -> tuple[str, bytes]:
    tree, conflicting = repository.tree_of(head), b""
    for part in _FILE_START.split(patch):
        try:
            tree = repository.apply(tree, part)
        except GitError:
            conflicting += b"" if repository.is_applied(tree, part) else part
    return tree, conflicting


def _disclosing(repository: Repository, request: Request, conflicting: bytes) -> Request:
    shown = ends(conflicting.decode(errors="replace"), LONGEST_PATCH)
    lost = f"This part of its patch no longer applies:\n\n<patch>\n{shown}\n</patch>"
    paths = ", ".join(repository.paths_in(conflicting)) or "some files"
    note = (
        f"The earlier run's work on {paths} no longer applies, so the model was shown it as a patch instead."
    )
    return replace(request, background=sections(request.background, lost), notes=(*request.notes, note))
