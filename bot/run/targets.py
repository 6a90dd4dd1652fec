"""Picks what to refactor from measurements, and measures what a refactoring did."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.gate.paths import role_of
from bot.run.outcome import Change
from bot.workspace.repository import Repository

COMMITS_READ = 500
SMALLEST_BYTES, LARGEST_BYTES = 4_000, 300_000
"""A smaller file is worth a review only if a linter objects to it. A larger one is likely generated."""
LINT_FINDING_WEIGHT = 1_000
CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|c|cc|cpp|cs|swift)$")
NOT_OURS = frozenset({"vendor", "third_party", "node_modules", "dist", "generated", "migrations"})
MOST_FILES_MEASURED = 5


@dataclass(frozen=True)
class Target:
    path: str
    size: int
    commits: int
    findings: int

    @property
    def score(self) -> int:
        """Code that is large or untidy costs most where it changes often."""
        return (self.size + self.findings * LINT_FINDING_WEIGHT) * max(1, self.commits)


def pick_target(
    sizes: Mapping[str, int], churn: Mapping[str, int], lint: Mapping[str, int], taken: Collection[str]
) -> Target | None:
    candidates = (
        Target(path, size, churn.get(path, 0), lint.get(path, 0))
        for path, size in sizes.items()
        if (size >= SMALLEST_BYTES or path in lint) and size <= LARGEST_BYTES and path not in taken
    )
    ranked = sorted(candidates, key=lambda target: (-target.score, target.path))
    return next((target for target in ranked if _is_own_code(target.path)), None)


def sizes_before_and_after(repository: Repository, change: Change) -> str:
    def lines(tree: str, path: str) -> int:
        return len((repository.read(tree, path) or b"").splitlines())

    paths = change.files[:MOST_FILES_MEASURED]
    sizes = (f"{path} {lines(change.base, path)} → {lines(change.tree, path)}" for path in paths)
    return f"Lines before and after: {', '.join(sizes)}."


def _is_own_code(path: str) -> bool:
    return bool(CODE.search(path)) and NOT_OURS.isdisjoint(path.split("/")) and role_of(path) == "source"
