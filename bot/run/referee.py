"""Decides what happens when the model stops: back to work, or on to delivery."""

from collections.abc import Callable, Collection
from dataclasses import replace

from bot.agent.prompts import prompt, sections
from bot.errors import SetupError
from bot.gate.feedback import feedback
from bot.gate.judgement import Judgement
from bot.run.draft import Draft
from bot.run.proposal import broken
from bot.run.second_look import SecondLook
from bot.run.workshop import Workshop
from bot.text import listed
from bot.trajectory.events import Phase


class Referee:
    def __init__(
        self, workshop: Workshop, draft: Draft, look: SecondLook | None, unanswered: Callable[[], str]
    ):
        self._workshop, self._draft, self._look, self._unanswered = workshop, draft, look, unanswered
        self._said: set[object] = set()

    def on_done(self, summary: str) -> str | None:
        """Each objection goes back once, and so does each failing tree: stopping on it again is final."""
        objection = self._objection(summary)
        if (threads := self._unanswered()) and self._first_time("threads"):
            objection = sections(objection, prompt("unanswered", threads=threads))
        if not objection:
            return None
        self._workshop.session.events(Phase("agent"))
        return sections(objection, prompt("summary_again"))

    def check(self) -> str:
        """Run the gate on your change now, and go on working. It runs anyway when you finish."""
        judgement = self.judge()
        self._workshop.session.events(Phase("agent"))
        return sections(feedback(judgement) if judgement else "Nothing has changed.", self._left_behind())

    def judge(self) -> Judgement | None:
        """The verdict on the copy as it is now, or None if nothing has changed."""
        self._draft.save()
        if not self._draft.changed:
            return None
        self._insist_on_baseline(self._workshop.deadline.remaining)
        self._draft.judgement = self._workshop.judge(self._draft.tree)
        self._add_second_look()
        return self._draft.judgement

    def before_step(self) -> None:
        """Spend nothing on work that cannot be judged."""
        self._insist_on_baseline(0)

    def _insist_on_baseline(self, wait_seconds: float) -> None:
        reason = self._workshop.gate.broken(wait_seconds)
        self._workshop.session.insist_on_room()
        if reason:
            raise SetupError(broken(reason))

    def _objection(self, summary: str) -> str | None:
        judgement = self.judge()
        if judgement is None:
            return self._left_behind()
        questions = [each for each in judgement.findings if each.weight == "question"]
        new_questions = [each for each in questions if self._first_time((each.kind, each.subject))]
        if judgement.verdict == "fail" and not self._first_time(judgement.tree):
            return None
        if judgement.verdict == "fail" or new_questions:
            return sections(feedback(judgement), self._left_behind())
        if left_behind := self._left_behind(besides=self._made_by_checks):
            return left_behind
        if self._look:
            diff = self._workshop.repository.diff(self._workshop.base, judgement.tree)
            self._look.read(judgement.tree, diff, summary)
            self._add_second_look()
            if self._look.findings and self._first_time("second look"):
                return prompt("flagged", findings="\n".join(f"- {f.detail}" for f in self._look.findings))
        return None

    def _add_second_look(self) -> None:
        if self._look and self._draft.judgement:
            measured = self._workshop.gate.judge(self._draft.judgement.tree)
            self._draft.judgement = replace(measured, findings=(*measured.findings, *self._look.findings))

    def _left_behind(self, besides: Callable[[], Collection[str]] = tuple) -> str | None:
        """Each path is named once."""
        if not (unsaid := [path for path in self._draft.ignored if ("left", path) not in self._said]):
            return None
        paths = sorted(set(unsaid).difference(besides()))
        self._said |= {("left", path) for path in unsaid}
        return prompt("ignored", paths=listed(paths)) if paths else None

    def _made_by_checks(self) -> Collection[str]:
        """Build output and the like, which is not worth a reply."""
        return self._workshop.workspace.copy("gate").snapshot().ignored

    def _first_time(self, topic: object) -> bool:
        new = topic not in self._said
        self._said.add(topic)
        return new
