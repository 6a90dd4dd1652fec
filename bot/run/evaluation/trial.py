"""Takes one task through the real pipeline."""

from bot.errors import GreenpatchError
from bot.run.evaluation.grading import unmet
from bot.run.evaluation.scores import Score
from bot.run.evaluation.tasks import Task
from bot.run.outcome import Outcome
from bot.run.pipeline import run
from bot.run.record import patch_in
from bot.run.request import Request
from bot.run.session import Session
from bot.workspace.repository import Repository


class _Nowhere:
    def deliver(self, outcome: Outcome) -> Outcome:
        return outcome


def try_task(session: Session, task: Task) -> Score:
    """The agent's copy has only the history up to the task's commit, so the real fix is out of its sight."""
    score = Score(instance_id=task.instance_id, outcome="error", message="", record=str(session.record))
    try:
        repository = Repository.clone(task.source, session.scratch / "repository", session.deadline)
        base = repository.resolve(task.base_commit)
        repository.apply(base, task.test_patch.encode())  # a task that cannot be graded gets no spend
        session.configure(repository, base)
        outcome = run(
            session, repository, Request("fix", task.problem_statement, base, base, base), _Nowhere()
        )
        score.message, score.cost_usd = outcome.message, outcome.cost_usd
        score.model_name_or_path = f"greenpatch/{outcome.model}"
        score.model_patch = patch_in(session.record).decode(errors="replace")
        if outcome.change and outcome.ending != "error":
            session.saving = False
            score.unmet = unmet(session, repository, task, outcome.change.tree, outcome.commands)
            score.resolved = not score.unmet
        score.outcome, score.verdict = (
            outcome.ending,
            outcome.judgement.verdict if outcome.judgement else None,
        )
    except GreenpatchError as error:
        score.message = session.redactor(str(error))
    return score
