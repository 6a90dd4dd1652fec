"""The signals that ask the process to stop."""

import signal
from collections.abc import Callable
from typing import NoReturn

from bot.errors import Interrupted

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

received: list[Interrupted] = []
"""Kept because an exception from a handler can get lost: Python drops one that is raised in a finaliser."""


def on_signal(react: Callable[[Interrupted], None]) -> None:
    """`react` also hears of a signal that came before."""

    def handle(number: int, _: object) -> None:
        received.append(Interrupted(f"The run was stopped by {signal.Signals(number).name}."))
        react(received[0])

    for number in SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handle)
    if received:
        react(received[0])


def stop(interruption: Interrupted) -> NoReturn:
    raise interruption


def ignore_signals() -> None:
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
