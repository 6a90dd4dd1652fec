"""A workspace that is set up, with a gate on a copy of its own."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

from bot.deadline import Deadline
from bot.gate.commands import Command
from bot.gate.discovery import find_commands
from bot.gate.gate import Gate
from bot.gate.judgement import Judgement
from bot.gate.rules import Rules
from bot.run.session import Session
from bot.settings import CONFIG_PATH, Settings, with_file
from bot.trajectory.events import Judged, Phase
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace

NO_TESTS = (
    f'No test command was found. Set `test` in {CONFIG_PATH}, such as `test = "make check"`, '
    'or `test = "none"` to go without.'
)


def commands_at(repository: Repository, commit: str, settings: Settings) -> tuple[Command, ...]:
    read = cache(partial(repository.read, commit))
    in_file = with_file(Settings(), read(CONFIG_PATH))

    def attributed(command: Command) -> Command:
        if (given := getattr(settings, command.kind)) is None:
            return command
        if given == getattr(in_file, command.kind):
            return replace(command, source=CONFIG_PATH)
        return replace(command, committed=False)

    return tuple(map(attributed, find_commands(repository.files(commit), read, settings)))


def lacks_tests(commands: Sequence[Command], settings: Settings) -> bool:
    return settings.test is None and not any(command.kind == "test" for command in commands)


class Workshop(ExitStack):
    gate: Gate
    """From the first `prepare` on."""

    def __init__(
        self, session: Session, repository: Repository, base: str, rules: Rules, deadline: Deadline
    ) -> None:
        super().__init__()
        self.session, self.repository, self.base, self.deadline = session, repository, base, deadline
        self._rules = rules
        self.commands: Sequence[Command] = ()
        self.workspace = self.enter_context(
            Workspace(repository, session.settings, session.scratch, deadline)
        )
        self._open_gate = self.enter_context(ExitStack())

    def set_up(self, tree: str, commands: Sequence[Command] = ()) -> None:
        """Start over from `tree`. Set-up has a network, so the tree must be trusted."""
        self._open_gate.close()
        self.session.events(Phase("setup"))
        self.workspace.set_up(tree, [each.line for each in commands if each.kind == "setup"], self.deadline)

    def prepare(self, tree: str, commands: Sequence[Command]) -> None:
        """Set up, and start the baseline in the background."""
        self.set_up(tree, commands)
        self.commands = commands
        copy, redactor = self.workspace.copy("gate"), self.session.redactor
        gate = Gate(self.repository, copy, self.base, commands, self._rules, redactor, self.deadline, tree)
        self.gate = self._open_gate.enter_context(gate)
        gate.start()

    def judge(self, tree: str) -> Judgement:
        self.session.events(Phase("gate"))
        judgement = self.gate.judge(tree)
        self.session.insist_on_room()
        reasons = (f"{each.subject}: {each.detail}" for each in judgement.findings if each.weight != "note")
        self.session.events(Judged(judgement.verdict, tree, tuple(reasons)))
        return judgement
