"""Runs commands in the gate's copy and reads what they leave. It measures, and judges nothing."""

import math
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from bot.deadline import Deadline
from bot.errors import SandboxError
from bot.gate import lint, runners
from bot.gate.commands import Command
from bot.gate.results import Case, Report, Result, Results
from bot.gate.runners.runner import Output
from bot.text import without_escapes
from bot.workspace.repository import Repository
from bot.workspace.workspace import Copy, Ran

GRACE_S = 60
BUILD_CHANCES = 8
MAX_READ_BYTES = 64_000_000
MAX_KEPT_CHARACTERS = 1_000_000
TAIL_LINES = 15
TAIL_CHARACTERS = 1200
_ERROR = re.compile(r"(?m)^ ?(\w{0,40}Error|Exception|error)\b.{0,300}")


def patience(earlier: Result) -> float:
    """The seconds after which another run of the same command is taken to hang."""
    return GRACE_S + 5 * earlier.seconds


class Bench:
    def __init__(self, repository: Repository, copy: Copy) -> None:
        self.plain: set[Command] = set()
        """The test commands to run without probes."""
        self._repository = repository
        self._copy = copy
        self._tree = ""
        self._ran: set[Command] = set()
        self._edited = False
        """Whether a run may have left edits to tracked files."""

    def show(self, tree: str) -> None:
        """Whatever earlier runs left is dropped, so that no tree's code sways another's result."""
        self._copy.reset(tree)
        self._tree, self._ran, self._edited = tree, set(), False

    def prepare(
        self, tree: str, command: Command, known: Results, deadline: Deadline, *, in_full: bool = False
    ) -> Result | None:
        """Show `tree` if need be, and run the steps that `command` may need. Return a build that breaks.

        `known` holds an earlier result of `command`, and of those before it.
        `in_full` runs the earlier suites too, needed or not.
        """
        if tree != self._tree:
            self.show(tree)
        for step in takewhile(lambda other: other != command, known):
            # Tests may need a step such as `sh generate.sh`, and a step such as `coverage report` needs them.
            independent = not in_full and known[step].report and known[command].report
            needed = step.kind == "build" or (step.kind == "test" and not independent)
            if needed and step not in self._ran:
                result = self._step(known[step], deadline)
                if step.kind == "build" and known[step].passed and not result.passed:
                    self._ran.remove(step)
                    return result
        return None

    def _step(self, earlier: Result, deadline: Deadline) -> Result:
        """A build that is known to fail by chance runs until it passes."""
        for _ in range(BUILD_CHANCES if earlier.command.kind == "build" and earlier.flaky else 1):
            if (result := self.run(earlier.command, deadline, patience(earlier))).passed:
                break
        return result

    def rerun(
        self,
        tree: str,
        command: Command,
        known: Results,
        deadline: Deadline,
        selection: Sequence[Case] = (),
        clean: bool = False,
        limit: float = 0,
    ) -> Result:
        """Run a command on any tree, after the steps that it may need."""
        if clean:
            self.show(tree)
        # What an earlier suite leaves may be the cause of a failure, and that is no chance.
        if built := self.prepare(tree, command, known, deadline, in_full=clean and not selection):
            return replace(built, command=command, status=built.status or 1)
        return self.run(command, deadline, limit or patience(known[command]), selection)

    def run(
        self, command: Command, deadline: Deadline, limit: float = math.inf, selection: Sequence[Case] = ()
    ) -> Result:
        """Passing `limit` is a result, and passing `deadline` is an error."""
        probed = command.kind == "test" and command not in self.plain
        line = self._with_probes(command.line, selection) if probed else command.line
        ran = self._copy.run(line, deadline.within(limit))
        self._ran.add(command)
        self._edited = True
        if ran.status is None:
            deadline.check()
        text = _text(ran)
        report = None
        if probed:
            report = self._tests(text, deadline)
        elif command.kind == "lint":
            report = self._findings(command, ran, text)
        result = Result(command, ran.status, report, ran.seconds, ran.log_name, _tail(text))
        return replace(result, output=text[-MAX_KEPT_CHARACTERS:]) if result.unexplained else result

    def check(self, command: Command, deadline: Deadline, limit: float = math.inf) -> Result:
        """Run a whole command, and undo what it does to tracked files so that the next sees the real tree."""
        if self._edited:
            self._undo_edits()
        result = self.run(command, deadline, limit)
        return replace(result, rewrote=self._undo_edits())

    def _undo_edits(self) -> dict[str, str]:
        self._edited = False
        left = self._copy.snapshot().tree
        changes = self._repository.changes(self._tree, left) if left != self._tree else []
        paths = [change.path for change in changes if change.status != "added"]
        if paths:
            self._copy.switch(self._repository.graft(left, self._tree, paths))
        return {path: self._repository.diff(self._tree, left, [path], 0) for path in paths}

    def _with_probes(self, line: str, selection: Sequence[Case]) -> str:
        for name, content in runners.probes(str(self._copy.path), selection).items():
            self._copy.write(f"{self._probes}/{name}", content)
        return runners.instrumented(line, self._probes, selection)

    @property
    def _probes(self) -> str:
        return f"{self._copy.home}/.greenpatch"

    def _tests(self, text: str, deadline: Deadline) -> Report | None:
        def written(pattern: str) -> list[bytes]:
            start, listing = (shlex.quote(f"{self._probes}/{name}") for name in ("request.json", "written"))
            skip = r"\( -name .git -o -name node_modules \) -prune"
            search = f"find . {skip} -o -type f -name {shlex.quote(pattern)} -newer {start} -print0"
            self._copy.run(f"{search} > {listing}", deadline)
            deadline.check()
            paths = self._read(f"{self._probes}/written").split(b"\0")
            return [self._read(os.fsdecode(path)) for path in sorted(paths) if path]

        output = Output(
            text, str(self._copy.path), lambda name: self._read(f"{self._probes}/{name}"), written
        )
        return runners.read_report(output)

    def _findings(self, command: Command, ran: Ran, text: str) -> Report | None:
        if ran.status == 0 and not lint.only_lists_files(command.line):
            return Report(())
        cases = lint.read_findings(text, str(self._copy.path), self._repository.files(self._tree))
        return Report(tuple(cases)) if cases or ran.status == 0 else None

    def _read(self, path: str) -> bytes:
        """The code under test may have removed a report, or put something else in its place."""
        try:
            with self._copy.open(path) as file:
                return file.read(MAX_READ_BYTES)
        except (OSError, SandboxError):
            return b""


def _text(ran: Ran) -> str:
    with ran.log.open("rb") as log:
        log.seek(max(0, ran.log.stat().st_size - MAX_READ_BYTES))
        return without_escapes(log.read().decode(errors="replace")).replace("\r", "")


def _tail(text: str) -> str:
    """The end of an output, after its first error if a long stack has pushed that out."""
    end = "\n".join(text[-TAIL_CHARACTERS:].strip().splitlines()[-TAIL_LINES:])
    error = _ERROR.search(text)
    return f"{error[0]}\n...\n{end}" if error and error[0] not in end else end
