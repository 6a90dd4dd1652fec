"""A change as plain data: each file's role, and its text before and after."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bot.gate.commands import Command
from bot.gate.paths import Role, role_of
from bot.workspace.renames import find_renames
from bot.workspace.repository import Repository
from bot.workspace.trees import FILE, SUBMODULE, Entry

MAX_FILE_BYTES = 5_000_000


@dataclass(frozen=True)
class Edit:
    path: str
    role: Role
    old: str | None
    new: str | None
    """None where the file is absent. A file over `MAX_FILE_BYTES` is not read, and has no text."""
    origin: str | None = None
    """Where the base has the file, if it was moved."""
    old_mode: int | None = FILE
    new_mode: int | None = FILE
    taken_from: "Edit | None" = None
    """For a file that counts as new though it was moved, the edit at its old path."""

    @property
    def old_path(self) -> str:
        return self.origin or self.path

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.origin, self.path) if self.origin else (self.path,)

    @property
    def added(self) -> list[str]:
        """The lines that are new to the file, wherever they stand."""
        return _surplus(self.new, self.old)

    @property
    def removed(self) -> list[str]:
        return _surplus(self.old, self.new)


def read_change(repository: Repository, base: str, tree: str, commands: Sequence[Command]) -> list[Edit]:
    """A moved file is one edit, unless the move changes its role or leaves something at the old path."""
    scripts = _scripts(commands)

    def role(path: str) -> Role:
        by_path = role_of(path)
        return "config" if by_path == "source" and path in scripts else by_path

    entries = repository.trees.difference(base, tree)
    texts = _texts(repository, (entry for pair in entries.values() for entry in pair if entry))
    renames = find_renames(repository.git, base, tree)
    origins = {
        each.new: each.old for each in renames if not each.replaced and role(each.old) == role(each.new)
    }
    taken = {each.new: each.old for each in renames if each.new not in origins}
    left = set(origins.values())

    def edit(path: str) -> Edit:
        old, new = entries[origins.get(path, path)][0], entries[path][1]
        old_text, new_text = (texts.get(entry.id) if entry else None for entry in (old, new))
        old_mode, new_mode = (entry.mode if entry else None for entry in (old, new))
        taken_from = edit(taken[path]) if path in taken else None
        return Edit(path, role(path), old_text, new_text, origins.get(path), old_mode, new_mode, taken_from)

    return [edit(path) for path in entries if path not in left]


def with_all_moves(edits: Sequence[Edit]) -> list[Edit]:
    """For the rules that go by what a file holds, and not by its role."""
    return [
        replace(edit, origin=former.path, old=former.old, old_mode=former.old_mode)
        if (former := edit.taken_from)
        else edit
        for edit in edits
    ]


def encoded(text: str) -> bytes:
    """The bytes that an edit's text was read from."""
    return text.encode(errors="surrogateescape")


def _texts(repository: Repository, entries: Iterable[Entry]) -> dict[str, str]:
    """By blob."""
    sizes = repository.trees.sizes({entry.id for entry in entries if entry.mode != SUBMODULE})
    small = [blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES]
    contents = (file.read().decode(errors="surrogateescape") for file in repository.trees.contents(small))
    return dict.fromkeys(sizes, "") | dict(zip(small, contents, strict=True))


def _surplus(text: str | None, other: str | None) -> list[str]:
    return list((Counter((text or "").splitlines()) - Counter((other or "").splitlines())).elements())


def _scripts(commands: Sequence[Command]) -> set[str]:
    """The files that the checks run as programs."""
    programs = re.compile(
        r"(?:^|[;&|]\s*)(?:\w+=\S*\s+)*(?:(?:(?:ba)?sh|python3?|node)\s+)?(?:\./)?([\w./-]+)"
    )
    checks = [command for command in commands if command.kind in ("test", "lint")]
    return {path for command in checks for path in programs.findall(command.line)}
