"""Trees as mappings from paths to entries."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from bot.errors import GitError
from bot.workspace.git import Git, joined, split

FILE, EXECUTABLE, LINK, SUBMODULE = 0o100644, 0o100755, 0o120000, 0o160000

_PLAIN_DIFFS = "* !diff !merge\n"
"""Outranks every `.gitattributes` file, so that none can hide a change."""


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, EXECUTABLE)


Edits = Mapping[str, Entry | None]
"""New entries by path. None deletes."""


def initialise(directory: Path, object_format: str = "sha1") -> Git:
    """Make a git directory that has no hooks."""
    (directory / "info").mkdir(parents=True)
    (directory / "info/attributes").write_text(_PLAIN_DIFFS)
    git = Git(directory)
    git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
    return git


class Trees:
    def __init__(self, git: Git) -> None:
        self._git = git
        self.entries = lru_cache(maxsize=1)(self._entries)

    def _entries(self, tree: str) -> Mapping[str, Entry]:
        rows = (record.split("\t", 1) for record in split(self._git("ls-tree", "-rz", tree)))
        return {path: Entry(int(about[:6], 8), about.rpartition(" ")[2]) for about, path in rows}

    def difference(self, old: str, new: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        records = split(self._git("diff-tree", "-r", "-z", old, new, "--")) if old != new else []
        pairs = {}
        for about, path in zip(records[::2], records[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = about[1:].split()
            pairs[path] = _entry(old_mode, old_id), _entry(new_mode, new_id)
        return pairs

    def edit(self, tree: str | None, edits: Edits) -> str:
        with self.index(tree) as git:
            self.update(git, edits)
            return git.line("write-tree", "--missing-ok")

    @contextmanager
    def index(self, tree: str | None) -> Iterator[Git]:
        """Git with an index of its own, so that threads never share one."""
        with self.scratch() as folder:
            git = self._git.using(GIT_INDEX_FILE=folder / "index")
            git("read-tree", tree or "--empty")
            yield git

    def update(self, indexed: Git, edits: Edits) -> None:
        id_length = len(self._git.line("hash-object", "--stdin")) if None in edits.values() else 0
        # Deletions go first: a file may take the place of a folder, and a folder that of a file.
        deleted = [f"0 {'0' * id_length}\t{path}" for path, entry in edits.items() if not entry]
        written = [f"{entry.mode:o} {entry.id}\t{path}" for path, entry in edits.items() if entry]
        indexed("update-index", "-z", "--index-info", stdin=joined(deleted + written))

    def staged(self, indexed: Git) -> dict[str, Entry]:
        rows = (record.split("\t", 1) for record in split(indexed("ls-files", "--stage", "-z")))
        return {path: Entry(int(about[:6], 8), about.split()[1]) for about, path in rows}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        output = self._git("cat-file", "--batch-check=%(objectname) %(objectsize)", stdin=_lines(blobs))
        return {blob: int(size) for blob, size in map(str.split, output.decode().splitlines())}

    def store(self, files: Sequence[Path]) -> list[str]:
        """Make blobs of files that are the harness's own, and lie in its scratch folders."""
        names = _lines(str(file.relative_to(self._git.directory)) for file in files)
        git = self._git.configured({"pack.compression": "0"})  # only a file too large to publish is packed
        return git.line("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()

    def blob(self, content: bytes) -> str:
        return self._git.line("hash-object", "-w", "--stdin", stdin=content)

    def contents(self, blobs: Sequence[str]) -> Iterator[IO[bytes]]:
        if not blobs:
            return
        with self._git.output("cat-file", "--batch", stdin=_lines(blobs)) as output:
            for blob in blobs:
                size = output.readline().split()[-1]
                if not size.isdigit():
                    raise GitError(f"The file {blob} is missing.{self._git.advice}")
                yield io.BytesIO(output.read(int(size)))
                output.readline()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self._git.directory) as folder:
            yield Path(folder)


def _entry(mode: str, blob: str) -> Entry | None:
    return Entry(number, blob) if (number := int(mode, 8)) else None


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
