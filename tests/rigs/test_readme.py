"""What a new user pastes from the README."""

import subprocess

import pytest

from tests.github.scenario import FILES, FIXING
from tests.rigs.act import OFFLINE
from tests.support.manual import command_lines, examples
from tests.support.projects import PATH, git

pytestmark = pytest.mark.rig


def test_the_workflow_opens_a_pull_request(set_up):
    (workflow,) = examples("yaml")
    github, actions = set_up(FILES | {".github/workflows/pasted.yml": workflow})

    job = actions.run(github.label(github.open_issue()), FIXING, path=".github/workflows/pasted.yml")

    assert job.ended("done").outputs["verdict"] == "pass"
    assert len(github.pulls) == 1


def test_the_first_command_runs_the_demo(source, tmp_path):
    git(tmp_path, "clone", source, "clone")
    env = {"PATH": PATH, "HOME": str(tmp_path), **OFFLINE}

    done = subprocess.run(
        ["sh", "-c", command_lines("python3")[0]],
        cwd=tmp_path / "clone",
        env=env,
        capture_output=True,
        text=True,
    )

    assert "**Verdict: pass.**" in done.stdout, done.stderr
