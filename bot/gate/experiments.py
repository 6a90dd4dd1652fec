"""The extra runs on a tree whose checks pass: is it proof, and is it honest?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, takewhile

from bot.deadline import Deadline
from bot.gate import integrity, variants
from bot.gate.bench import Bench
from bot.gate.change import Edit, encoded
from bot.gate.checks import patience
from bot.gate.commands import Command, Kind
from bot.gate.compare import new_failures, recovered
from bot.gate.judgement import Finding
from bot.gate.proof import Evidence, contrast, ill_typed, noticed
from bot.gate.results import Case, Report, Result, Results, tests_in
from bot.gate.selection import Touched, at_risk, likely_proof, touched_files
from bot.gate.variants import Variant
from bot.workspace.repository import Repository

HANG_GRACE_S = 10
HANG_SLOWDOWN = 3
"""Without the fix a test may never end, so that run gets less time than others."""
MAX_SABOTAGED = 20
DECLARATIONS = (".pyi", ".d.ts", ".d.mts", ".d.cts")
"""No code in these runs, so a type checker is their test runner."""
_NOT_LOADED = "No test notices when this is broken on purpose: it is untested, or an old copy is run."


@dataclass(frozen=True)
class Experiments:
    repository: Repository
    bench: Bench
    base: str
    tree: str
    edits: Sequence[Edit]
    before: Results
    after: Results
    deadline: Deadline

    def weakened_tests(self) -> Iterator[Finding]:
        old_tests = self._tree_of(variants.with_old_tests(self.edits))
        for command in self._commands("test"):
            before, after = self.before[command], self.after[command]
            yield from integrity.silenced(before, after, self._touched)
            selection = at_risk(self._touched, before, after)
            if old_tests == self.tree or selection == []:
                continue
            old_form = self._run(old_tests, command, selection or ())
            if failures := new_failures(old_form, after):
                old_form = self._confirmed(old_form, failures, narrowed=selection is not None)
            yield from integrity.altered(old_form, before, after, self._touched)

    def hidden_findings(self) -> Iterator[Finding]:
        variant = variants.with_nothing_hidden(self.edits)
        bare = self._tree_of(variant)
        for command in self._commands("lint") if bare != self.tree else []:
            yield from integrity.hidden(self._run(bare, command), self.after[command], variant.restored)

    def evidence(self, source: Sequence[Edit]) -> Evidence:
        unfixed = self._tree_of(variants.without_fix(source))
        best = Evidence()
        attempts = (self._attempts(unfixed, command) for command in self._commands("test"))
        declared = all(edit.path.endswith(DECLARATIONS) for edit in source)
        for found in chain(chain.from_iterable(attempts), self._type_checks(unfixed) if declared else ()):
            best = max(best, found, key=lambda evidence: evidence.strength)
            if best.proof == "proven":
                break
        return best

    def unloaded(self, parts: Sequence[Sequence[Edit]]) -> Iterator[Finding]:
        """Break each part of the source on purpose, and see whether any test notices."""
        for part in parts[:MAX_SABOTAGED]:
            broken = self._tree_of(variants.sabotaged(part))
            script = all(map(variants.is_script, part))
            runs = ((self._run(broken, command), self.after[command]) for command in self._commands("test"))
            if not any(noticed(result, after, script=script) for result, after in runs):
                yield Finding("not_loaded", ", ".join(edit.path for edit in part[:5]), _NOT_LOADED, "review")
        if rest := parts[MAX_SABOTAGED:]:
            yield Finding("not_loaded", f"{len(rest):,} more files", "Too many to try one by one.", "review")

    def _attempts(self, unfixed: str, command: Command) -> Iterator[Evidence]:
        before, after = self.before[command], self.after[command]
        if unfixed == self.base or not self._touched:
            yield contrast(before, after, [case for case in after.cases if case.status == "passed"])
            return
        limit = HANG_GRACE_S + HANG_SLOWDOWN * after.seconds
        for candidates in likely_proof(self._touched, before, after) if after.report else [[]]:
            without = self._run(unfixed, command, candidates, limit)
            found = contrast(replace(without, flaky=before.flaky), after, candidates)
            narrowed = len(without.cases) < len(after.cases)
            if found.tests and narrowed and not self._pass_alone(command, candidates):
                without = self._run(unfixed, command, limit=limit)
                found = contrast(replace(without, flaky=before.flaky), after, candidates)
            yield found
            if found.proof == "weak":
                return

    def _type_checks(self, unfixed: str) -> Iterator[Evidence]:
        tests = {edit.path for edit in self.edits if edit.role == "test"}
        for command in self._commands("lint") if tests else []:
            yield ill_typed(self._run(unfixed, command), self.after[command], tests)

    def _pass_alone(self, command: Command, cases: Sequence[Case]) -> bool:
        """A test that needs the others fails alone, with the fix or without."""
        control = self._run(self.tree, command, cases)
        return {case.id for case in cases} <= {case.id for case in control.cases if case.status == "passed"}

    def _confirmed(self, first: Result, failures: Sequence[Case], *, narrowed: bool) -> Result:
        """Without the tests that fail by chance, or only for running alone."""
        command, selection = first.command, () if narrowed else failures
        flaky = recovered(first, self.bench.run(command, self.deadline, self._limit(command), selection))
        cases = tuple(case for case in first.cases if case.id not in flaky)
        return replace(first, report=Report(cases, first.unfinished))

    def _run(self, tree: str, command: Command, selection: Sequence[Case] = (), limit: float = 0) -> Result:
        self.bench.show(tree)
        for build in self._commands("build"):
            built = self.bench.run(build, self.deadline, self._limit(build))
            if not built.passed:
                return replace(built, command=command, status=built.status or 1)
        if command.kind == "test" and self.after[command].report is None:
            # It may be a step such as `coverage report`, which needs those before it.
            for earlier in takewhile(lambda other: other != command, self._commands("test")):
                self.bench.run(earlier, self.deadline, limit or self._limit(earlier))
        return self.bench.run(command, self.deadline, limit or self._limit(command), selection)

    def _limit(self, command: Command) -> float:
        return patience(self.after[command])

    def _commands(self, kind: Kind) -> list[Command]:
        return [command for command in self.before if command.kind == kind]

    def _tree_of(self, variant: Variant) -> str:
        tree = self.repository.graft(self.tree, self.base, variant.restored)
        files = {path: encoded(text) for path, text in variant.written.items()}
        return self.repository.write(tree, files)

    @cached_property
    def _touched(self) -> list[Touched]:
        return touched_files(self.edits, tests_in(self.before, self.after))
