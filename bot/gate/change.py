"""A change as plain data: each file's role, and its text before and after."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bot.gate.commands import Command
from bot.gate.paths import Role, role_of
from bot.workspace.repository import Repository

MAX_FILE_BYTES = 5_000_000


@dataclass(frozen=True)
class Edit:
    path: str
    role: Role
    old: str | None
    new: str | None
    """None where the file is absent. A file over `MAX_FILE_BYTES` is not read, and has no text."""

    @property
    def added(self) -> list[str]:
        """The lines that are new to the file, wherever they stand."""
        return _surplus(self.new, self.old)

    @property
    def removed(self) -> list[str]:
        return _surplus(self.old, self.new)


def read_change(repository: Repository, base: str, tree: str, commands: Sequence[Command]) -> list[Edit]:
    def text(side: str, path: str) -> str | None:
        if (size := repository.files(side).get(path)) is None:
            return None
        if size > MAX_FILE_BYTES:
            return ""
        content = repository.read(side, path)
        return None if content is None else content.decode(errors="surrogateescape")

    scripts = _scripts(commands)
    edits = []
    for file in repository.changes(base, tree):
        role = role_of(file.path)
        if role == "source" and file.path in scripts:
            role = "config"
        old, new = text(base, file.path), text(tree, file.path)
        edits.append(Edit(file.path, role, old, new))
    return edits


def encoded(text: str) -> bytes:
    """The bytes that an edit's text was read from."""
    return text.encode(errors="surrogateescape")


def _surplus(text: str | None, other: str | None) -> list[str]:
    return list((Counter((text or "").splitlines()) - Counter((other or "").splitlines())).elements())


def _scripts(commands: Sequence[Command]) -> set[str]:
    """The files that the checks run as programs."""
    programs = re.compile(
        r"(?:^|[;&|]\s*)(?:\w+=\S*\s+)*(?:(?:(?:ba)?sh|python3?|node)\s+)?(?:\./)?([\w./-]+)"
    )
    checks = [command for command in commands if command.kind in ("test", "lint")]
    return {path for command in checks for path in programs.findall(command.line)}
