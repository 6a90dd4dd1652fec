"""The part of a run between set-up and delivery."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from bot.agent.context import Context, Crew
from bot.agent.loop import Stop, converse
from bot.agent.policy import Policy, model_judge
from bot.agent.prompts import prompt, sections
from bot.agent.rules import parse_rules
from bot.agent.steering import Steering
from bot.agent.summary import titled
from bot.agent.team import Team
from bot.agent.tools.control import answer_tool, hand_over_tool, todo_tool
from bot.agent.tools.outside import outside_tools
from bot.agent.tools.tool import Tool, tool
from bot.errors import LimitReached
from bot.gate.feedback import feedback
from bot.models.messages import Prompt
from bot.run.briefing import first_message, system_prompt
from bot.run.casting import ATTEMPT
from bot.run.draft import Draft
from bot.run.install import install_tool
from bot.run.jobs import JOBS
from bot.run.outcome import Ending, Outcome
from bot.run.proposal import settle_commands
from bot.run.record import write_whole
from bot.run.referee import Referee
from bot.run.request import Request
from bot.run.second_look import SecondLook
from bot.run.targets import COMMITS_READ, pick_target, sizes_before_and_after
from bot.run.workshop import Workshop, commands_at
from bot.text import listed
from bot.trajectory.events import MAIN, Phase, Planned
from bot.workspace.sandbox.base import REPO

ENDINGS: dict[str, Ending] = {"done": "done", "handed_over": "needs_human", "stuck": "gate_failed"}


class Work(ExitStack):
    """Whatever interrupts `do`, `complete` can still say how far it got."""

    def __init__(self, workshop: Workshop, crew: Crew, request: Request, draft: Draft) -> None:
        super().__init__()
        self._workshop, self._request, self._draft = workshop, request, draft
        self._session, self._repository = workshop.session, workshop.repository
        self._job, settings = JOBS[request.job], workshop.session.settings
        judge = model_judge(crew, request.task) if settings.approval_model else None
        root = str(workshop.workspace.sandbox.root / REPO)
        confirm = self._session.confirm and partial(self._session.confirm, crew.budget.deadline)
        policy = Policy(root, parse_rules(settings), request.approved, confirm, judge)
        self._team = Team(crew, workshop.workspace, Steering(self._repository, request.trusted), policy)
        self._context: Context | None = None
        self._look: SecondLook | None = None
        self._target: str | None = None
        self._answers: dict[str, str] = {}
        self._todo = ""

    def do(self) -> Outcome:
        workshop, request = self._workshop, self._request
        tools = self._common_tools()
        if self._job.read_only:
            workshop.set_up(request.trusted)
            self._draft.lay_over(workshop.workspace, self._draft.start)
            commands = commands_at(self._repository, request.trusted, self._session.settings)
            opening = first_message(request, self._repository, self._draft, commands)
            stop = self._converse(MAIN, opening, tools, None)
            return Outcome(ENDINGS[stop.reason], stop.text)
        settle_commands(workshop, self._team, request.trusted)
        if not request.task and not self._pick_target():
            return Outcome("no_change", "No file is large or untidy enough to be worth refactoring.")
        self._draft.lay_over(workshop.workspace, self._draft.start)
        opening = first_message(self._request, self._repository, self._draft, workshop.commands)
        return self._attempts(opening, tools)

    def complete(self, outcome: Outcome) -> Outcome:
        notes: list[str | None] = [*self._request.notes]
        workspace = self._workshop.workspace
        if self._look and outcome.publishable:
            notes.append(self._look.disclosure(self._draft.tree))
        if self._job.keeps_behaviour and outcome.change:
            notes.append(sizes_before_and_after(self._repository, outcome.change))
        if self._draft.ignored:
            notes.append(f"Left out, as ignored, generated or too large: {listed(self._draft.ignored)}.")
        if not outcome.ready:
            notes.append(self._draft.omissions)
        if workspace.refused_hosts:
            notes.append(f"The sandbox refused connections to: {', '.join(workspace.refused_hosts)}.")
        return replace(
            outcome,
            commands=tuple(self._workshop.commands),
            progress=self._progress(),
            pending=self._team.policy.pending if outcome.ending == "needs_human" else None,
            answers=self._answers,
            target=self._target,
            notes=tuple(filter(None, notes)),
        )

    def _attempts(self, opening: str, tools: list[Tool]) -> Outcome:
        outcome = self._attempt(MAIN, opening, tools)
        for number in range(2, self._session.settings.attempts + 1):
            if outcome.ending != "gate_failed":
                break
            write_whole(self._session.record / f"{ATTEMPT}-{number - 1}.patch", self._draft.patch())
            failures = feedback(self._draft.judgement) if self._draft.judgement else None
            opening = sections(opening, prompt("retry", what=sections(self._progress(), failures)))
            self._draft.judgement, self._todo = None, ""
            with self._draft.set_aside(self._workshop.workspace):
                self._team.copy.reset()
            self._draft.lay_over(self._workshop.workspace, self._draft.start)
            outcome = self._attempt(f"{ATTEMPT}-{number}", opening, tools)
        return outcome

    def _attempt(self, name: str, opening: str, tools: list[Tool]) -> Outcome:
        if self._session.settings.second_look:
            self._look = self._look or SecondLook(self._team, self._request.task)
        referee = Referee(self._workshop, self._draft, self._look, self._unanswered)
        tools = [*tools, tool(referee.check, acts=False), todo_tool(self._plan)]
        if any(command.kind == "setup" for command in self._workshop.commands):
            tools.append(install_tool(self._workshop, self._draft, self._team.policy, self._request.trusted))
        try:
            stop = self._converse(name, opening, tools, referee)
        except LimitReached:
            referee.judge()  # a change that passes is still delivered
            raise
        if stop.reason == "stuck" and (judgement := referee.judge()) and judgement.verdict != "fail":
            return Outcome("limit_reached", stop.text)
        if stop.reason != "done":
            return Outcome(ENDINGS[stop.reason], stop.text)
        if not self._draft.changed:
            return Outcome("no_change", stop.text)
        failed = self._draft.judgement is None or self._draft.judgement.verdict == "fail"
        return Outcome("gate_failed", stop.text) if failed else Outcome("done", titled(stop.text))

    def _converse(self, name: str, opening: str, tools: list[Tool], referee: Referee | None) -> Stop:
        self._session.events(Phase("agent"))
        system = system_prompt(self._request, self._session.settings, self._team.steering)
        self._context, toolbox = self._team.agent(
            name, system, tools, read_only=not referee, recap=self._recap
        )
        first = Prompt(opening, images=self._request.images)
        if referee:
            return converse(self._context, toolbox, first, referee.on_done, referee.before_step)
        return converse(self._context, toolbox, first)

    def _common_tools(self) -> list[Tool]:
        session, team, threads = self._session, self._team, self._request.threads
        deadline = team.crew.budget.deadline

        def save(text: str) -> str:
            return team.copy.save(text)  # the copy exists only after set-up

        outside = outside_tools(
            session.settings, session.scratch, deadline, session.redactor, session.events, save
        )
        answering = [answer_tool(threads, self._answers)] if threads else []
        delegate = team.delegate_tool(self._repository)
        return [hand_over_tool(), delegate, *answering, *self.enter_context(outside)]

    def _pick_target(self) -> bool:
        request, repository = self._request, self._repository
        sizes, churn = repository.files(request.head), repository.churn(request.head, COMMITS_READ)
        lint = self._workshop.gate.baseline().lint_by_file
        if target := pick_target(sizes, churn, lint, {*request.off_limits, *request.spent_targets}):
            self._target = target.path
            self._request = replace(request, task=prompt("target", **vars(target)))
        return target is not None

    def _plan(self, todo: str) -> None:
        self._todo = todo
        self._session.events(Planned(todo))

    def _progress(self) -> str:
        return sections(self._context.handoff(), self._todo) if self._context else ""

    def _unanswered(self) -> str:
        return ", ".join(thread for thread in self._request.threads if thread not in self._answers)

    def _recap(self) -> str:
        self._draft.save()
        files = self._repository.changes(self._request.head, self._draft.tree)[:50]
        changed = ", ".join(f"{file.path} (+{file.added} -{file.removed})" for file in files)
        return sections(changed and f"Changed so far: {changed}", self._todo and f"To-do list:\n{self._todo}")
