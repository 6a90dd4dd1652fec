import pytest

from bot.gate.discovery import find_commands
from bot.settings import Settings


class Found:
    """The lines that were found for an inline project, by kind."""

    def __init__(self, files, **settings):
        content = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
        self.commands = find_commands(content, content.get, Settings(**settings))
        self.sources = {command.line: command.source for command in self.commands}
        self.setup, self.build, self.test, self.lint = (
            [command.line for command in self.commands if command.kind == kind]
            for kind in ("setup", "build", "test", "lint")
        )


@pytest.fixture(scope="session")
def find():
    return Found


@pytest.fixture(scope="session")
def ci():
    def workflow(*lines, name="ci"):
        steps = "".join(f"      - run: |\n          {line}\n" for line in lines)
        return {f".github/workflows/{name}.yml": f"on: push\njobs:\n  main:\n    steps:\n{steps}"}

    return workflow
