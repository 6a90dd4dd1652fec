"""Settles the gate's commands before any edit: by rules, and where those fail, by a model's proposal."""

from collections.abc import Sequence

from bot.agent.prompts import prompt, sections
from bot.agent.team import Team
from bot.agent.tools.tool import tool
from bot.errors import LimitReached, SetupError
from bot.gate.commands import Command, Kind
from bot.run.workshop import NO_TESTS, Workshop, commands_at, lacks_tests
from bot.settings import CONFIG_PATH
from bot.trajectory.events import Noticed

PROPOSALS = 2
PROPOSAL_SHARE = 0.2
TRIAL_SECONDS = 5
"""A command that cannot run says so quickly. One that takes longer goes on while the agent reads."""
SOURCE = "a model's proposal"


def settle_commands(workshop: Workshop, team: Team, trusted: str) -> None:
    """Leaves the workshop prepared, or raises `SetupError`."""
    commands = commands_at(workshop.repository, trusted, workshop.session.settings)
    for proposals_left in range(PROPOSALS, -1, -1):
        if not (problem := _trial(workshop, trusted, commands)):
            return
        if not proposals_left:
            break
        workshop.session.events(Noticed("No commands that run were found: asking the model for some."))
        workshop.set_up(trusted)
        if not (proposed := _propose(team, sections(listing(commands), problem))):
            break
        settings = workshop.session.settings
        commands = (
            *(each for each in commands if getattr(settings, each.kind) is not None),
            *(each for each in proposed if getattr(settings, each.kind) is None),
        )
    raise SetupError(problem)


def broken(reason: str) -> str:
    return f"The tests do not run on the unchanged code. Mend `setup` or `test` in {CONFIG_PATH}.\n\n{reason}"


def listing(commands: Sequence[Command]) -> str:
    return "\n".join(f"{command.kind}: {command.line}" for command in commands)


def _trial(workshop: Workshop, trusted: str, commands: Sequence[Command]) -> str | None:
    """What is wrong with commands that were guessed. A setting that is wrong is an error instead."""
    settings = workshop.session.settings
    if lacks_tests(commands, settings):
        return NO_TESTS
    try:
        workshop.prepare(trusted, commands)
    except SetupError as error:
        if settings.setup is not None:
            raise
        return str(error)
    reason = workshop.gate.broken(TRIAL_SECONDS) if settings.test is None else None
    return reason and broken(reason)


def _propose(team: Team, tried: str) -> list[Command]:
    """The model sees the trusted commit and not the task, since its set-up will run with a network."""
    proposed: list[Command] = []

    def propose(setup: list[str], build: list[str], test: list[str], lint: list[str]) -> str:
        """Give the commands of each kind, in order. A kind may be empty."""
        kinds: dict[Kind, list[str]] = {"setup": setup, "build": build, "test": test, "lint": lint}
        proposed[:] = [
            Command(kind, line, SOURCE, committed=False) for kind, lines in kinds.items() for line in lines
        ]
        return "Saved."

    budget = team.crew.budget.share(PROPOSAL_SHARE)
    try:
        team.consult(
            "commands", prompt("propose"), f"So far:\n\n{tried}", budget, [tool(propose, acts=False)]
        )
    except LimitReached:
        team.crew.budget.deadline.check()
    return proposed
