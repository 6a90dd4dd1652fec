"""A fresh context reads a change that passed the gate. It can only lower the verdict."""

from bot.agent.prompts import prompt
from bot.agent.team import Team
from bot.agent.tools.tool import tool
from bot.errors import LimitReached
from bot.gate.judgement import Finding
from bot.models.model import ModelError
from bot.text import ends
from bot.trajectory.events import Phase

SECOND_LOOK = "second_look"
SHARE = 0.2
LONGEST_DIFF = 40_000


class SecondLook:
    def __init__(self, team: Team, task: str) -> None:
        self._team, self._task = team, task
        self._budget = team.crew.budget.share(SHARE)
        self._read: str | None = None
        self._failure = "the run ended first."
        self.findings: tuple[Finding, ...] = ()

    def read(self, tree: str, diff: str, summary: str) -> None:
        """Where a reading does not finish, the findings of the one before it stand."""
        if tree == self._read:
            return
        flagged: list[Finding] = []

        def flag(reason: str) -> str:
            """Report one defect: what is wrong, where, and the input that shows it."""
            flagged.append(Finding(SECOND_LOOK, "Second look", reason, "review"))
            return "Noted."

        self._team.crew.emit(Phase("second_look"))
        room = min(LONGEST_DIFF, self._team.crew.model_for(SECOND_LOOK).window)
        brief = prompt("change_to_read", task=self._task, summary=summary, diff=ends(diff, room))
        tools = [tool(flag, acts=False)]
        try:
            stop = self._team.consult(SECOND_LOOK, prompt("second_look"), brief, self._budget, tools)
            self._read, self._failure = (tree if stop.reason == "done" else None), stop.text
        except (LimitReached, ModelError) as error:
            self._read, self._failure = None, str(error)
        self.findings = (*(() if self._read else self.findings), *flagged)

    def disclosure(self, tree: str) -> str | None:
        return None if tree == self._read else f"The second look could not run to its end: {self._failure}"
