"""The extra runs on a tree whose checks pass: is it proof, and is it honest?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain

from bot.deadline import Deadline
from bot.gate import integrity, variants
from bot.gate.baseline import Baseline
from bot.gate.bench import Bench
from bot.gate.blame import Inquiry
from bot.gate.change import Edit, encoded
from bot.gate.commands import Command, Kind
from bot.gate.compare import new_failures
from bot.gate.judgement import Finding
from bot.gate.pairing import aligned, carried_over, case_keys, repeated, same_tests
from bot.gate.proof import Evidence, contrast, ill_typed, noticed
from bot.gate.repeats import Repeats, as_a_whole
from bot.gate.results import Case, Result, Results, tests_in
from bot.gate.selection import Touched, at_risk, likely_proof, touched_files
from bot.gate.unknown import stops_alike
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
    baseline: Baseline
    tree: str
    edits: Sequence[Edit]
    after: Results
    chances: int
    deadline: Deadline

    def weakened_tests(self) -> Iterator[Finding]:
        """This compares with the base's tests, so it goes by the base's names for them."""
        old_tests = self._tree_of(variants.with_old_tests(self.edits))
        for command in self._commands("test"):
            before = self.baseline.results[command]
            after = aligned(self.after[command], before, case_keys(self.edits))
            yield from integrity.silenced(before, after, self._touched)
            if before.report is None:
                yield from self._out_of_reach(command)
            selection = None if variants.moved_along(self.edits) else at_risk(self._touched, before, after)
            if old_tests != self.tree and selection != []:
                yield from self._altered(old_tests, selection or (), before, after)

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

    def _altered(
        self, tree: str, selection: Sequence[Case], before: Result, after: Result
    ) -> Iterator[Finding]:
        command = before.command
        keys = case_keys(self.edits, unstable={case.group for case in before.cases})
        first = aligned(self._run(tree, command, selection), before, keys)
        kept = {file.new.gist(name) for file in self._touched for name in file.new.tests}

        def suspects(result: Result) -> list[Case]:
            unexplained = result.unfinished or (result.unexplained and after.passed)
            is_new = unexplained and not stops_alike(result, after)
            return [*new_failures(result, after), *([as_a_whole(result)] if is_new else [])]

        def reworded(case: Case) -> bool:
            """Not a test that only moved or was renamed."""
            return any(
                file.holds(case) and file.rewords(case) and file.old.gist(case.name) not in kept
                for file in self._touched
            )

        again = partial(self.bench.rerun, tree, command, self.after)
        base = self.baseline.repeats[command]
        old_form = Repeats(first, again, narrowed=bool(selection))
        # The change may have loosened a test to hide that it fails at times, so no failure is an accident.
        inquiry = Inquiry(old_form, base, self.edits, self.chances, self.deadline, accidents=0)
        blame = inquiry.blame(suspects, own=reworded, decisive=lambda _: False)
        yield from integrity.altered(blame.result, before, after, self._touched, blame.shared)
        yield from blame.doubts

    def _out_of_reach(self, command: Command) -> Iterator[Finding]:
        """An exit status names no tests, so each that moved with its source is broken on purpose."""

        def notices(tree: str, edit: Edit) -> bool:
            return not self._run(self._written(tree, variants.sabotaged([edit])), command).passed

        moved = [edit for edit in variants.moved_along(self.edits).values() if edit.role != "docs"]
        for edit in moved[:MAX_SABOTAGED]:
            former = replace(edit, path=edit.old_path, new=edit.old)
            if not notices(self.tree, edit) and notices(self.baseline.tree, former):
                detail = f"It moved to {edit.path}, where `{command.line}` does not run it."
                yield Finding("test_gone", edit.old_path, detail, "question")
        if rest := moved[MAX_SABOTAGED:]:
            detail = "They moved, and are too many to try one by one. See that they still run."
            yield Finding("test_gone", f"{len(rest):,} more files", detail, "question")

    def _attempts(self, unfixed: str, command: Command) -> Iterator[Evidence]:
        after = self.after[command]
        before = carried_over(self.baseline.results[command], after, self.edits)
        if unfixed == self.baseline.tree or not self._touched:
            passing = [case for case in after.cases if case.status == "passed"]
            mended = {case.group for case in new_failures(before, after)}
            control = cache(partial(self._run, self.tree, command, [c for c in passing if c.group in mended]))
            yield contrast(_recognised(before, after, passing, control), after, passing)
            return
        limit = HANG_GRACE_S + HANG_SLOWDOWN * after.seconds
        for candidates in likely_proof(self._touched, before, after) if after.report else [[]]:
            control = cache(partial(self._run, self.tree, command, candidates))
            for selection in (candidates, ()):
                without = _recognised(
                    self._run(unfixed, command, selection, limit), after, candidates, control
                )
                found = contrast(replace(without, flaky=before.flaky), after, candidates)
                narrowed = len(without.cases) < len(after.cases)
                if not (found.tests and narrowed) or _all_pass(candidates, repeated(control(), after)):
                    break
            yield found
            if found.proof == "weak":
                return

    def _type_checks(self, unfixed: str) -> Iterator[Evidence]:
        tests = {edit.path for edit in self.edits if edit.role == "test"}
        for command in self._commands("lint") if tests else []:
            yield ill_typed(self._run(unfixed, command), self.after[command], tests)

    def _run(self, tree: str, command: Command, selection: Sequence[Case] = (), limit: float = 0) -> Result:
        self.bench.show(tree)
        return self.bench.rerun(tree, command, self.after, self.deadline, selection, limit=limit)

    def _commands(self, kind: Kind) -> list[Command]:
        return [command for command in self.after if command.kind == kind]

    def _tree_of(self, variant: Variant) -> str:
        return self._written(self.repository.graft(self.tree, self.baseline.tree, variant.restored), variant)

    def _written(self, tree: str, variant: Variant) -> str:
        files = {path: encoded(text) for path, text in variant.written.items()}
        return self.repository.write(tree, files)

    @cached_property
    def _touched(self) -> list[Touched]:
        return touched_files(self.edits, tests_in(self.baseline.results, self.after))


def _recognised(
    without: Result, after: Result, candidates: Sequence[Case], control: Callable[[], Result]
) -> Result:
    """`without` under the ids of `after`, for the candidates whose ids differ even in a `control` run."""
    ids = {case.id for case in after.cases}
    strange = {case.group for case in without.failures if case.id not in ids}
    if not (unknown := [case for case in candidates if case.group in strange]):
        return without
    recurring = {case.id for case in control().cases}
    unstable = {case.group for case in unknown if case.id not in recurring}
    return aligned(without, after, same_tests(unstable))


def _all_pass(cases: Sequence[Case], result: Result) -> bool:
    """A test that needs the others fails alone, with the fix or without."""
    return {case.id for case in cases} <= {case.id for case in result.cases if case.status == "passed"}
