"""Converts between blobs and files by `.gitattributes`, as `git checkout` and `git add` do.

Git does the converting, in a mock-up that holds only the files in question.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from io import BytesIO
from pathlib import Path

from bot.deadline import Deadline
from bot.errors import GitError, InputError
from bot.workspace import lfs
from bot.workspace.folder import Folder
from bot.workspace.git import Git, joined, split
from bot.workspace.repository import Repository
from bot.workspace.trees import Edits, Entry

CONVERTING = ("text", "crlf", "eol", "ident", "working-tree-encoding", "filter")
LONGEST_PATH = 3500
"""Git can open no path of over 4,096 bytes, the mock-up's own included."""
NO_LFS_FILE = (
    "A file could not be had from Git LFS. In a checkout, run `git lfs pull`. To go without it, name it "
    "under `lfs.fetchexclude` in `.lfsconfig`."
)


def rule_files(entries: Edits) -> dict[str, Entry]:
    named = (path for path in entries if path == ".gitattributes" or path.endswith("/.gitattributes"))
    return {path: entry for path in named if (entry := entries[path]) and entry.is_file}


class Attributes:
    """Those of one tree. Without a `.gitattributes`, no method starts a process."""

    def __init__(self, repository: Repository, entries: Edits) -> None:
        self._repository = repository
        self._trees = repository.trees
        self.rules = rule_files(entries)

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        contents = self._trees.contents([entry.id for entry in self.rules.values()])
        return {path: content.read() for path, content in zip(self.rules, contents, strict=True)}

    @cached_property
    def _names_lfs(self) -> bool:
        lines = (line.strip() for text in self._texts.values() for line in text.splitlines())
        return any(b"filter=lfs" in line.split() for line in lines if not line.startswith(b"#"))

    @property
    def uses_lfs(self) -> bool:
        return self._names_lfs and lfs.is_installed()

    def filters(self, entries: Edits) -> dict[str, str]:
        """The name of the filter of each file that has one."""
        return {path: found["filter"] for path, found in self.of(entries).items() if "filter" in found}

    def require_lfs_for(self, entries: Edits) -> None:
        if self._names_lfs and not lfs.is_installed() and "lfs" in self.filters(entries).values():
            raise InputError(lfs.NOT_INSTALLED)

    def of(self, entries: Edits) -> dict[str, dict[str, str]]:
        """The converting attributes of each regular file that has any."""
        files = (path for path, entry in entries.items() if entry and entry.is_file) if self.rules else ()
        paths = [path for path in files if len(os.fsencode(path)) <= LONGEST_PATH]
        found: dict[str, dict[str, str]] = defaultdict(dict)
        if paths:
            with self._mock_up(self._repository.git, {}) as (git, _):
                words = split(git("check-attr", "-z", "--stdin", *CONVERTING, stdin=joined(paths)))
            for path, name, value in zip(words[::3], words[1::3], words[2::3], strict=True):
                if value not in ("unspecified", "unset"):
                    found[path][name] = value
        return dict(found)

    def check_out(self, commit: str, folder: Path, index: Path, deadline: Deadline) -> None:
        with self._fetching() as git:
            git = git.working_in(folder, {"checkout.workers": "0"}).using(GIT_INDEX_FILE=index)
            git("read-tree", "--reset", "-u", commit, deadline=deadline)

    @contextmanager
    def checked_out(self, entries: Mapping[str, Entry], deadline: Deadline) -> Iterator[Folder]:
        """A folder with these entries' files. `lfs.fetchexclude` holds back none that are at hand."""
        with self._fetching() as fetching, self._mock_up(fetching, entries) as (git, folder):
            git("checkout-index", "--force", "-z", "--stdin", stdin=joined(entries), deadline=deadline)
            for path, file in self._repository.lfs_files(entries).items():
                with file.open("rb") as content:
                    folder.write(path, content, entries[path].mode)
            yield folder

    def added(self, files: Mapping[str, Entry], committed: Edits) -> dict[str, Entry]:
        """The entries to commit for `files`, whose blobs hold the bytes as they are on disk.

        `committed` has their former entries: `text=auto` keeps CRLF where it was committed before.
        A file that git cannot convert, being in the wrong encoding for one, is kept as it is.
        """
        if not (paths := list(self.of(files))):
            return dict(files)
        filtering = self._repository.git.configured(lfs.FILTER if self.uses_lfs else {})
        with self._mock_up(filtering, {path: committed.get(path) for path in paths}) as (git, folder):
            contents = self._trees.contents([files[path].id for path in paths])
            for path, content in zip(paths, contents, strict=True):
                folder.write(path, content, files[path].mode)
            added = _add(git, paths)
            entries = self._trees.staged(git)
        return {**files, **{path: entries[path] for path in added}}

    @contextmanager
    def _fetching(self) -> Iterator[Git]:
        if not self.uses_lfs:
            yield self._repository.git
            return
        try:
            yield self._repository.remote.git().configured(lfs.FILTER)
        except GitError as error:
            cause = str(error).partition("\n\n")[0]  # the rest names a log that goes with the run
            raise InputError(f"{NO_LFS_FILE}\n\n{cause}") from error

    @contextmanager
    def _mock_up(self, git: Git, staged: Edits) -> Iterator[tuple[Git, Folder]]:
        """A work tree with only the rules. Git reads them from there or from the index, as it sees fit."""
        with self._trees.scratch() as scratch:
            (scratch / "mock").mkdir()
            folder = Folder(scratch / "mock", forceful=True)
            for path, text in self._texts.items():
                folder.write(path, BytesIO(text))
            git = git.working_in(scratch / "mock", {}).using(GIT_INDEX_FILE=scratch / "index")
            self._trees.update(git, {path: entry for path, entry in staged.items() if entry} | self.rules)
            yield git, folder


def _add(git: Git, paths: Collection[str]) -> Collection[str]:
    """Stage the files, and return those that git took."""
    with suppress(GitError):
        git("update-index", "--add", "--replace", "-z", "--stdin", stdin=joined(paths))
        return paths
    return [path for path in paths if _add(git, [path])] if len(paths) > 1 else []
