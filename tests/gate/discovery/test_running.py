"""The commands that were found, run for real in the sandbox."""

import pytest

from bot.deadline import Deadline
from bot.gate.discovery import find_commands
from bot.settings import Settings
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace
from tests.support.projects import BUGGY, FIXED, NEW_TEST, make_project


@pytest.fixture
def statuses(tmp_path):
    def run(files):
        deadline, settings = Deadline(300), Settings()
        repository = Repository.clone(make_project(tmp_path / "project", files), tmp_path / "git", deadline)
        head = repository.resolve("HEAD")
        commands = find_commands(repository.files(head), lambda path: repository.read(head, path), settings)
        with Workspace(repository, settings, tmp_path / "scratch", deadline) as workspace:
            workspace.set_up(
                head, [command.line for command in commands if command.kind == "setup"], deadline
            )
            checks = [command.line for command in commands if command.kind != "setup"]
            return [workspace.copy("gate").run(line, deadline).status for line in checks]

    return run


@pytest.mark.parametrize(
    ("source", "status"), [({"calc.py": FIXED}, 0), ({"src/calc.py": FIXED}, 0), ({"calc.py": BUGGY}, 1)]
)
def test_a_project_with_no_packaging(statuses, source, status):
    assert statuses(source | {"tests/test_calc.py": NEW_TEST}) == [status]


@pytest.mark.rig
@pytest.mark.parametrize(("source", "gofmt"), [("package calc\n", 0), ("package   calc\n", 1)])
def test_gofmt_fails_when_it_lists_a_file(statuses, ci, source, gofmt):
    assert statuses({"go.mod": "module calc\n", "calc.go": source} | ci("gofmt -l .")) == [0, 0, gofmt]


@pytest.mark.rig
def test_the_steps_of_a_split_script_run_with_its_variables(statuses):
    scripts = '{"scripts": {"test": "npm run lint && CODE=3 node test.js", "lint": "exit 0"}}'
    assert statuses({"package.json": scripts, "test.js": "process.exit(Number(process.env.CODE))"}) == [3, 0]
