"""What the gate measured on one tree, and the verdict that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from bot.gate.commands import Kind

Verdict = Literal["pass", "review", "fail"]
Proof = Literal["proven", "weak", "none", "not_needed"]
Weight = Literal["fail", "question", "review", "note"]
"""A `question` goes back to the agent once and then weighs as `review`. A `note` is only disclosed."""


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    detail: str
    weight: Weight


@dataclass(frozen=True)
class Counts:
    """Of tests; for a linter, `failed` counts its findings."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class Check:
    kind: Kind
    command: str
    source: str
    status: Literal["passed", "failed", "failed_before", "flaky", "not_run"]
    before: Counts | None = None
    after: Counts | None = None
    """None where only the exit status could be used."""
    seconds: float = 0.0
    log: str = ""
    """Where the agent can read the whole output."""


@dataclass(frozen=True)
class ProvingTest:
    name: str
    failure: str
    """Its real failure line without the change."""


@dataclass(frozen=True)
class Judgement:
    tree: str
    proof: Proof
    checks: tuple[Check, ...] = ()
    findings: tuple[Finding, ...] = ()
    proving_tests: tuple[ProvingTest, ...] = ()
    source_changed: bool = True

    @property
    def verdict(self) -> Verdict:
        weights = {finding.weight for finding in self.findings}
        if "fail" in weights:
            return "fail"
        return "review" if weights - {"note"} else "pass"

    def adding(self, findings: Iterable[Finding]) -> Self:
        return replace(self, findings=(*self.findings, *findings))
