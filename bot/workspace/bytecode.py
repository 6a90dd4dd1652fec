"""Python trusts bytecode by its source's size and second of change, and both can outlast an edit."""

from collections.abc import Callable
from io import BytesIO

from bot.workspace.folder import Folder


def is_bytecode(path: str) -> bool:
    return "/__pycache__/" in f"/{path}"


def drop_bytecode(files: Folder, source: str, may_be_tracked: Callable[[str], object]) -> None:
    """A tracked file is emptied instead, since its deletion would be a change."""
    if not source.endswith(".py"):
        return
    folder, slash, name = source.rpartition("/")
    cache = f"{folder}{slash}__pycache__/"
    for compiled in files.list(cache):
        if not compiled.startswith(cache + name.removesuffix("py")):
            continue
        if may_be_tracked(compiled) and not compiled.endswith("/"):
            files.write(compiled, BytesIO())
        else:
            files.remove(compiled)
    files.remove_if_empty(cache)
