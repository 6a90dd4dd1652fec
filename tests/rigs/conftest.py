import shutil

import pytest

from tests.rigs.act import ACTION, Actions
from tests.support.github import GitHub
from tests.support.projects import commit, git, make_project
from tests.support.reference import ROOT

SHIPPED = (
    *("bot", ".ci", "action.yml", "requirements.lock", "Dockerfile", ".dockerignore"),
    *("pyproject.toml", "README.md", "LICENSE", ".gitignore"),
)


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """This project in a git repository of its own, without its tests and caches."""
    folder = tmp_path_factory.mktemp("source") / "greenpatch"
    folder.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    make_project(folder, {})
    git(folder, "clean", "-qdfx")
    return folder


@pytest.fixture
def set_up(tmp_path, source, greenpatch, request):
    """Puts files on the stand-in for GitHub, with what `greenpatch init` writes for them."""

    def start(files, *flags):
        github = GitHub(tmp_path / "github", files).__enter__()
        request.addfinalizer(github.__exit__)
        done = greenpatch("init", "--action-ref", ACTION, *flags, cwd=github.work)
        assert done.code == 0, done.stderr
        commit(github.work, {}, "Add Greenpatch")
        git(github.work, "push", "--quiet", github.bare, "main")
        return github, Actions(tmp_path / "actions", source, github)

    return start
