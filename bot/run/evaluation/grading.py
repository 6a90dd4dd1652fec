"""Judges a run's tree by a task's held-out tests."""

from collections.abc import Iterable, Sequence

from bot.deadline import Deadline
from bot.gate.commands import Command
from bot.gate.results import Case
from bot.gate.rules import Rules
from bot.run.evaluation.tasks import Task
from bot.run.session import Session
from bot.run.workshop import Workshop
from bot.workspace.repository import Repository


def unmet(
    session: Session, repository: Repository, task: Task, tree: str, commands: Sequence[Command]
) -> list[str]:
    """The task's tests that do not pass on `tree`. The held-out files replace the agent's own."""
    base = repository.resolve(task.base_commit)
    held_out = repository.apply(base, task.test_patch.encode())
    graded = repository.graft(tree, held_out, [file.path for file in repository.changes(base, held_out)])
    with Workshop(
        session, repository, graded, Rules(), Deadline(session.settings.max_minutes * 60)
    ) as workshop:
        workshop.prepare(base, [command for command in commands if command.kind != "lint"])
        cases = [case for result in workshop.gate.baseline().results.values() for case in result.cases]
    passed = _names(case for case in cases if case.status == "passed")
    failed = _names(case for case in cases if case.bad)
    return [name for name in (*task.fail_to_pass, *task.pass_to_pass) if name not in passed or name in failed]


def _names(cases: Iterable[Case]) -> set[str]:
    """SWE-bench names a test by its id, whole or up to a space, by its bare name, or as unittest does."""
    return {
        name
        for case in cases
        for name in (
            case.id,
            case.id.partition(" ")[0],
            case.name,
            f"{case.name} ({case.id.rpartition('.')[0]})",
        )
    }
