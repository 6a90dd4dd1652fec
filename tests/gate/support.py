"""A gate on a small real project, and plain data for the tests of pure judging."""

import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from bot.deadline import Deadline
from bot.gate.change import Edit
from bot.gate.commands import Command
from bot.gate.gate import Gate
from bot.gate.paths import role_of
from bot.gate.results import Case, Report, Result
from bot.gate.rules import Rules
from bot.redaction import Redactor
from bot.settings import Settings
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace
from tests.support.projects import make_project

PYTEST = "python -m pytest -q -p no:hypothesispytest -p no:xdist -p no:anyio"
"""Without the plugins of this environment, which take most of a small run's time."""
SECRET = "correct-horse-battery"


class Judge(ExitStack):
    """A failure is retried once, which is quick. The tests of flakiness ask for the real number."""

    def __init__(self, folder, files, test=PYTEST, lint=(), build=(), setup=(), **rules):
        super().__init__()
        folder, self.deadline = Path(tempfile.mkdtemp(dir=folder)), Deadline(900)
        self.repository = Repository.clone(
            make_project(folder / "project", files), folder / "git", self.deadline
        )
        self.base = self.repository.resolve("HEAD")
        self.workspace = self.enter_context(
            Workspace(self.repository, Settings(), folder / "scratch", self.deadline)
        )
        self.workspace.set_up(self.base, listed(setup), self.deadline)
        lines = {"build": build, "lint": lint, "test": test}
        commands = [Command(kind, line, "a test") for kind in lines for line in listed(lines[kind])]
        copy = self.workspace.copy("gate")
        self.runs = []
        self._tree, self._tosses = None, Counter()
        self._plain_run, self._plain_reset = copy.run, copy.reset
        copy.run, copy.reset = self._run, self._reset
        rules = Rules(**{"chances": 2} | rules)
        gate = Gate(self.repository, copy, self.base, commands, rules, Redactor([SECRET]), self.deadline)
        self.gate = self.enter_context(gate)

    def tree(self, files):
        return self.repository.write(
            self.base, {path: text and text.encode() for path, text in files.items()}
        )

    def __call__(self, files):
        """Judge the base with `files` written over it. `runs` then holds the output of each command."""
        self.gate.baseline()
        self.runs.clear()
        return self.gate.judge(
            self.tree({path: None if text is None else text or "\n" for path, text in files.items()})
        )

    def _reset(self, tree):
        self._tree = tree
        self._plain_reset(tree)

    def _run(self, line, *arguments, **options):
        """`$TOSS` counts the runs on a tree, so that a test can script chance and leave nothing behind."""
        ran = self._plain_run(f"export TOSS={self._tosses[self._tree]}; {line}", *arguments, **options)
        self._tosses[self._tree] += not line.startswith("find ")
        self.runs.append(ran.log.read_text(errors="replace"))
        return ran


def listed(lines):
    return [lines] if isinstance(lines, str) else list(lines)


def kinds(judgement):
    return {finding.kind for finding in judgement.findings}


def only(judgement, kind):
    (finding,) = (finding for finding in judgement.findings if finding.kind == kind)
    return finding


def case(identity, status="passed", failure=""):
    file, _, name = identity.partition("::")
    return Case(identity, status, identity.partition("[")[0], name.partition("[")[0], file, failure)


def result(*cases, kind="test", line="check", crashed=False, **fields):
    """Without cases, only the exit status is known."""
    fields.setdefault("status", int(any(case.bad for case in cases)))
    fields.setdefault("report", Report(cases, crashed) if cases or crashed else None)
    return Result(Command(kind, line, "a test"), **fields)


def edit(path, old=None, new="", **fields):
    return Edit(path, role_of(path), old, new, **fields)
