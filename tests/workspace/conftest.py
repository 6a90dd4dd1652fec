from contextlib import ExitStack

import pytest

from bot.deadline import Deadline
from bot.settings import Settings
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace
from tests.support.projects import CALC, make_project


class Bench:
    """A project, the harness's clone of it, and a workspace that has been set up."""

    def __init__(self, project, repository, workspace, deadline):
        self.deadline = deadline
        self.project, self.repository, self.workspace = project, repository, workspace
        self.base = repository.resolve("HEAD")

    @property
    def agent(self):
        return self.workspace.copy("agent")

    @property
    def gate(self):
        return self.workspace.copy("gate")

    def sh(self, command, copy="agent"):
        ran = self.workspace.copy(copy).run(f"set -e\n{command}", Deadline(60))
        output = ran.log.read_text().rstrip()
        assert ran.status == 0, output
        return output

    def tree(self, files):
        encoded = {path: None if text is None else text.encode() for path, text in files.items()}
        return self.repository.write(self.base, encoded)

    def changed(self, copy="agent"):
        tree = self.workspace.copy(copy).snapshot().tree
        return {change.path: change.status for change in self.repository.changes(self.base, tree)}


@pytest.fixture
def make_bench(tmp_path):
    with ExitStack() as stack:

        def make(files=CALC, setup=(), sandbox="auto", project=None):
            project = project or make_project(tmp_path / "project", files)
            deadline = Deadline(240)
            repository = Repository.clone(project, tmp_path / "git", deadline)
            workspace = Workspace(repository, Settings(sandbox=sandbox), tmp_path / "scratch", deadline)
            stack.enter_context(workspace).set_up("HEAD", setup, deadline)
            return Bench(project, repository, workspace, deadline)

        yield make


@pytest.fixture
def bench(make_bench):
    return make_bench()
