"""The harness's own git directory. It has no work tree, and lies outside every sandbox."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal

from bot.deadline import Deadline
from bot.errors import GitError
from bot.workspace import lfs
from bot.workspace.checkout import Checkout, Identity, without_login
from bot.workspace.git import Git, split
from bot.workspace.remote import Remote, Token
from bot.workspace.trees import FILE, LINK, SUBMODULE, Edits, Entry, Trees, initialise

BOT = Identity("Greenpatch", "41898282+github-actions[bot]@users.noreply.github.com")
"""GitHub credits a commit to whichever account its address names. This one is GitHub's own."""
MAX_GREP_LINE = 500
_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_PARTIAL = "\nThe checkout is a partial clone. `git fetch --refetch --no-filter` brings what it lacks."


@dataclass(frozen=True)
class FileChange:
    path: str
    status: Literal["added", "modified", "deleted"]
    added: int
    removed: int
    size: int
    """In bytes, after the change."""
    binary: bool


class Repository:
    """Safe to share between threads. Wherever a tree is asked for, a commit will do."""

    def __init__(self, remote: Remote) -> None:
        self.remote = remote
        self.checkout = remote.source if isinstance(remote.source, Path) else None
        """The user's own folder, if that is the remote."""
        self.git = Git(remote.directory, advice=_PARTIAL if (remote.directory / "partial").exists() else "")
        self.trees = Trees(self.git)
        self._files = lru_cache(maxsize=4)(self._list)
        self._peeled: dict[tuple[str, str], str] = {}

    @classmethod
    def clone(
        cls, source: str | Path, into: Path, deadline: Deadline, token: Token | None = None
    ) -> Repository:
        """From a URL, all branches and tags. From a folder, its objects are borrowed, at no cost."""
        remote = Remote(into.absolute(), _located(source), token)
        if isinstance(remote.source, Path):
            _borrow(Checkout(remote.source), remote.directory)
        else:
            initialise(remote.directory)
            refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            remote.fetch(*refspecs, "+HEAD:refs/default", deadline=deadline)
            (remote.directory / "HEAD").write_text("ref: refs/default\n")
        return cls(remote)

    @property
    def origin_url(self) -> str | None:
        """Where the repository is published."""
        if self.checkout:
            return Checkout(self.checkout).origin_url
        return without_login(str(self.remote.source))

    def with_remote(self, source: str | Path, token: Token | None = None) -> Repository:
        """The same objects, but fetching from and pushing to another place."""
        return Repository(Remote(self.git.directory, _located(source), token))

    def fetch(self, ref_or_commit: str, deadline: Deadline) -> str:
        """Return the commit that it names on the remote. A short name is a branch's."""
        is_id = _ID.fullmatch(ref_or_commit)
        wanted = ref_or_commit if is_id or ref_or_commit == "HEAD" else self._full_name(ref_or_commit)
        kept = f"refs/fetched/{uuid.uuid4().hex}"
        self.remote.fetch(f"{wanted}:{kept}", deadline=deadline)
        return self.resolve(kept)

    def remote_commit(self, ref: str, deadline: Deadline) -> str | None:
        return self.remote.commit_at(self._full_name(ref), deadline)

    def push(self, commit: str, ref: str, deadline: Deadline) -> None:
        """Never forces, and returns only once the remote is seen to have the commit."""
        commit, ref = self.resolve(commit), self._full_name(ref)
        if self._holds_lfs_files:
            own = self.changed_lfs_files(self._before(commit), commit)
            self.remote.push_lfs([file.name for file in own.values()], deadline)
        self.remote.push(commit, ref, deadline)

    def changed_lfs_files(self, old: str, new: str) -> dict[str, Path]:
        pairs = self.trees.difference(old, new) if self._holds_lfs_files else {}
        return self.lfs_files({path: entry for path, (_, entry) in pairs.items()})

    def lfs_files(self, entries: Edits) -> dict[str, Path]:
        """For those entries that are LFS pointers, the content, if it is at hand."""
        files = {path: entry.id for path, entry in entries.items() if entry and entry.is_file}
        if not (files and self._holds_lfs_files):
            return {}
        sizes = self.trees.sizes(files.values())
        small = {path: blob for path, blob in files.items() if sizes[blob] <= lfs.MAX_POINTER_BYTES}
        pointers = zip(small, self.trees.contents([*small.values()]), strict=True)
        return {
            path: file
            for path, text in pointers
            if (file := lfs.stored_file(self.git.directory, text.read()))
        }

    @property
    def _holds_lfs_files(self) -> bool:
        return lfs.store(self.git.directory).exists()

    def _before(self, commit: str) -> str:
        return self.git.line("rev-parse", "--verify", "--quiet", f"{commit}^", accept=(0, 1)) or commit

    def resolve(self, revision: str) -> str:
        return self._peel(revision, "commit")

    def tree_of(self, commit: str) -> str:
        return self._peel(commit, "tree")

    def merge_base(self, one: str, other: str) -> str:
        if base := self.git.line("merge-base", "--end-of-options", one, other, accept=(0, 1)):
            return base
        shallow = (self.git.directory / "shallow").exists()
        advice = " The clone is shallow: run `git fetch --unshallow`." if shallow else ""
        raise GitError(f"{one} and {other} have no history in common.{advice}")

    def subjects(self, commit: str, count: int) -> list[str]:
        output = self.git("log", "-z", "--no-merges", f"-{count}", "--format=%s", commit, "--")
        return output.decode(errors="replace").split("\0")[:-1]

    def churn(self, commit: str, count: int) -> Counter[str]:
        """How many of the last `count` commits changed each file."""
        options = ["-z", "--no-merges", "--no-renames", "--name-only", "--format="]
        return Counter(split(self.git("log", *options, f"-{count}", commit, "--")))

    def files(self, tree: str) -> Mapping[str, int]:
        """Each file's size, by path. Links count as files, and submodules do not."""
        return self._files(self.tree_of(tree))

    def _list(self, tree: str) -> Mapping[str, int]:
        rows = (record.split("\t", 1) for record in split(self.git("ls-tree", "-rlz", tree)))
        return {path: int(size) for about, path in rows if (size := about.rpartition(" ")[2]).isdigit()}

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's content or a link's target. None if the tree has neither there."""
        if "\0" in path:
            return None
        with suppress(GitError):
            return self.git("cat-file", "blob", f"{tree}:{path}")
        return None

    def grep(
        self, tree: str, words: Sequence[str], limit: int, deadline: Deadline | None = None
    ) -> list[tuple[str, int, str]]:
        """Path, number and text of the first lines that hold one of the words, as a whole word."""
        patterns = "".join(f"{word}\n" for word in words if word.strip()).encode(errors="replace")
        if not patterns:
            return []
        command = ["grep", "-IFwnz", "-f", "-", tree, "--"]
        with self.git.output(*command, stdin=patterns, deadline=deadline, accept=(0, 1)) as output:
            # A line break in a file's name tears its record.
            rows = (row for line in output if len(row := line.split(b"\0", 2)) == 3)
            return [
                (
                    os.fsdecode(name).removeprefix(f"{tree}:"),
                    int(number),
                    _text(text[:MAX_GREP_LINE]).rstrip(),
                )
                for name, number, text in islice(rows, limit)
            ]

    def changes(self, old: str, new: str) -> list[FileChange]:
        """A rename is a deletion and an addition."""
        pairs = self.trees.difference(old, new)
        sizes = self.trees.sizes(e.id for _, e in pairs.values() if e and e.mode != SUBMODULE)
        changes = []
        for record in split(self.git("diff-tree", "-r", "-z", "--numstat", old, new, "--")):
            added, removed, path = record.split("\t", 2)
            before, after = pairs[path]
            binary = added == "-"
            changes.append(
                FileChange(
                    path=path,
                    status="modified" if before and after else "added" if after else "deleted",
                    added=0 if binary else int(added),
                    removed=0 if binary else int(removed),
                    size=sizes.get(after.id, 0) if after else 0,
                    binary=binary,
                )
            )
        return changes

    def patch(self, old: str, new: str) -> bytes:
        """The change in a form that `git apply` restores exactly."""
        # `git apply` would take a link that was moved to be still in the way of a folder.
        had_link = any(was and was.mode == LINK for was, _ in self.trees.difference(old, new).values())
        renames = "--no-renames" if had_link else "--find-renames=100%"
        return self.git("diff-tree", "-p", "--binary", "--full-index", renames, old, new, "--")

    def diff(self, old: str, new: str, paths: Iterable[str] = (), context: int = 3) -> str:
        """The change for reading."""
        literal = self.git.using(GIT_LITERAL_PATHSPECS="1")
        return _text(literal("diff-tree", "-p", f"--unified={context}", old, new, "--", *paths))

    def apply(self, tree: str, patch: bytes) -> str:
        """Also where the tree has moved on since the patch was made, unless the two conflict."""
        with self.trees.index(tree) as git:
            if patch.strip():
                git("apply", "--cached", "--3way", "--whitespace=nowarn", stdin=patch)
            return git.line("write-tree")

    def is_applied(self, tree: str, patch: bytes) -> bool:
        with suppress(GitError), self.trees.index(tree) as git:
            git("apply", "--cached", "--reverse", "--check", stdin=patch)
            return True
        return False

    def paths_in(self, patch: bytes) -> list[str]:
        """Nothing if it is too damaged to tell."""
        rows = split(self.git("apply", "--numstat", "-z", stdin=patch, accept=(0, 1, 128)))
        return [row.split("\t", 2)[-1] for row in rows]

    def write(self, tree: str | None, files: Mapping[str, bytes | None]) -> str:
        """The tree with these files, or without them for None. An executable stays one."""
        existing = self.trees.entries(tree) if tree else {}
        edits: dict[str, Entry | None] = dict.fromkeys(files)
        for path, content in files.items():
            if content is not None:
                old = existing.get(path)
                edits[path] = Entry(old.mode if old and old.is_file else FILE, self.trees.blob(content))
        return self.trees.edit(tree, edits)

    def graft(self, tree: str, source_tree: str, paths: Iterable[str]) -> str:
        """The tree with these files as `source_tree` has them, or without them where it has none."""
        pairs = self.trees.difference(tree, source_tree)
        return self.trees.edit(tree, {path: pairs[path][1] for path in paths if path in pairs})

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Merge two commits. Return the tree, conflict markers included, and the paths that conflict."""
        options = ["--write-tree", "-z", "--name-only", "--no-messages"]
        self.merge_base(ours, theirs)  # says why, where they cannot be merged at all
        tree, *conflicts = split(self.git("merge-tree", *options, ours, theirs, accept=(0, 1)))
        return tree, conflicts

    def commit(self, tree: str, parents: Sequence[str], message: str, author: Identity | None = None) -> str:
        who = author or BOT
        git = self.git.using(
            GIT_AUTHOR_NAME=who.name,
            GIT_AUTHOR_EMAIL=who.email,
            GIT_COMMITTER_NAME=who.name,
            GIT_COMMITTER_EMAIL=who.email,
        )
        text = message.replace("\0", "").strip() + "\n"
        links = [part for parent in parents for part in ("-p", parent)]
        return git.line("commit-tree", *links, f"{tree}^{{tree}}", stdin=text.encode(errors="replace"))

    def _peel(self, revision: str, kind: str) -> str:
        """A name can move, but what an id leads to never changes."""
        query = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{{kind}}}"]
        found = self._peeled.get((revision, kind)) or self.git.line(*query, accept=(0, 1, 128))
        if not found:
            raise GitError(f"`{revision}` is not a {kind} in this repository.")
        self._peeled[found, kind] = found
        if _ID.fullmatch(revision):
            self._peeled[revision, kind] = found
        return found

    def _full_name(self, ref: str) -> str:
        full = ref if ref.startswith("refs/") else f"refs/heads/{ref}"
        if "\0" in full or self.git.line("check-ref-format", "--normalize", full, accept=(0, 1)) != full:
            raise GitError(f"`{ref}` is not a name that git allows for a branch.")
        return full


def _located(source: str | Path) -> str | Path:
    return source if isinstance(source, str) and "://" in source else Path(source).absolute()


def _borrow(checkout: Checkout, directory: Path) -> None:
    storage = checkout.storage()
    initialise(directory, storage.object_format)
    (directory / "objects/info/alternates").write_bytes(bytes(storage.directory / "objects") + b"\n")
    (directory / "packed-refs").write_bytes(storage.refs)
    (directory / "HEAD").write_text(f"{checkout.head}\n")
    if (storage.directory / "shallow").exists():
        shutil.copy(storage.directory / "shallow", directory)
    if any(storage.directory.glob("objects/pack/*.promisor")):
        (directory / "partial").touch()


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
