"""The four tools that the model works with, all within the boundary of its copy."""

import io
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from bot.agent.shown import Shown
from bot.agent.steering import SKILL_PREFIX, Steering
from bot.agent.tools import shell
from bot.agent.tools.editing import EditError, replace, rewrite
from bot.agent.tools.encoding import git_encoding, require_same_encoding, require_text
from bot.agent.tools.syntax import syntax_error
from bot.agent.tools.tool import Output, Tool, tool
from bot.agent.view import WHOLE_BYTES, Viewer
from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.workspace.workspace import Copy

DEFAULT_TIMEOUT_S = 300
MAX_EDIT_BYTES = 10_000_000
NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}
"""Python trusts bytecode by its source's size and second of change, and a quick `sed` keeps both."""


def core_tools(
    copy: Copy, shown: Shown, steering: Steering, deadline: Deadline, *, read_only: bool = False
) -> list[Tool]:
    tools = _Tools(copy, shown, steering, deadline, read_only)
    changing = [] if read_only else [tool(tools.write), tool(tools.edit)]
    return [tool(tools.read), *changing, tool(tools.bash)]


class _Tools:
    def __init__(
        self, copy: Copy, shown: Shown, steering: Steering, deadline: Deadline, read_only: bool
    ) -> None:
        self._copy = copy
        self._shown = shown
        self._steering = steering
        self._deadline = deadline
        self._read_only = read_only
        self._viewer = Viewer(shown, deadline)

    def read(
        self,
        path: str,
        offset: Annotated[int, Field(ge=0)] | None = None,
        limit: Annotated[int, Field(ge=1)] | None = None,
    ) -> Output:
        """Read a file, or `limit` lines from line `offset` (from 1). A large file without a range gives an
        outline."""
        if path.startswith(SKILL_PREFIX):
            return Output(
                self._viewer.file(io.BytesIO(self._steering.skill_file(path)), path, offset or 1, limit)
            )
        with self._copy.open(path) as stream:
            return self._result([path], self._viewer.file(stream, self._name(path), offset, limit))

    def write(self, path: str, content: str) -> Output:
        """Create or overwrite a file, with its folders."""
        before = b""
        try:
            with suppress(FileNotFoundError):
                before = self._editable(path)
            warning = self._change(path, before, rewrite(before, content))
        except EditError as error:
            return self._result([path], str(error), is_error=True)
        return self._result([path], f"Wrote {self._name(path)}.{warning}")

    def edit(self, path: str, old_text: str, new_text: str) -> Output:
        """Replace old_text, which must match exactly one place in the file."""
        try:
            before = self._editable(path)
            after, line = replace(before, old_text, new_text)
            warning = self._change(path, before, after)
        except EditError as error:
            return self._result([path], str(error), is_error=True)
        return self._result([path], f"Edited {self._name(path)} at line {line}.{warning}")

    def bash(self, command: str, timeout: Annotated[float, Field(gt=0)] = DEFAULT_TIMEOUT_S) -> Output:
        """Run a command in a fresh shell at the repository's root. Long output is cut to its failures and
        ends, and saved. `timeout` is in seconds (default 300). Background processes end with the command."""
        if "\0" in command:
            return Output("A command cannot hold a NUL character.", is_error=True)
        limit = self._deadline.within(timeout)
        ran = self._copy.run(command, limit, env=NO_BYTECODE, read_only=self._read_only)
        self._deadline.check()
        view = shell.file_view(command) if ran.status == 0 else None
        # `read` gives no line numbers, so it stands in for `cat -n` only with an outline.
        if view and (not view.numbered or ran.log.stat().st_size > WHOLE_BYTES):
            with suppress(SandboxError, OSError):  # commands see more than files, such as /proc
                return self.read(view.path, view.offset, view.limit)
        with ran.log.open("rb") as log:
            text = self._viewer.output(log, ran.log_name, command, is_range=shell.asks_for_range(command))
        if ran.status is None:
            text += f"\n[Stopped after {timeout:g} s.]"
        elif ran.status:
            text += f"\n[Exit status {ran.status}.]"
        return self._result(shell.possible_paths(command), text.lstrip("\n") or "[No output.]")

    def _editable(self, path: str) -> bytes:
        with self._copy.open(path) as stream:
            data = stream.read(MAX_EDIT_BYTES + 1)
        require_text(data)
        if len(data) > MAX_EDIT_BYTES:
            raise EditError(f"Only text files of up to {MAX_EDIT_BYTES:,} bytes can be edited. Use `bash`.")
        return data

    def _change(self, path: str, before: bytes, after: bytes) -> str:
        """Write the file, and return a warning if that is what broke its syntax."""
        require_same_encoding(before, after, lambda: git_encoding(self._copy, path, self._deadline))
        was_broken = before and syntax_error(self._copy, path, before, self._deadline)
        self._copy.write(path, after)
        self._shown.drop(self._name(path))
        error = None if was_broken else syntax_error(self._copy, path, after, self._deadline)
        return f"\nBut now it has a syntax error:\n{error}" if error else ""

    def _name(self, path: str) -> str:
        """One name for a file, however the model spells it."""
        return posixpath.normpath(self._copy.path / path).removeprefix(f"{self._copy.path}/")

    def _result(self, paths: Iterable[str], text: str, *, is_error: bool = False) -> Output:
        instructions = self._steering.entering(map(self._name, paths), self._shown)
        return Output(f"{text}\n\n{instructions}" if instructions else text, is_error)
