"""Judges trees against one base, by running the repository's own checks on them."""

import threading
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from bot.deadline import POLL_S, Deadline
from bot.errors import LimitReached
from bot.gate import hygiene
from bot.gate.baseline import Baseline, measure_baseline
from bot.gate.bench import Bench
from bot.gate.change import Edit, read_change
from bot.gate.checks import ORDER, Checks
from bot.gate.commands import Command
from bot.gate.compare import capped
from bot.gate.dependencies import dependency_findings
from bot.gate.experiments import Experiments
from bot.gate.filters import unfiltered, with_lfs_content
from bot.gate.judgement import Check, Finding, Judgement, Proof
from bot.gate.modes import stray_links
from bot.gate.results import tests_in
from bot.gate.rules import Rules
from bot.gate.selection import recast
from bot.gate.tree_text import TreeText
from bot.gate.variants import source_of
from bot.gate.verdict import conclude
from bot.redaction import Redactor
from bot.trajectory.codec import map_text
from bot.workspace.renames import find_renames
from bot.workspace.repository import FileChange, Repository
from bot.workspace.trees import LINK
from bot.workspace.workspace import Copy


class Gate:
    def __init__(
        self,
        repository: Repository,
        copy: Copy,
        base: str,
        commands: Sequence[Command],
        rules: Rules,
        redactor: Redactor,
        deadline: Deadline,
        installed: str | None = None,
    ) -> None:
        """`installed` is the tree that set-up ran on, if that is not the base."""
        self._repository = repository
        self._bench = Bench(repository, copy)
        self._base = repository.tree_of(base)
        self._installed = repository.tree_of(installed or base)
        self._base_text = TreeText(repository, self._base)
        self._commands = [c for kind in ORDER for c in dict.fromkeys(commands) if c.kind == kind]
        self._rules = rules
        self._redactor = redactor
        self._deadline = deadline.within()
        self._background = ThreadPoolExecutor(1, "baseline")
        self._judging = threading.Lock()
        self._judged: dict[str, Judgement] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline.cancel()
        self._background.shutdown()

    def start(self) -> None:
        """Begin the baseline in the background."""
        _ = self._baseline

    def broken(self, wait_seconds: float = 0) -> str | None:
        """Why no test can run on the base. None if tests run, or if that is not yet known."""
        return self._baseline.result().broken if self._wait(self._deadline.within(wait_seconds)) else None

    def baseline(self, deadline: Deadline | None = None) -> Baseline:
        if not self._wait(deadline or self._deadline):
            raise LimitReached("time")
        return self._baseline.result()

    def judge(self, tree: str, deadline: Deadline | None = None) -> Judgement:
        tree = self._repository.tree_of(tree)
        with self._judging:
            if tree not in self._judged:
                self._judged[tree] = map_text(self._judge(tree, deadline or self._deadline), self._shown)
            return self._judged[tree]

    def _judge(self, tree: str, deadline: Deadline) -> Judgement:
        checks = {c: Check(c.kind, c.line, c.source, "not_run") for c in self._commands}
        proof: Proof = "none" if self._rules.needs_proof else "not_needed"
        judgement = Judgement(tree, proof, tuple(checks.values()))
        start = self._rules.inherited or self._base
        own = self._own_changes(start, tree)
        renames = find_renames(self._repository.git, start, tree)
        if excess := capped(hygiene.oversized(list(own.values()), self._rules, renames)):
            return judgement.adding(excess)

        edits = read_change(self._repository, self._base, tree, self._commands)
        if not source_of(edits):
            judgement = replace(judgement, proof="not_needed", source_changed=False)
        judgement = judgement.adding(self._inspect(tree, edits, own))
        if judgement.verdict == "fail":
            return judgement

        baseline = self.baseline(deadline)
        after = {}
        for command, checked in self._checks.run(tree, edits, deadline).items():
            after[command], checks[command] = checked.result, checked.check
            judgement = judgement.adding(checked.findings)
        judgement = replace(judgement, checks=tuple(checks.values()))
        if judgement.verdict == "fail":
            return judgement

        edits = recast(edits, tests_in(baseline.results, after))
        experiments = Experiments(
            self._repository, self._bench, baseline, tree, edits, after, self._rules.chances, deadline
        )
        return conclude(judgement, experiments, self._rules)

    def _inspect(self, tree: str, edits: Sequence[Edit], own: Container[str]) -> Iterator[Finding]:
        """The rules that need no command."""
        repository, base_files = self._repository, self._repository.files(self._base)
        own_edits = [edit for edit in edits if any(path in own for path in edit.paths)]
        yield from hygiene.forbidden(own_edits, self._rules)
        if self._rules.from_sandbox:
            yield from capped(unfiltered(repository, tree, own_edits))
        readable = with_lfs_content(repository, self._base, tree, edits)
        yield from hygiene.secrets(readable, base_files, self._base_text, self._redactor)
        yield from hygiene.inspect(edits, base_files)
        if links := [edit for edit in edits if edit.new_mode == LINK]:
            yield from capped(stray_links(links, repository.trees.entries(tree)))
        for edit in edits:
            yield from dependency_findings(edit, partial(self._as_installed, edit))

    def _as_installed(self, edit: Edit) -> str | None:
        content = self._repository.read(self._installed, edit.path)
        return None if content is None else content.decode(errors="surrogateescape")

    def _own_changes(self, start: str, tree: str) -> dict[str, FileChange]:
        """By path. What a person wrote before, or a merge brought in, is not the run's to undo."""
        changed = self._repository.trees.difference(self._base, tree)
        return {file.path: file for file in self._repository.changes(start, tree) if file.path in changed}

    def _wait(self, deadline: Deadline) -> bool:
        while not self._baseline.done() and not deadline.expired:
            wait([self._baseline], min(POLL_S, deadline.remaining))
        return self._baseline.done()

    def _shown(self, text: str) -> str:
        """Findings quote files, which need not be UTF-8."""
        return self._redactor.for_model(text).encode(errors="replace").decode()

    @cached_property
    def _baseline(self) -> Future[Baseline]:
        return self._background.submit(
            measure_baseline, self._bench, self._base, self._commands, self._rules.chances, self._deadline
        )

    @cached_property
    def _checks(self) -> Checks:
        return Checks(self._bench, self.baseline(), self._rules)
