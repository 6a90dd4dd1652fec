"""Handles a request on an issue or a pull request, from the status comment's first word to its last."""

from collections.abc import Iterator
from dataclasses import replace

from bot.agent.prompts import sections
from bot.errors import GreenpatchError, InputError, Interrupted
from bot.github.branches import check_new_branch, issue_branch, open_pull_for
from bot.github.briefing import Case, brief
from bot.github.clone import Clone
from bot.github.delivery import Courier, Destination, Receipt
from bot.github.history import Declined, History, interpret, nothing_to_do, permitted
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.opening import Opening
from bot.github.reviews import Reviews, reply
from bot.github.revision import Revision
from bot.github.rules import message_hint, obstacle_to_update
from bot.github.runner import Runner
from bot.github.shapes import InlineComment, Pull
from bot.github.status import Status
from bot.github.suggestions import Suggesting
from bot.github.triggers import Trigger
from bot.report.facts import resumable
from bot.report.markup import inert, literal
from bot.run import pipeline
from bot.run.outcome import Outcome
from bot.run.request import Request
from bot.text import ends
from bot.trajectory.events import Noticed

MAX_ANSWER = 4000


def converse(hub: Hub, runner: Runner, trigger: Trigger) -> Receipt:
    case = _case(hub, runner, trigger)
    status = Status(hub, runner, case.subject.number, case.history, trigger.key)
    source_url = None
    try:
        receipt, source_url = _work(hub, runner, case, status)
    except (Exception, Interrupted) as error:
        hub.session.saving = True
        cause = hub.session.cause_of(error)
        receipt = Receipt(cause.outcome if isinstance(cause, Declined) else pipeline.failure(cause))
    try:
        status.finish(receipt, source_url)
    except GreenpatchError as error:
        return receipt.stopped("error", f"The status comment could not be written. {error}")
    if status.barred:
        notice = f"The status comment was left out. {status.barred}"
        notice += " So to go on from here, re-run the workflow." if resumable(receipt.outcome) else ""
        hub.session.events(Noticed(notice))
        return receipt.but(literal(notice))
    return receipt


def _case(hub: Hub, runner: Runner, trigger: Trigger) -> Case:
    """Raises `Declined` where the right answer is silence."""
    subject, pull = trigger.subject, None
    if trigger.run:
        subject = pull = hub.open_pull_from(trigger.run.head_branch)
        if pull and pull.head != trigger.run.head_sha:
            raise nothing_to_do("The pull request has moved on from the commit that failed.")
    elif subject and (isinstance(subject, Pull) or subject.pull_request):
        pull = hub.pull(subject.number)
    if subject is None or (trigger.own_only and not (pull and hub.marker_of(pull))):
        raise nothing_to_do("This is not one of the bot's open pull requests.")
    comments = hub.comments(subject.number)
    history = History.read(hub, pull, comments, trigger.key)
    if history.handled(runner.run_id):
        raise nothing_to_do("This request has been handled already.")
    unreported = runner.run_id if runner.is_rerun and not history.same else None
    return Case(trigger, subject, comments, history, pull, unreported)


def _work(hub: Hub, runner: Runner, case: Case, status: Status) -> tuple[Receipt, str | None]:
    """Also returns the address of the files that an answer refers to."""
    intent = interpret(case.trigger, case.history, on_pull=case.pull is not None)
    if intent.job != "ask":
        case = _admitted(hub, case, intent)
    status.begin(intent)
    session, clone = hub.session, Clone.make(hub)
    session.configure(clone.repository, clone.branch(hub.default_branch))
    intent = permitted(intent, case.trigger, case.history, session.settings)
    request, reviews = brief(clone, case, intent)
    destination, branch = (
        _destination(clone, runner, case, intent, request) if intent.writes else (None, None)
    )
    request = replace(request, background=sections(request.background, branch and message_hint(hub, branch)))
    status.working_on(intent.but(merge=request.merge))
    if (cap := session.settings.max_issue_cost_usd) is not None:
        left = min(session.settings.max_cost_usd, cap - case.history.cost_usd)
        session.settings = session.settings.model_copy(update={"max_cost_usd": left})

    receipt = Courier(clone, destination).run(request)
    if receipt.outcome.limit == "cost" and cap is not None and left == cap - case.history.cost_usd:
        receipt = receipt.but("This run had only what was left under `max_issue_cost_usd`.")
    if receipt.outcome.pull_request:  # the comment then leaves the outcome's notes to the evidence
        receipt = receipt.but(*map(literal, request.notes))
    source_url = f"{hub.address.url}/blob/{request.head}" if intent.job == "ask" else None
    return _answered(hub, case, reviews, receipt, source_url), source_url


def _admitted(hub: Hub, case: Case, intent: Marker) -> Case:
    """An issue gets no second pull request, though a run that stopped may go on in the first."""
    if (case.pull or case.subject).state != "open":
        raise nothing_to_do("This is closed. Reopen it, and ask again.")
    if case.pull or not (pull := open_pull_for(hub, case.subject.number)):
        return case
    if (origin := hub.marker_of(pull)) and case.goes_on(intent, origin):
        return replace(case, pull=pull)
    reason = "This issue already has an open pull request. Ask for changes there, or close it and ask again."
    raise Declined(Outcome("ignored", reason, pull_request=pull.html_url))


def _destination(
    clone: Clone, runner: Runner, case: Case, intent: Marker, request: Request
) -> tuple[Destination, str | None]:
    """With the branch that it pushes to. Raises where the change could be neither pushed nor offered."""
    pull, default, number, key = case.pull, clone.hub.default_branch, case.subject.number, case.trigger.key
    if pull is None:
        branch = check_new_branch(clone, issue_branch(number), request.head)
        note = Marker(run=runner.run_id, cost_usd=case.history.cost_usd)
        return Opening(clone, issue_branch(number), default, note, number), branch
    if intent.suggests or pull.from_fork or pull.branch == default:
        return Suggesting(clone, pull, key), None
    obstacle = obstacle_to_update(clone, pull.branch, request.head, request.merge)
    if obstacle and request.merge:
        raise InputError(f"A merge has to be pushed. {obstacle}")
    return Revision(clone, pull, key, obstacle), pull.branch


def _answered(hub: Hub, case: Case, reviews: Reviews, receipt: Receipt, source_url: str | None) -> Receipt:
    try:
        for root, latest, answer in _answers(case.trigger, reviews, receipt.outcome):
            if text := inert(ends(answer, MAX_ANSWER), source_url):
                reply(hub, case.subject.number, root, Marker(request=case.trigger.key, answers=latest), text)
    except GreenpatchError as error:
        return receipt.but(literal(f"Not every thread got its answer; all are in the record. {error}"))
    return receipt


def _answers(trigger: Trigger, reviews: Reviews, outcome: Outcome) -> Iterator[tuple[int, int, str]]:
    """For each thread: its first comment, the latest that is answered, and the answer."""
    if outcome.job == "ask" and outcome.ending == "done" and isinstance(trigger.post, InlineComment):
        yield trigger.post.root, trigger.post.id, outcome.message
    elif outcome.ending in ("done", "no_change") or outcome.commit:  # they speak of a change that has arrived
        for label, thread in reviews.labelled.items():
            yield thread.root, thread.latest, outcome.answers.get(label, "")
