"""What a new user pastes from the README."""

import subprocess

import pytest

from bot.github.action_ref import PLACEHOLDER
from tests.github.scenario import FILES, FIX, FIXED, changing, status, writing
from tests.rigs.act import ACTION, OFFLINE
from tests.support.manual import command_lines, examples
from tests.support.projects import PATH, git

pytestmark = pytest.mark.rig

PASTED = ".github/workflows/pasted.yml"


def test_the_workflow_obeys_the_bots_own_advice_and_opens_a_pull_request(set_up):
    (workflow,) = examples("yaml")
    github, actions = set_up(FILES | {PASTED: workflow.replace(PLACEHOLDER, ACTION)})
    issue = github.open_issue()
    broken = writing(FIX | {"calc.sh": "add() { echo 7; }\n"})
    actions.run(github.label(issue), [broken], path=PASTED, GREENPATCH_MAX_ITERATIONS=1).ended(
        "limit_reached"
    )
    assert "/greenpatch continue" in status(github)

    rest = changing({"calc.sh": FIXED})
    job = actions.run(github.comment(issue, "/greenpatch continue"), rest, path=PASTED)

    assert job.ended("done").outputs["verdict"] == "pass"
    assert len(github.pulls) == 1
    assert actions.run(github.comment(issue, "Thanks."), path=PASTED).skipped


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
