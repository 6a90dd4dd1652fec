"""Makes the agents of a run, which share one copy, one policy and one budget."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bot.agent.budget import Budget
from bot.agent.context import Context, Crew
from bot.agent.head_start import head_start
from bot.agent.loop import Stop, converse
from bot.agent.policy import Policy
from bot.agent.prompts import prompt, sections
from bot.agent.shown import Shown
from bot.agent.steering import Steering
from bot.agent.toolbox import Toolbox
from bot.agent.tools.core import core_tools
from bot.agent.tools.tool import Output, Tool, tool
from bot.errors import LimitReached
from bot.models.messages import Prompt
from bot.models.model import ModelError
from bot.text import ends
from bot.workspace.repository import Repository
from bot.workspace.workspace import Copy, Workspace

AGENT_COPY = "agent"
HELPER = "helper"
HELPER_SHARE = 0.2
LONGEST_REPORT = 8_000


@dataclass(frozen=True)
class Team:
    crew: Crew
    workspace: Workspace
    steering: Steering
    policy: Policy

    @property
    def copy(self) -> Copy:
        return self.workspace.copy(AGENT_COPY)

    def agent(
        self,
        name: str,
        system: str,
        tools: Sequence[Tool],
        *,
        read_only: bool,
        recap: Callable[[], str] = str,
    ) -> tuple[Context, Toolbox]:
        """A fresh context that has the core tools, and `tools` beside them."""
        shown = Shown()
        core = core_tools(self.copy, shown, self.steering, self.crew.budget.deadline, read_only=read_only)
        toolbox = Toolbox([*core, *tools], self.policy)

        def afresh() -> str:
            shown.forget()
            return recap()

        system = sections(system, prompt("sandbox", path=self.copy.path))
        return Context(self.crew, name, system, toolbox.specs, afresh), toolbox

    def consult(self, name: str, system: str, task: str, budget: Budget, tools: Sequence[Tool] = ()) -> Stop:
        """Give a read-only task to a fresh context, which spends from `budget`."""
        team = replace(self, crew=replace(self.crew, budget=budget))
        return converse(*team.agent(name, system, tools, read_only=True), Prompt(task))

    def delegate_tool(self, repository: Repository) -> Tool:
        def delegate(task: str) -> Output:
            """Give a broad read-only search to a helper that knows only what you write here, and get
            its report. Calls in one reply run at once."""
            # Named by its task and not by a count, so that a replay finds its turns in any order.
            name = f"{HELPER}-{zlib.crc32(task.encode(errors='replace')):08x}"
            brief = sections(task, head_start(repository, self.copy.snapshot().tree, task))
            try:
                stop = self.consult(name, prompt("helper"), brief, self.crew.budget.share(HELPER_SHARE))
            except (LimitReached, ModelError) as error:
                return Output(f"The helper stopped without a report. {error}", is_error=True)
            report = ends(stop.text, LONGEST_REPORT)
            return Output(report, is_error=stop.reason != "done", hands_over=self.policy.pending is not None)

        return tool(delegate, parallel=True, acts=False)
