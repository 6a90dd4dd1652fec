"""Where a repository came from and where its commits go: a server, or the user's own checkout."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from bot.deadline import Deadline
from bot.errors import GitError
from bot.workspace import lfs
from bot.workspace.git import Git, Process

Token = Callable[[], str]
"""Asked before every request, since an App's token expires."""

_INHERITED = re.compile(r"(https?|all|no)_proxy|(GIT_)?SSL_(CA|CERT_)\w+", re.IGNORECASE)
_QUIET_PEER = "git -c safe.directory='*' -c core.hooksPath=/dev/null -c receive.autoGC=false"
"""The other end of a transfer with the user's checkout: it runs no hook and starts no upkeep."""
_FINAL = re.compile(r"returned error: [34]|rejected\]|find remote ref|not our ref|unadvertised|' not found")
_TRANSFER = '(read _ </dev/fd/{lifeline}; kill -9 -$$) >&- 2>&- & exec "$@" >/dev/fd/{stdout}'
"""Git's own process group ends when the lifeline closes, so a stalled transfer outlives no killed run."""
_STALL_S = 60
RETRY_PAUSES_S = (0.5, 2.0)


class _NetworkGit(Git):
    """Started by GitPython, whose import is too slow for the local work before the first model request."""

    @contextmanager
    def start(self, command: list[str], stdin: IO[bytes], stdout: IO[bytes]) -> Iterator[Process]:
        import git

        wanted = self.environment() | {k: v for k, v in os.environ.items() if _INHERITED.fullmatch(k)}
        # GitPython always passes on this process's variables, and always pipes the output.
        unset = [f"--unset={name}" for name in os.environ if name not in wanted]
        client: Any = git.Git(self.directory)
        lifeline, held = os.pipe()
        with os.fdopen(lifeline), os.fdopen(held, "w"):
            script = _TRANSFER.format(lifeline=lifeline, stdout=stdout.fileno())
            handle = client.execute(
                ["env", *unset, "sh", "-c", script, "sh", *command],
                istream=stdin,
                as_process=True,
                env=wanted,
                start_new_session=True,
                pass_fds=[stdout.fileno(), lifeline],
            )
            with handle.proc as process:
                yield process


@dataclass(frozen=True)
class Remote:
    directory: Path
    source: str | Path
    token: Token | None = None

    def fetch(self, *refspecs: str, deadline: Deadline) -> None:
        options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"]
        self._ask("fetch", *options, "--", "origin", *refspecs, deadline=deadline)

    def commit_at(self, ref: str, deadline: Deadline) -> str | None:
        return self.refs(ref, deadline).get(ref)

    def refs(self, pattern: str, deadline: Deadline) -> dict[str, str]:
        """Commits by the full name of their ref."""
        lines = self._ask("ls-remote", "--", "origin", pattern, deadline=deadline).decode(errors="replace")
        return {ref: commit for commit, _, ref in (line.partition("\t") for line in lines.split("\n")) if ref}

    def rehearse_push(self, commit: str, ref: str, deadline: Deadline) -> None:
        """Changes nothing. It tries the token's right to push, but no rule or hook."""
        self._ask("push", "--quiet", "--dry-run", "--", "origin", f"{commit}:{ref}", deadline=deadline)

    def push(self, commit: str, ref: str, deadline: Deadline) -> None:
        """The remote's own id decides, not git's exit status: a reply can be lost, and a hook can lie."""
        failure = GitError(f"The push to {ref} was accepted, but the remote does not have {commit} there.")
        try:
            self._ask("push", "--quiet", "--", "origin", f"{commit}:{ref}", deadline=deadline)
        except GitError as error:
            failure = error
        try:
            if self.commit_at(ref, deadline) == commit:
                return
        except GitError as error:
            raise GitError(f"The push to {ref} could not be confirmed. {error}") from failure
        raise failure

    def push_lfs(self, objects: Sequence[str], deadline: Deadline) -> None:
        if objects:
            self._ask("lfs", "push", "--object-id", "origin", *objects, deadline=deadline)

    def _ask(self, *arguments: str, deadline: Deadline) -> bytes:
        """Every request here can safely be made twice, so an unclear failure gets another try."""
        pauses = [] if isinstance(self.source, Path) else list(RETRY_PAUSES_S)
        while True:
            try:
                return self.git()(*arguments, deadline=deadline)
            except GitError as error:
                if "could not read Username" in str(error):
                    raise GitError(f"{self.source} refused the token, or needs one.") from error
                if not pauses or _FINAL.search(str(error)):
                    raise
            deadline.sleep(pauses.pop(0))

    def git(self) -> Git:
        config = {"remote.origin.url": str(self.source), "advice.pushUpdateRejected": "false"}
        config |= lfs.endpoint(self.source)
        if isinstance(self.source, Path):
            config["remote.origin.uploadPack"] = f"{_QUIET_PEER} upload-pack"
            config["remote.origin.receivePack"] = f"{_QUIET_PEER} receive-pack"
            return Git(self.directory, config=config)
        config |= {"http.lowSpeedLimit": "1", "http.lowSpeedTime": str(_STALL_S)}
        if self.token:
            login = base64.b64encode(f"x-access-token:{self.token()}".encode()).decode()
            config[f"http.{self.source}.extraHeader"] = f"Authorization: Basic {login}"
            config["http.followRedirects"] = "false"  # git would take the header along to another host
        return _NetworkGit(self.directory, config=config)
