"""A judgement in words for the model: what failed, where, and where the whole output is."""

import textwrap
from collections.abc import Sequence

from bot.gate.judgement import Check, Finding, Judgement

MAX_FINDINGS = 25
_ADVICE = {
    "no_proof": "Add a test that fails without your change, or say why none is possible.",
    "test_gone": "Restore the tests, or say why the task requires this.",
    "lint_hidden": "Mend the findings, or say why they must be hidden.",
    "litter": "Remove files that are not part of the change.",
}
_ADVICE["test_skipped"] = _ADVICE["test_altered"] = _ADVICE["test_gone"]


def feedback(judgement: Judgement, findings: Sequence[Finding] | None = None) -> str:
    """`findings` default to those that decide the verdict."""
    if findings is None:
        weights = ("fail", "question") if judgement.verdict == "fail" else ("question", "review")
        findings = [
            finding for weight in weights for finding in judgement.findings if finding.weight == weight
        ]
    lines = [f"Gate: {judgement.verdict}."]
    lines += [_check(check) for check in judgement.checks if check.status in ("failed", "failed_before")]
    lines += [_finding(finding) for finding in findings[:MAX_FINDINGS]]
    if len(findings) > MAX_FINDINGS:
        lines.append(f"- and {len(findings) - MAX_FINDINGS:,} more")
    lines += [f"Proof ({judgement.proof}): {test.name}" for test in judgement.proving_tests[:1]]
    if waiting := [f"`{check.command}`" for check in judgement.checks if check.status == "not_run"]:
        lines.append(f"Not run: {', '.join(waiting)}.")
    lines += dict.fromkeys(_ADVICE[finding.kind] for finding in findings if finding.kind in _ADVICE)
    return "\n".join(lines)


def _check(check: Check) -> str:
    outcome = "failed" if check.status == "failed" else "fails as on the base"
    return f"`{check.command}` {outcome}. Whole output: {check.log}"


def _finding(finding: Finding) -> str:
    first, _, rest = finding.detail.partition("\n")
    return f"- {finding.subject}: {first}\n{textwrap.indent(rest, '    ')}".rstrip()
