"""`greenpatch eval`. Runs a file of tasks through the pipeline, and judges them by held-out tests."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bot.cli.flags import add_settings, settings_from
from bot.cli.progress import json_text, log
from bot.cli.wiring import open_session
from bot.errors import InputError, Interrupted
from bot.models.connect import connect
from bot.run.evaluation.scores import Scores
from bot.run.evaluation.tasks import Task, read_tasks
from bot.run.evaluation.trial import try_task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tasks", type=Path, help="Tasks in SWE-bench's instance form: JSON lines, or a list.")
    parser.add_argument("--out", type=Path, default=Path("greenpatch-eval"), help="Where results are kept.")
    parser.add_argument("--shard", default="1/1", metavar="K/N", help="Take every Nth task, from the Kth.")
    parser.add_argument("--report", action="store_true", help="Run nothing: add up the results so far.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    tasks, scores = _shard(read_tasks(args.tasks), args.shard), Scores(args.out)
    if not args.report:
        connect(settings_from(args))  # a wrong model is one error, and not one for each task
        for task in tasks:
            _run(task, scores, args)
    report = scores.report(tasks)
    table = (f"{name:<22} {'-' if value is None else value}" for name, value in report.items())
    print(
        json_text(report) if args.json else "\n".join([*table, f"{'predictions':<22} {scores.predictions}"])
    )
    return 2 if report["errors"] else 0


def _run(task: Task, scores: Scores, args: Namespace) -> None:
    earlier = scores.of(task)
    if earlier and earlier.outcome != "error":
        return
    log(f"Task {task.instance_id}")
    with open_session(Namespace(**vars(args) | task.commands | {"runs_dir": args.out / "runs"})) as session:
        session.confirm = None
        score = try_task(session, task)
    score.cost_usd += earlier.cost_usd if earlier else 0
    scores.add(score)
    ending = score.message if score.outcome == "error" else score.outcome
    log(f"{task.instance_id} is {'' if score.resolved else 'not '}resolved: {ending}")
    if session.interruption:
        raise Interrupted(f"{session.interruption} Run the same command to go on.")


def _shard(tasks: list[Task], shard: str) -> list[Task]:
    found = re.fullmatch(r"(\d+)/(\d+)", shard.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard {shard} is not K/N with K from 1 to N, such as 2/8.")
    return tasks[int(found[1]) - 1 :: int(found[2])]
