"""The one way from a request to an outcome. However the work ends, it is saved and then delivered."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Protocol

from bot.agent.budget import Budget
from bot.agent.context import Crew
from bot.agent.prompts import sections
from bot.deadline import Deadline
from bot.errors import GreenpatchError, Interrupted, LimitReached, explain
from bot.models.model import Model
from bot.run import record
from bot.run.casting import cast
from bot.run.draft import Draft
from bot.run.jobs import JOBS
from bot.run.outcome import Outcome
from bot.run.request import Request
from bot.run.session import Session
from bot.run.work import Work
from bot.run.workshop import Workshop
from bot.trajectory.codec import map_text
from bot.trajectory.events import MAIN, Phase, Started
from bot.workspace.repository import Repository

SHARE_KEPT_BACK = 0.15
"""Of the time: once for judging what the agent left at the limit, and once for saving and delivering it."""
SHORTEST_DELIVERY_S, LONGEST_DELIVERY_S = 5, 45
UNDELIVERED = "The result could not be delivered, and is kept in the record."


class Delivery(Protocol):
    def deliver(self, outcome: Outcome) -> Outcome:
        """Called once for every ending, with the record on disk. Adds branch, commit and pull request."""


def run(
    session: Session,
    repository: Repository,
    request: Request,
    delivery: Delivery,
    model_for: Callable[[str], Model] | None = None,
) -> Outcome:
    with ExitStack() as resources:
        outcome = map_text(_outcome(session, repository, request, model_for, resources), session.redactor)
        session.events(Phase("delivery"))
        if session.deadline.remaining < SHORTEST_DELIVERY_S:
            session.deadline = Deadline(SHORTEST_DELIVERY_S)
        with suppress(OSError):  # a full disk must not keep the work from its branch
            record.save(session, outcome)
        try:
            return delivery.deliver(outcome)
        except Exception as error:
            message = sections(f"{UNDELIVERED} {explain(error)}", outcome.message)
            return replace(outcome, ending="error", limit=None, message=session.redactor(message))


def failure(error: BaseException) -> Outcome:
    if isinstance(error, LimitReached):
        return Outcome("limit_reached", str(error), limit=error.limit)
    return Outcome("error", explain(error))


def _outcome(
    session: Session,
    repository: Repository,
    request: Request,
    model_for: Callable[[str], Model] | None,
    resources: ExitStack,
) -> Outcome:
    settings, seconds = session.settings, session.deadline.remaining
    kept_back = seconds * SHARE_KEPT_BACK
    judging = session.deadline.within(seconds - min(kept_back, LONGEST_DELIVERY_S))
    budget = Budget(
        settings.max_iterations, settings.max_cost_usd, judging.within(judging.remaining - kept_back)
    )
    draft, work, model = None, None, ""
    try:
        try:
            draft = Draft(session, repository, request)
            model_for = model_for or cast(settings, session.events)
            model = model_for(MAIN).name
            session.events(Started(request.job, request.task, model, request.head))
            rules = JOBS[request.job].rules(settings, request.off_limits)
            workshop = resources.enter_context(
                Workshop(session, repository, request.judged_against, rules, judging)
            )
            work = resources.enter_context(
                Work(workshop, Crew(model_for, budget, session.events), request, draft)
            )
            outcome = work.do()
        finally:
            session.saving = True
    except (Exception, Interrupted) as error:
        outcome = failure(error)
    judging.cancel()

    if draft:
        if outcome.ending not in ("done", "no_change"):
            with suppress(GreenpatchError, OSError):  # the last save stands
                draft.save()
        judged = draft.judgement and draft.judgement.tree == draft.tree
        outcome = replace(outcome, change=draft.change(), judgement=draft.judgement if judged else None)
    outcome = replace(
        outcome,
        job=request.job,
        model=model,
        iterations=budget.iterations,
        cost_usd=abs(round(budget.cost_usd, 6)),
        seconds=round(session.seconds, 2),
    )
    return work.complete(outcome) if work else outcome
