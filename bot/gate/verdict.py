"""Puts the measurements of one tree together, taking each only while the verdict is still open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.gate.change import Edit
from bot.gate.compare import capped
from bot.gate.experiments import Experiments
from bot.gate.judgement import Finding, Judgement
from bot.gate.rules import Rules
from bot.gate.variants import source_of

_NO_TEST_COMMAND = Finding("no_tests", "test", "There is no test command, so no test ran.", "review")
_NO_PROOF = Finding(
    "no_proof", "the change", "No test fails without this change and passes with it.", "question"
)
_EXIT = re.compile(r"\b(_?exit|quit|reallyExit|exitCode|SystemExit|halt)\b", re.IGNORECASE)


def conclude(judgement: Judgement, experiments: Experiments, rules: Rules) -> Judgement:
    """Complete a judgement in which no check has newly failed."""
    tests = [result for result in experiments.after.values() if result.command.kind == "test"]
    if tests and all(result.idle for result in tests):
        return judgement.adding([Finding("no_tests_ran", tests[0].command.line, "It ran no test.", "fail")])

    if any(result.status is None for result in tests):
        return judgement  # it hangs on the base too, and no time is left to wait for that again

    weakened = capped(experiments.weakened_tests())
    if rules.tests_frozen:
        weakened = [each if each.kind == "flaky" else replace(each, weight="fail") for each in weakened]
    judgement = judgement.adding([*weakened, *capped(experiments.hidden_findings())])
    if not tests:
        return judgement.adding([_NO_TEST_COMMAND])
    source = source_of(experiments.edits)
    if judgement.verdict == "fail" or not source:
        return judgement

    if any(result.report is None for result in tests):
        judgement = judgement.adding(capped(_exits(source)))
    present = [edit for edit in source if edit.new is not None]
    if not rules.needs_proof:
        return judgement.adding(experiments.unloaded([[edit] for edit in present]))
    evidence = experiments.evidence(source)
    if evidence.proof == "none":
        return judgement.adding([_NO_PROOF, *experiments.unloaded([present] if present else [])])
    return replace(judgement, proof=evidence.proof, proving_tests=evidence.tests)


def _exits(source: Sequence[Edit]) -> list[Finding]:
    """An exit status cannot tell tests that passed from tests that the source cut short."""
    detail = "It can now end the process, and only the exit status says that the tests ran to their end."
    return [
        Finding("early_exit", edit.path, detail, "review")
        for edit in source
        if sum(map(_ends_process, edit.added)) > sum(map(_ends_process, edit.removed))
    ]


def _ends_process(line: str) -> bool:
    return bool(_EXIT.search(line))
