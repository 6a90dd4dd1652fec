"""A run's events on stderr, as they happen: for a person, or as JSON lines."""

import contextlib
import json
import sys
from dataclasses import asdict

from bot.report.text import BREAK, line, money, printable
from bot.report.timeline import gist
from bot.trajectory.events import MAIN, Emit, Event, Judged, Noticed, Observed, Phase, Replied

PHASES = {"setup": "Setting up", "gate": "Running the gate", "second_look": "Taking a second look"}
MOST_REASONS = 5


def log_text(text: str) -> str:
    """Text that can neither steer a terminal nor issue a command to the Actions runner."""
    lines = printable(text).replace("##[", f"##{BREAK}[").split("\n")
    return "\n".join(
        each.replace("::", f":{BREAK}:", 1) if each.lstrip()[:2] == "::" else each for each in lines
    )


def json_text(value: object) -> str:
    """One line. The runner obeys `##[` anywhere in a log, so that is written with an escape."""
    return json.dumps(value).replace("##[", "##\\u005b")


def log(text: str) -> None:
    with contextlib.suppress(OSError):  # a closed pipe is no reason to lose the work
        print(log_text(text), file=sys.stderr, flush=True)


class Progress:
    def __init__(self) -> None:
        self._replies, self._cost_usd = 0, 0.0

    def __call__(self, event: Event) -> None:
        match event:
            case Phase(name) if name in PHASES:
                log(PHASES[name])
            case Replied():
                self._replies += 1
                self._cost_usd += event.cost_usd
                who = "" if event.context == MAIN else f"[{event.context}] "
                acts = [f"{line(call.name)} {gist(call, 80)}" for call in event.calls] or [
                    line(event.text, 80)
                ]
                log("\n".join(f"{self._replies:>4} {money(self._cost_usd):>8}  {who}{act}" for act in acts))
            case Observed(is_error=True):
                log(f"{'':15}! {line(event.text, 90)}")
            case Judged():
                reasons = (f"  {line(reason, 140)}" for reason in event.reasons[:MOST_REASONS])
                log("\n".join([f"Verdict: {event.verdict}", *reasons]))
            case Noticed():
                log(event.text)


def json_lines() -> Emit:
    import structlog
    from structlog.processors import JSONRenderer, TimeStamper

    processors: list[structlog.typing.Processor] = [
        TimeStamper(fmt="iso"),
        JSONRenderer(lambda entry, **_: json_text(entry)),
    ]
    logger = structlog.wrap_logger(structlog.WriteLogger(sys.stderr), processors=processors)

    def emit(event: Event) -> None:
        with contextlib.suppress(OSError):  # as in `log`
            logger.info(type(event).__name__.lower(), **asdict(event))

    return emit
