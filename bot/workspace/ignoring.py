"""Which new files stay out of a tree: caches, and what the copy's `.gitignore` files name."""

import fnmatch
import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from io import BytesIO

from bot.workspace.folder import Folder, folders_of
from bot.workspace.git import joined, split
from bot.workspace.repository import Repository

CACHES = (
    "__pycache__/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".hypothesis/",
    ".coverage",
    ".coverage.*.*",
    ".eslintcache",
    ".nyc_output/",
    "*.tsbuildinfo",
    ".gradle/",
    ".greenpatch-*.partial",
)
"""Never part of a change, not worth a word, and safe to delete."""
DEFAULT_IGNORES = (
    *("node_modules/", ".venv/", ".tox/", ".nox/", "*.egg-info/", "/target/"),
    *("*.py[co]", ".coverage.*"),
)
"""Ignored even without a `.gitignore`, which can overrule them. A folder with tracked files is exempt."""
MAX_RULES_BYTES = 10_000_000

_CACHE = re.compile("|".join(map(fnmatch.translate, CACHES)))
_WILDCARD = re.compile(r"[*?[\\]")


def _name(path: str) -> str:
    return path[path.rfind("/", 0, -1) + 1 :]


def is_cache(path: str) -> bool:
    return _CACHE.match(_name(path)) is not None


def in_cache(path: str) -> bool:
    return any(map(is_cache, (path, *folders_of(path))))


def is_git_directory(path: str) -> bool:
    """Of the copy or of a repository nested in it, whose other files count like any."""
    return _name(path).removesuffix("/").lower() == ".git"


def ignored(repository: Repository, files: Folder, paths: Collection[str]) -> frozenset[str]:
    """Which of these paths git ignores. The folders that they are in are tracked, or not ignored."""
    rules = {}
    for folder in {folder for path in paths for folder in ("", *folders_of(path))}:
        with suppress(OSError), files.open(f"{folder}.gitignore") as file:
            rules[folder] = file.read(MAX_RULES_BYTES)
    return _ask_git(repository, frozenset(rules.items()), frozenset(paths)) if paths else frozenset()


@lru_cache(maxsize=32)
def _ask_git(
    repository: Repository, rules: frozenset[tuple[str, bytes]], paths: frozenset[str]
) -> frozenset[str]:
    """In a mock-up of the copy: in the real one a pipe could hang git, and a link fool it."""
    folders = {folder for path in paths for folder in folders_of(path)}
    exemptions = ["!/" + _WILDCARD.sub(r"\\\g<0>", folder) for folder in folders if "\n" not in folder]
    with repository.trees.scratch() as scratch:
        (scratch / "defaults").write_bytes(os.fsencode("\n".join([*DEFAULT_IGNORES, *exemptions])))
        mock = Folder(scratch, forceful=True).inside("mock")
        for folder in {"", *folders, *(path for path in paths if path.endswith("/"))}:
            mock.make_folder(folder)
        for folder, text in rules:
            mock.write(f"{folder}.gitignore", BytesIO(text))
        # The dot keeps git from reading a name such as `:(x)` as a pattern.
        asked = {f"./{path.removesuffix('/')}": path for path in paths}
        git = repository.git.working_in(scratch / "mock", {"core.excludesFile": str(scratch / "defaults")})
        found = git("check-ignore", "--no-index", "-z", "--stdin", stdin=joined(asked), accept=(0, 1))
    return frozenset(asked[name] for name in split(found))
