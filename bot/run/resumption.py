"""A run goes on from an earlier one's patch and an account of its steps, in a fresh context."""

import re
from contextlib import suppress
from dataclasses import replace

from bot.agent.prompts import prompt, sections
from bot.errors import GitError
from bot.run.record import UNAPPLIED
from bot.run.request import Request
from bot.run.saved_patch import OMITTED, split_omissions
from bot.text import ends
from bot.workspace.repository import Repository

LONGEST_PATCH = 20_000
_FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)


def resumed(
    repository: Repository, request: Request, progress: str, patch: bytes, unapplied: bytes = b""
) -> Request:
    """Where the branch has moved on, each file is restored that still can be, and the rest is kept.

    `unapplied` is the rest that the earlier run was left with in its turn.
    """
    omitted, patch = split_omissions(patch)
    notes = [f"{OMITTED} {omitted}. This run started without that."] if omitted else []
    background = sections(request.background, prompt("earlier_run", progress=progress), *notes)
    request = replace(
        request, background=background, earlier_progress=progress, notes=(*request.notes, *notes)
    )
    if not unapplied:
        with suppress(GitError):
            return _starting_from(repository, request, repository.apply(request.head, patch), patch)
    tree, conflicting = _apply_each_file(repository, request.head, patch + unapplied)
    request = _disclosing(repository, request, conflicting) if conflicting else request
    return _starting_from(repository, request, tree, repository.patch(request.head, tree))


def _starting_from(repository: Repository, request: Request, tree: str, patch: bytes) -> Request:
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
    lost = f"This part of its work no longer applies. Redo what is missing:\n\n<patch>\n{shown}\n</patch>"
    paths = ", ".join(dict.fromkeys(repository.paths_in(conflicting))) or "some files"
    note = (
        f"The earlier run's work on {paths} no longer applies, so the model was shown it as a patch instead. "
        f"The record keeps it as {UNAPPLIED}."
    )
    background = sections(request.background, lost)
    return replace(request, background=background, notes=(*request.notes, note), unapplied_patch=conflicting)
