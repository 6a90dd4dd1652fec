"""The one exception tree. A message names the cause and, where there is one, the remedy."""

import traceback
from typing import Literal

Limit = Literal["iterations", "time", "cost"]


class GreenpatchError(Exception):
    """A failure that a person can understand without a traceback."""


class InputError(GreenpatchError):
    """A setting, an argument or a file that cannot be used."""


class ServiceError(GreenpatchError):
    """GitHub, a model provider or another remote service failed or refused."""


class GitError(GreenpatchError):
    """A git operation failed."""


class SandboxError(GreenpatchError):
    """The sandbox cannot start, or a file operation would cross its boundary."""


class SetupError(GreenpatchError):
    """The repository's set-up or checks do not run."""


class LimitReached(GreenpatchError):
    """The next step would pass a hard limit."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(f"The {limit} limit was reached.")
        self.limit = limit


class Interrupted(KeyboardInterrupt):
    """A signal arrived. It stands outside the tree so that no library's `except Exception` swallows it."""


def explain(error: BaseException) -> str:
    """What to tell a person about anything that ended a run."""
    if isinstance(error, GreenpatchError | Interrupted):
        return str(error)
    if isinstance(error, OSError):
        return f"The system refused an operation: {error}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"Greenpatch hit a fault of its own: {error!r} in {frame.name}, line {frame.lineno}."
