"""The shell commands that prepare and check a repository."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["setup", "build", "test", "lint"]


@dataclass(frozen=True)
class Command:
    kind: Kind
    line: str
    source: str
    """The file or setting that it came from."""
    committed: bool = True
    """Whether the repository's own files lead to it, so that anyone's `greenpatch gate` finds it too."""
