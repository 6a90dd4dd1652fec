"""The one way from a request to an outcome. However the work ends, it is saved and then delivered."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Protocol

from bot.agent.budget import Budget
from bot.agent.context import Crew
from bot.agent.prompts import sections
from bot.deadline import Deadline
from bot.errors import Interrupted, LimitReached, explain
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
from bot.trajectory.events import MAIN, Noticed, Phase, Started
from bot.workspace.repository import Repository

SHARE_KEPT_BACK = 0.15
"""Of the time: once for judging what the agent left at the limit, and once for saving and delivering it."""
LONGEST_DELIVERY_S = 45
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
    with ExitStack() as resources:  # closed after the delivery, which need not wait for the clean-up
        outcome = map_text(_outcome(session, repository, request, model_for, resources), session.redactor)
        session.events(Phase("delivery"))
        with suppress(OSError):  # a full disk must not keep the work from its branch
            record.save(session, outcome)
        try:
            return delivery.deliver(outcome)
        except Exception as error:
            message = sections(f"{UNDELIVERED} {explain(session.cause_of(error))}", outcome.message)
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
    settings, (working, judging) = session.settings, _deadlines(session.deadline)
    budget = Budget(settings.max_iterations, settings.max_cost_usd, working)
    draft, work, model = None, None, ""
    try:
        try:
            draft = Draft(session, repository, request)
            model_for = model_for or cast(settings, session.events)
            model = model_for(MAIN).name
            session.events(Started(request.job, request.task, model, request.head))
            rules = JOBS[request.job].rules(settings, request)
            workshop = Workshop(session, repository, request.judged_against, rules, judging)
            resources.push(workshop)
            if notice := workshop.workspace.sandbox.fallback_notice:
                session.events(Noticed(notice))
            work = Work(workshop, Crew(model_for, budget, draft.emit, session.redactor), request, draft)
            outcome = resources.enter_context(work).do()
        finally:
            session.saving = True
    except (Exception, Interrupted) as error:
        outcome = failure(session.cause_of(error))
    judging.cancel()
    session.wind_up()

    try:
        outcome = draft.complete(outcome) if draft else outcome
        outcome = work.complete(outcome) if work else outcome
    except Exception as error:  # the last patch that was saved stands
        outcome = Outcome("error", sections(explain(error), outcome.message))
    cost_usd, seconds = abs(round(budget.cost_usd, 6)), round(session.seconds, 2)
    return replace(
        outcome,
        job=request.job,
        model=model,
        progress=outcome.progress or request.earlier_progress,
        iterations=budget.iterations,
        cost_usd=cost_usd,
        seconds=seconds,
    )


def _deadlines(whole: Deadline) -> tuple[Deadline, Deadline]:
    """For the model's work, and for judging it."""
    kept_back = whole.remaining * SHARE_KEPT_BACK
    judging = whole.within(whole.remaining - min(kept_back, LONGEST_DELIVERY_S))
    return judging.within(judging.remaining - kept_back), judging
