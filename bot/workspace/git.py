"""Runs git so that only its arguments decide the result, and so that it never prompts, hangs or lingers."""

import os
import signal
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

from bot.deadline import POLL_S, Deadline
from bot.errors import GitError

Process = subprocess.Popen[bytes]

_SEALED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_DEFAULT_REF_FORMAT": "files",  # the harness writes `HEAD` and `packed-refs` itself
    "LC_ALL": "C.UTF-8",
    "LANGUAGE": "C",
}
_CONFIG = {
    "core.quotePath": "false",
    "core.fsync": "none",
    "core.hooksPath": os.devnull,  # git-lfs would install some
    "core.bigFileThreshold": "20m",  # a larger file is streamed, and never compared line by line
    "gc.auto": "0",
    "maintenance.auto": "false",
}


@dataclass(frozen=True)
class Git:
    """Git in one git directory, which no command of the repository or the model can write."""

    directory: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Passed in the environment: unlike a file or an argument, that can hold a token."""
    work_tree: Path | None = None
    advice: str = ""
    """Follows every error."""

    def working_in(self, work_tree: Path, config: Mapping[str, str]) -> Self:
        """Only for a folder that no command has been able to write."""
        return replace(self.using(GIT_WORK_TREE=work_tree), work_tree=work_tree).configured(config)

    def configured(self, config: Mapping[str, str]) -> Self:
        return replace(self, config={**self.config, **config})

    def using(self, **variables: str | Path) -> Self:
        return replace(self, variables={**self.variables, **{k: str(v) for k, v in variables.items()}})

    def __call__(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        deadline: Deadline | None = None,
        accept: Collection[int] = (0,),
    ) -> bytes:
        """Without a deadline it also works after the run's, as saving the work requires."""
        with self.output(*arguments, stdin=stdin, deadline=deadline, accept=accept) as output:
            return output.read()

    def line(self, *arguments: str | Path, stdin: bytes = b"", accept: Collection[int] = (0,)) -> str:
        return self(*arguments, stdin=stdin, accept=accept).decode(errors="replace").strip()

    @contextmanager
    def output(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        deadline: Deadline | None = None,
        accept: Collection[int] = (0,),
    ) -> Iterator[IO[bytes]]:
        """What git printed, as a file: it may be larger than memory should be."""
        with TemporaryFile() as source, TemporaryFile() as output:
            source.write(stdin)
            source.seek(0)
            with self.start(["git", *map(str, arguments)], source, output) as process:
                complaint = finish(process, deadline or Deadline())
            if process.returncode not in accept:
                raise GitError(f"git {arguments[0]} failed: {complaint}{self.advice}")
            output.seek(0)
            yield output

    def start(
        self, command: list[str], stdin: IO[bytes], stdout: IO[bytes]
    ) -> AbstractContextManager[Process]:
        return spawn(
            command, self.environment(), stdin=stdin, stdout=stdout, cwd=self.work_tree or self.directory
        )

    def environment(self) -> dict[str, str]:
        config = {**_CONFIG, **self.config}
        variables = {"PATH": os.environ.get("PATH", os.defpath), "GIT_DIR": str(self.directory), **_SEALED}
        for number, (key, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return {**variables, "GIT_CONFIG_COUNT": str(len(config)), **self.variables}


def spawn(
    command: list[str],
    environment: Mapping[str, str],
    *,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
    cwd: Path | None = None,
) -> Process:
    """In a session of its own, which has no terminal to prompt on and can be ended as a whole."""
    try:
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise GitError(f"Greenpatch needs `{error.filename}`, which was not found.") from None


def finish(process: Process, deadline: Deadline) -> str:
    """Wait for a process and return its stderr. At the deadline or a signal, end it and its children."""
    try:
        while True:
            deadline.check()
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=POLL_S)[1].decode(errors="replace").strip()
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def joined(records: Iterable[str]) -> bytes:
    """Input for git's `-z` options."""
    return b"".join(os.fsencode(record) + b"\0" for record in records)


def split(output: bytes) -> list[str]:
    """The records of output made with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]
