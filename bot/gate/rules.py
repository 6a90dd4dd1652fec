"""What a job demands of a change."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Rules:
    needs_proof: bool = True
    """Whether a change to source needs a test that fails without it. If not, the tests must load it."""
    tests_frozen: bool = False
    """Whether existing tests must pass unchanged, as in a refactoring. Tests may still be added."""
    old_failures: Literal["review", "fail"] = "review"
    protected: tuple[str, ...] = ()
    """`.gitignore` patterns, beside the workflows and the bot's configuration."""
    off_limits: tuple[str, ...] = ()
    """Exact paths that this job must leave alone, such as those in open pull requests."""
    max_changed_lines: int = 3000
    chances: int = 8
    """The runs that a failing test gets on each tree, before the change is blamed for it."""
    from_sandbox: bool = False
    """Whether an agent made the change. A person's own git has run the repository's filters on theirs."""
    inherited: str | None = None
    """The commit that a revision starts from. The rules on size and paths cover only what follows it."""
