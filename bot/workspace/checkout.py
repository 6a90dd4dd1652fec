"""The user's own repository, which is only ever read. Their git settings apply here, and nowhere else."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from bot.errors import GitError, InputError
from bot.workspace.git import Git, split


@dataclass(frozen=True)
class Identity:
    name: str
    email: str


class _UsersGit(Git):
    def environment(self) -> dict[str, str]:
        # A hook or an alias that calls us sets these, and they would point at another repository.
        elsewhere = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
        kept = {name: value for name, value in os.environ.items() if name not in elsewhere}
        return kept | {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "C"}


@dataclass(frozen=True)
class Storage:
    """What another repository needs in order to borrow this one's history."""

    directory: Path
    object_format: str
    refs: bytes
    """Branches and tags, in the form of a `packed-refs` file."""


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def find(cls, folder: Path) -> Checkout:
        try:
            output = _UsersGit(folder)("rev-parse", "--show-toplevel")
        except GitError as error:
            raise InputError(f"{folder} is not in a git checkout that can be read. {error}") from None
        return cls(Path(os.fsdecode(output).removesuffix("\n")))

    @property
    def head(self) -> str:
        try:
            return self.resolve("HEAD")
        except InputError:
            raise InputError(f"{self.root} has no commit yet. Commit your files first.") from None

    @property
    def head_is_pushed(self) -> bool:
        return bool(self._git("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes/origin"))

    @property
    def dirty(self) -> bool:
        """Whether there are uncommitted changes, new files included."""
        return bool(self._git("status", "--porcelain", "--untracked-files=normal", "--no-renames"))

    @property
    def branch(self) -> str | None:
        return self._git.line("branch", "--show-current") or None

    @property
    def branches(self) -> list[str]:
        names = self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        return split(names.replace(b"\n", b"\0"))

    @property
    def origin_url(self) -> str | None:
        return without_login(self._git.line("config", "remote.origin.url", accept=(0, 1))) or None

    @property
    def identity(self) -> Identity | None:
        name, email = (self._git.line("config", key, accept=(0, 1)) for key in ("user.name", "user.email"))
        return Identity(name, email) if name and email else None

    @property
    def takes_branches(self) -> bool:
        query = ["--path-format=absolute", "--git-path", "objects", "--git-path", "refs"]
        return all(os.access(folder, os.W_OK) for folder in self._git("rev-parse", *query).splitlines())

    def resolve(self, revision: str) -> str:
        query = ["rev-parse", "--verify", "--quiet", "--end-of-options"]
        # In two steps, since a suffix would become part of a revision such as `:/text`.
        found = self._git.line(*query, revision, accept=(0, 1, 128))
        if commit := found.isalnum() and self._git.line(*query, f"{found}^{{commit}}", accept=(0, 1, 128)):
            return commit
        raise InputError(f"`{revision}` is not a commit in {self.root}. If it is a remote's, fetch it first.")

    def storage(self) -> Storage:
        query = ["--show-object-format", "--path-format=absolute", "--git-common-dir"]
        object_format, _, directory = os.fsdecode(self._git("rev-parse", *query)).partition("\n")
        refs = self._git(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"
        )
        return Storage(Path(directory.removesuffix("\n")), object_format, refs)

    @property
    def _git(self) -> Git:
        return _UsersGit(self.root)


def without_login(url: str) -> str:
    """Some people keep a token in a remote's address."""
    return re.sub(r"(?i)^(https?://)[^/]*@", r"\1", url)
