"""One result a task, kept in a file of its own so that shards merge by copying, and what they add up to."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bot.errors import InputError
from bot.run.evaluation.tasks import Task
from bot.run.record import write_whole


class Score(BaseModel):
    version: int = 1
    instance_id: str
    outcome: str
    message: str
    model_name_or_path: str = ""
    model_patch: str = ""
    verdict: str | None = None
    resolved: bool = False
    unmet: list[str] = []
    cost_usd: float = 0.0
    record: str = ""


class Scores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.predictions = folder / "predictions.jsonl"
        (folder / "results").mkdir(parents=True, exist_ok=True)

    def of(self, task: Task) -> Score | None:
        path = self._path(task.instance_id)
        try:
            return Score.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValueError as error:
            raise InputError(f"{path} is damaged. Delete it to run its task again.") from error

    def add(self, score: Score) -> None:
        write_whole(self._path(score.instance_id), score.model_dump_json(indent=1).encode())

    def report(self, tasks: Sequence[Task]) -> dict[str, float | None]:
        """Also writes the predictions. A task that ended in an error counts as not resolved."""
        scores = list(filter(None, map(self.of, tasks)))
        rows = (s.model_dump(include={"instance_id", "model_name_or_path", "model_patch"}) for s in scores)
        write_whole(self.predictions, "".join(f"{json.dumps(row)}\n" for row in rows).encode())
        resolved, cost = sum(score.resolved for score in scores), sum(score.cost_usd for score in scores)
        passed = [score for score in scores if score.verdict == "pass"]
        return {
            "tasks": len(tasks),
            "run": len(scores),
            "errors": sum(score.outcome == "error" for score in scores),
            "resolved": resolved,
            "resolve_rate": _ratio(resolved, len(scores)),
            "cost_usd": round(cost, 4),
            "cost_per_resolved_usd": _ratio(cost, resolved),
            "passed": len(passed),
            "pass_precision": _ratio(sum(score.resolved for score in passed), len(passed)),
        }

    def _path(self, instance_id: str) -> Path:
        return self._folder / "results" / f"{instance_id}.json"


def _ratio(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
