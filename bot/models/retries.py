"""How often, and after how long, a failed call is tried again."""

from collections.abc import Callable

import tenacity

from bot.deadline import Deadline
from bot.models.model import ModelError, TransientError, Unreadable

MAX_ATTEMPTS = 8
MAX_UNREADABLE = 2
MAX_WAIT_S = 300
"""A provider that asks for more is out of service, as far as one run is concerned."""

_backoff = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.25)


def retrying(deadline: Deadline, on_wait: Callable[[str], None]) -> tenacity.Retrying:
    """Retries `TransientError`. Giving up raises `ModelError`: the provider is the cause, not the clock."""
    unreadable = 0

    def announce(state: tenacity.RetryCallState) -> None:
        nonlocal unreadable
        deadline.check()
        error, seconds = _error(state), state.upcoming_sleep
        unreadable += isinstance(error, Unreadable)
        if state.attempt_number >= MAX_ATTEMPTS or unreadable >= MAX_UNREADABLE:
            raise ModelError(f"{error} Gave up after {state.attempt_number} attempts.") from error
        if seconds >= min(MAX_WAIT_S, deadline.remaining):
            raise ModelError(f"{error} The run cannot wait {seconds:,.0f} s to try again.") from error
        on_wait(f"{error} Trying again in {seconds:.1f} s.")

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TransientError),
        wait=_pause,
        before_sleep=announce,
        sleep=deadline.sleep,
    )


def _pause(state: tenacity.RetryCallState) -> float:
    asked = _error(state).retry_after
    return _backoff(state) if asked is None else asked


def _error(state: tenacity.RetryCallState) -> TransientError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TransientError)
    return error
