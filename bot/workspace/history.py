"""A copy's throwaway `.git`. The harness writes it, for the agent and for build tools, and never reads it."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from bot.deadline import Deadline
from bot.workspace import lfs
from bot.workspace.attributes import Attributes
from bot.workspace.folder import Folder
from bot.workspace.ignoring import CACHES, DEFAULT_IGNORES
from bot.workspace.repository import BOT, Repository
from bot.workspace.trees import Edits

_HEAD = b"ref: refs/heads/work\n"
_CONFIG = f"""\
[core]
\tbare = false
\tquotePath = false
\t# Copying changes inode numbers and change times, and git would read every file again.
\tcheckStat = minimal
\ttrustCtime = false
[gc]
\tauto = 0
[user]
\tname = {BOT.name}
\temail = {BOT.email}
"""


class History:
    def __init__(self, repository: Repository, commit: str, index: Path) -> None:
        self._repository = repository
        self._commit = commit
        self._index = index
        entries = repository.trees.entries(repository.tree_of(commit))
        self.attributes = Attributes(repository, entries)
        self.attributes.require_lfs_for(entries)

    def check_out(self, folder: Path, deadline: Deadline) -> None:
        """Fill a new folder with the commit's files, and a `.git` that holds only what the commit reaches.

        Copying the source's objects would be quicker, but its stashes and other branches can hold secrets.
        """
        git, own = self._repository.git, folder / ".git"
        for name in ("objects/pack", "refs/heads", "info"):
            (own / name).mkdir(parents=True)
        self.attributes.check_out(self._commit, folder, self._index, deadline)
        shutil.copy2(self._index, own / "index")
        query = ["--format=%(objectname) %(refname)", f"--merged={self._commit}", "refs/tags"]
        tags = git("for-each-ref", *query, deadline=deadline)
        tagged = [row.split()[0].decode() for row in tags.splitlines()]
        with self._pack([self._commit, *tagged], deadline) as pack:
            for file in pack:
                shutil.move(file, own / "objects/pack")
        for name in ("shallow", "info/attributes"):
            if (git.directory / name).exists():
                shutil.copy(git.directory / name, own / name)
        (own / "config").write_text((git.directory / "config").read_text() + _CONFIG)
        if self.attributes.uses_lfs:
            for key, value in lfs.FILTER.items():
                git("config", "--file", own / "config", key, value)
            with suppress(FileNotFoundError):
                shutil.copytree(lfs.store(git.directory), lfs.store(own))
        # A submodule's address may be relative to the repository's.
        if os.path.lexists(folder / ".gitmodules") and (origin := self._repository.origin_url):
            git("config", "--file", own / "config", "--", "remote.origin.url", origin)
        (own / "info/exclude").write_text("".join(f"{line}\n" for line in (*CACHES, *DEFAULT_IGNORES)))
        (own / "packed-refs").write_bytes(tags)
        (own / "refs/heads/work").write_text(f"{self._commit}\n")
        (own / "HEAD").write_bytes(_HEAD)

    def show(self, files: Folder, head: str, tree: str, overlay: Edits) -> None:
        """Put HEAD at `head` and stage `tree`: linters that ask git for files then see new ones too."""
        own = files.inside(".git")
        if overlay or head != self._commit:
            with self._pack([head, tree, f"^{self._commit}", f"^{self._commit}^{{tree}}"], None) as pack:
                for file in pack:
                    with file.open("rb") as source:
                        _put(own, f"objects/pack/{file.name}", source)
        with self._repository.trees.scratch() as scratch:
            index = Path(shutil.copy(self._index, scratch))
            if overlay:
                self._repository.trees.update(self._repository.git.using(GIT_INDEX_FILE=index), overlay)
            with index.open("rb") as source:
                # With its first time, git still knows which files were written too late to be trusted.
                _put(own, "index", source, self._index.stat().st_mtime_ns)
        _put(own, "refs/heads/work", io.BytesIO(f"{head}\n".encode()))
        _put(own, "HEAD", io.BytesIO(_HEAD))

    @contextmanager
    def _pack(self, revisions: Iterable[str], deadline: Deadline | None) -> Iterator[list[Path]]:
        options = ["--revs", "--quiet", "--window=0", "--delta-base-offset", "--missing=allow-any"]
        wanted = "".join(f"{revision}\n" for revision in revisions).encode()
        with self._repository.trees.scratch() as scratch:
            self._repository.git("pack-objects", *options, scratch / "pack", stdin=wanted, deadline=deadline)
            yield list(scratch.iterdir())


def _put(folder: Folder, path: str, source: IO[bytes], mtime_ns: int | None = None) -> None:
    folder.remove(path)
    folder.write(path, source, mtime_ns=mtime_ns)
