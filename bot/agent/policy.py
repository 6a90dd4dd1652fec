"""Decides whether an action may run. It guides a cooperative model; the sandbox is the boundary."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from bot.agent.context import Context, Crew
from bot.agent.prompts import prompt, sections
from bot.agent.rules import Action, Rule, ruling
from bot.agent.tools.tool import Output
from bot.errors import LimitReached
from bot.models.messages import Json, Prompt
from bot.models.model import ModelError

APPROVAL = "approval"


@dataclass
class Policy:
    root: str
    rules: Sequence[Rule] = ()
    approved: Collection[str] = ()
    confirm: Callable[[str], bool] | None = None
    """Asks the person at the terminal, if there is one."""
    judge: Callable[[str], str | None] | None = None
    """Gives an objection to an action that no rule covers, or None."""
    pending: str | None = None
    """The action that the run stopped to ask about."""
    _asking: threading.Lock = field(default_factory=threading.Lock)

    def refusal(self, tool: str, arguments: Json) -> Output | None:
        """What the model gets in place of the tool's result, or None if the tool may run."""
        action = Action.of(tool, arguments, self.root)
        match ruling(self.rules, action):
            case Rule("deny", reason=reason):
                return _denied(reason or "the maintainers do not allow this.")
            case Rule("ask"):
                return self.ask_person(str(action))
            case None if self.judge and tool != "read" and (objection := self.judge(str(action))):
                return _denied(objection)
        return None

    def ask_person(self, action: str, why: str = "") -> Output | None:
        if action in self.approved:
            return None
        with self._asking:
            if self.confirm:
                return None if self.confirm(sections(why, action)) else _denied("the user said no.")
            self.pending = self.pending or action
        return Output(sections(f"This action needs a person's approval: {action}", why), hands_over=True)


def model_judge(crew: Crew, task: str) -> Callable[[str], str | None]:
    """A second model's opinion. Anything but a clear yes is a no."""

    def judge(action: str) -> str | None:
        question = Prompt(f"<task>\n{task}\n</task>\n\n<action>\n{action}\n</action>")
        try:
            answer = Context(crew, APPROVAL, prompt("approve")).ask(question).text.strip()
        except (ModelError, LimitReached) as error:
            return f"the action could not be judged. {error}"
        return None if answer.strip(".*`\n").upper() == "ALLOW" else answer or "the judge gave no answer."

    return judge


def _denied(reason: str) -> Output:
    return Output(f"Denied: {reason}", is_error=True)
