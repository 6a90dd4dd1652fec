"""Lays a judged change on a newer commit of its base, and judges it there. No model is asked."""

from dataclasses import replace

from bot.errors import GitError, SetupError
from bot.run import record
from bot.run.draft import Draft
from bot.run.jobs import JOBS
from bot.run.outcome import Outcome
from bot.run.proposal import broken
from bot.run.request import Request
from bot.run.second_look import SECOND_LOOK
from bot.run.session import Session
from bot.run.workshop import Workshop
from bot.text import listed
from bot.workspace.repository import Repository

SHARE_OF_TIME = 0.8
"""The rest is for the delivery."""


def rebased(session: Session, repository: Repository, outcome: Outcome, tip: str) -> Outcome:
    """`tip` must be trusted. Unless this returns, the record keeps the work as it was."""
    assert outcome.change and outcome.judgement  # noqa: PT018
    parents = outcome.change.parents
    tree, conflicts = repository.merge(repository.commit(outcome.change.tree, parents, "Work"), tip)
    if conflicts:
        raise GitError(f"The change conflicts with the new commits in {listed(conflicts)}.")
    head, merge = (parents[0], tip) if len(parents) > 1 else (tip, None)
    if not merge and tree == repository.tree_of(tip):
        raise GitError("The new commits hold the same change.")
    job = next(name for name in JOBS if name == outcome.job)
    request = Request(job, "", tip, tip, head, merge=merge, saved_patch=repository.patch(head, tree))

    deadline = session.deadline.within(session.deadline.remaining * SHARE_OF_TIME)
    with Workshop(session, repository, tip, JOBS[job].rules(session.settings, request), deadline) as workshop:
        workshop.prepare(tip, outcome.commands)
        if reason := workshop.gate.broken(deadline.remaining):
            raise SetupError(broken(reason))
        judgement = workshop.judge(tree)
    if failures := [f"{f.subject}: {f.detail}" for f in judgement.findings if f.weight == "fail"]:
        raise SetupError(f"On the new commits the change does not pass the gate. {failures[0]}")

    draft = Draft(session, repository, request)
    draft.judgement = judgement.adding(f for f in outcome.judgement.findings if f.kind == SECOND_LOOK)
    note = f"The base moved on to {tip[:12]} during the run. The change was laid on it and judged again."
    outcome = draft.complete(replace(outcome, notes=(*outcome.notes, note)))
    record.save(session, outcome)
    return outcome
