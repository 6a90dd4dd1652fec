"""A scheduled or dispatched refactoring, which keeps out of people's way and does not repeat itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.agent.prompts import sections
from bot.github.body import digest
from bot.github.branches import check_new_branch, named_branch
from bot.github.clone import Clone
from bot.github.conventions import style_hint
from bot.github.delivery import Courier, Receipt
from bot.github.hub import Hub
from bot.github.marker import Marker
from bot.github.opening import Opening
from bot.github.rules import message_hint
from bot.github.runner import Runner
from bot.github.saved_work import SavedWork
from bot.github.shapes import Pull
from bot.github.triggers import Trigger
from bot.github.visible import seen
from bot.report.text import count, line
from bot.run.outcome import Outcome
from bot.run.request import Request

MOST_PULLS_READ, MOST_NAMED = 100, 15


def refactor(hub: Hub, runner: Runner, trigger: Trigger) -> Receipt:
    session, clone = hub.session, Clone.make(hub)
    trusted = clone.branch(hub.default_branch)
    session.configure(clone.repository, trusted)
    goal = trigger.words.strip() or session.settings.goal or ""
    note = Marker(run=runner.run_id, goal=digest(goal.casefold()) if goal else None)

    still_open = hub.pulls("open")
    declined = [pull for pull in hub.pulls("closed") if not pull.merged_at]
    earlier = [(p, n) for p in (*still_open, *declined) if (n := hub.marker_of(p)) and n.job == "refactor"]
    if reason := _reason_to_rest(earlier, note, session.settings.max_open_refactors):
        return Receipt(Outcome("no_change", reason, job="refactor"))

    branch = check_new_branch(clone, named_branch("refactor", goal), trusted)
    hints = style_hint(clone.repository, trusted), message_hint(hub, branch)
    titles = [f"- {line(seen(p.title))} ({'open' if p.state == 'open' else 'declined'})" for p, _ in earlier]
    history = "\n".join(["Earlier refactorings. Propose none of them again:", *titles[:MOST_NAMED]])
    request = Request(
        "refactor",
        goal,
        trusted,
        trusted,
        trusted,
        background=sections(history if titles else None, *hints),
        off_limits=tuple(sorted(_files_of(clone, still_open))),
        spent_targets=tuple(earlier_note.target for _, earlier_note in earlier if earlier_note.target),
    )
    if runner.is_rerun:
        request = SavedWork(clone).resume(request, note, runner.run_id, task=goal)
    return Courier(clone, _Proposing(clone, goal, note, {pull.number for pull in still_open})).run(request)


def _reason_to_rest(earlier: Sequence[tuple[Pull, Marker]], note: Marker, most_open: int) -> str | None:
    for pull, old in earlier:
        if old.goal == note.goal and (note.goal or (note.run and old.run == note.run)):
            fate = "is still open" if pull.state == "open" else "was declined"
            return f"This was proposed in {pull.html_url}, which {fate}."
    if (number := sum(pull.state == "open" for pull, _ in earlier)) >= most_open:
        return f"With {count(number, 'refactoring')} still open, `max_open_refactors` allows no more."
    return None


def _files_of(clone: Clone, pulls: Sequence[Pull]) -> set[str]:
    """By git: the API lists at most 3,000 files, at a request for every hundred."""
    repository, files = clone.repository, set[str]()
    for pull in sorted(pulls, key=lambda pull: pull.updated_at)[-MOST_PULLS_READ:]:
        head = clone.commit(pull.head)
        base = repository.merge_base(head, clone.branch(pull.base_branch))
        files |= repository.trees.difference(base, head).keys()
    return files


@dataclass(frozen=True)
class _Proposing:
    clone: Clone
    goal: str
    note: Marker
    known: set[int]

    def __call__(self, receipt: Receipt) -> Receipt:
        hub, outcome = self.clone.hub, receipt.outcome
        assert outcome.change
        newer = [pull for pull in hub.pulls("open") if pull.number not in self.known]
        if shared := _files_of(self.clone, newer) & set(outcome.change.files):
            reason = f"A pull request that was opened meanwhile changes `{min(shared)}` too, so this was not."
            return receipt.stopped("needs_human", reason)
        branch = named_branch("refactor", self.goal or outcome.target or "")
        return Opening(self.clone, branch, hub.default_branch, self.note)(receipt)
