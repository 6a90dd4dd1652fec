"""What a command leaves on stdout, and its exit status."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bot.cli.progress import json_text, log
from bot.errors import explain
from bot.gate.judgement import Judgement
from bot.run.outcome import Outcome

EXIT_STATUS = {"gate_failed": 1, "limit_reached": 1, "error": 2}


def print_outcome(outcome: Outcome, trajectory: Path | None = None) -> None:
    result = {
        "outcome": outcome.ending,
        "verdict": outcome.judgement and outcome.judgement.verdict,
        "limit": outcome.limit,
        "message": outcome.message,
        "branch": outcome.branch,
        "commit": outcome.commit,
        "pull_request": outcome.pull_request,
        "iterations": outcome.iterations,
        "cost_usd": outcome.cost_usd,
        "trajectory": trajectory and str(trajectory),
        "gate": outcome.judgement and gate_json(outcome.judgement),
    }
    print(json_text(result))


def gate_json(judgement: Judgement) -> dict[str, Any]:
    return {"verdict": judgement.verdict, **asdict(judgement)}


def print_failure(error: BaseException, *, as_json: bool) -> int:
    """For what ends a command outside a run."""
    outcome = Outcome("error", explain(error))
    log(f"Error: {outcome.message}")
    if as_json:
        with suppress(OSError):  # a closed stdout may be the very error
            print_outcome(outcome)
    return EXIT_STATUS["error"]
