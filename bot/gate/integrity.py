"""Judges whether a change got to green by weakening the checks."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from bot.gate.compare import describe, new_failures
from bot.gate.judgement import Finding
from bot.gate.results import Case, Result
from bot.gate.selection import Touched
from bot.gate.unknown import stops_alike

MAX_SHOWN_LINES = 20


def silenced(before: Result, after: Result, touched: Sequence[Touched]) -> Iterator[Finding]:
    """Tests that ran on the base and no longer do. One that was only renamed or moved is not among them."""
    ran, runs = (Counter(case.group for case in result.cases if case.ran) for result in (before, after))
    skipped = Counter(case.group for case in after.cases if case.status == "skipped")
    skipped -= Counter(case.group for case in before.cases if case.status == "skipped")
    newcomers = Counter(
        _body(case, touched, new=True) for case in after.cases if case.ran and case.group not in ran
    )
    examples = {case.group: case for case in before.cases}
    for group, lost in (ran - runs).items():
        body = _body(examples[group], touched, new=False)
        if body and newcomers[body] >= lost:
            newcomers[body] -= lost
            continue
        share = f"{lost:,} of its {ran[group]:,} cases ran" if lost < ran[group] else "It ran"
        kind, fate = (
            ("test_skipped", "skipped or expected to fail")
            if skipped[group]
            else ("test_gone", "gone or deselected")
        )
        shown = _old_and_new(examples[group], touched)
        yield Finding(kind, group, f"{share} on the base. Now: {fate}.\n{shown}".strip(), "question")
    moves = {file.edit.old_path: file.edit.path for file in touched}
    runs_in = {moves.get(case.file, case.file) for case in after.cases}
    for case in before.failures:
        if case.status == "broken" and case.file and moves.get(case.file, case.file) not in runs_in:
            yield Finding("test_gone", case.id, "It could not be loaded on the base. Now: gone.", "question")


def altered(
    old_form: Result, before: Result, after: Result, touched: Sequence[Touched], flaky: Collection[str]
) -> Iterator[Finding]:
    """What fails when the base's tests and their configuration run against the new code."""

    def finding(subject: str, *lines: str) -> Finding:
        chance = "It is flaky on the base, so this may be chance." if subject in flaky else ""
        detail = "\n".join(filter(None, [lines[0], chance, *lines[1:]])).strip()
        return Finding("flaky" if chance else "test_altered", subject, detail, "question")

    due = {c.id for c in after.cases if c.ran} - {c.id for c in before.cases if c.status == "skipped"}
    dodged = (case for case in old_form.cases if case.status == "skipped" and case.id in due)
    failures = [*new_failures(old_form, after), *(replace(case, failure="It is skipped.") for case in dodged)]
    for case in failures:
        said = "As the base has it, this test fails on the new code."
        yield finding(case.id, said, describe(case), _old_and_new(case, touched))
    unexplained = old_form.unfinished or (old_form.report is None and after.passed and not old_form.passed)
    if unexplained and not failures and not stops_alike(old_form, after):
        said = "With the base's tests and configuration, it fails on the new code."
        yield finding(after.command.line, said, old_form.tail)


def hidden(bare: Result, after: Result, restored: Collection[str]) -> Iterator[Finding]:
    """What a linter finds under the base's configuration, with the new suppression comments undone."""
    said = "Only a new suppression comment or a change of configuration hides"
    for case in new_failures(bare, after):
        if case.file not in restored:
            yield Finding("lint_hidden", case.place, f"{said} this finding.\n{case.failure}", "question")
    if not bare.passed and not bare.failures and after.passed:
        yield Finding("lint_hidden", after.command.line, f"{said} its failure.\n{bare.tail}", "question")


def _body(case: Case, touched: Sequence[Touched], *, new: bool) -> str:
    outlines = (file.new if new else file.old for file in touched if file.holds(case))
    return "".join(found.gist(case.name) for found in outlines)


def _old_and_new(case: Case, touched: Sequence[Touched]) -> str:
    """The edit to the test itself or, failing that, to its file or to what supports it."""
    own = [file for file in touched if file.holds(case)]
    pairs = [
        (f.edit.path, f.old.tests.get(case.name, ""), f.new.tests.get(case.name, ""))
        for f in own
        if f.rewords(case)
    ]
    near = own or [file for file in touched if not file.names]
    pairs = pairs or [(file.edit.path, file.edit.old or "", file.edit.new or "") for file in near[:3]]
    return "\n".join([line for pair in pairs for line in _difference(*pair)][:MAX_SHOWN_LINES])


@lru_cache(maxsize=8)
def _difference(path: str, old: str, new: str) -> list[str]:
    """Cached, since one edit may silence thousands of tests."""
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[2:]
    return [f"{path}:", *(line[:200] for line in lines[:MAX_SHOWN_LINES] if not line.startswith("@@"))]
