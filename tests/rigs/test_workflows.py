"""Every workflow that is shipped or written, and the action, under actionlint and zizmor."""

import shutil
import subprocess

import pytest
import yaml

from bot.github.action_ref import PLACEHOLDER
from bot.settings import INPUTS_VARIABLE
from tests.github.scenario import FILES, FIXING
from tests.rigs.act import ACTION
from tests.support.projects import commit, git
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig

NEWER_THAN_ACTIONLINT = 'unexpected key "queue" for "concurrency"'


def passes(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def lint(*workflows, cwd=ROOT):
    passes("actionlint", "-ignore", NEWER_THAN_ACTIONLINT, *workflows, cwd=cwd)
    passes("zizmor", "--offline", "--pedantic", "--strict-collection", *workflows, cwd=cwd)


def test_the_shipped_workflows(tmp_path):
    lint(*ROOT.glob(".github/workflows/*.yml"))
    for example in ROOT.glob("docs/examples/*.yml"):
        (tmp_path / example.name).write_text(example.read_text().replace(PLACEHOLDER, ACTION))
    lint(*tmp_path.glob("*.yml"))


def test_an_action_that_the_repository_holds_is_run(set_up, source):
    held = {
        f"tools/bot/{name}": (source / name).read_bytes() for name in git(source, "ls-files").splitlines()
    }
    github, actions = set_up(FILES | held, "--action-ref", "./tools/bot")

    actions.run(github.label(github.open_issue()), FIXING).ended("done")

    assert len(github.pulls) == 1


@pytest.mark.parametrize(
    "flags", [[], ["--label", "it's ours", "--assignee", "helper", "--model", "ollama:x"]]
)
def test_what_init_writes_and_its_inputs_against_the_action(greenpatch, project, flags):
    shutil.copy(ROOT / "action.yml", project)
    commit(project, {".github/workflows/ci.yml": "name: CI\non: push"} if flags else {})
    greenpatch("init", "--action-ref", "./", *flags, cwd=project)
    lint(".github/workflows/greenpatch.yml", cwd=project)


def test_the_action(tmp_path):
    passes("zizmor", "--offline", "--pedantic", "--strict-collection", "action.yml", cwd=ROOT)
    steps = yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"]
    for step in filter(lambda step: "run" in step, steps):
        (tmp_path / "step.sh").write_text(step["run"])
        passes("shellcheck", "--shell", "bash", "step.sh", cwd=tmp_path)
    assert [step["id"] for step in steps if INPUTS_VARIABLE in step.get("env", ())] == ["run"]
