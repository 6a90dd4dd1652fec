"""Every workflow that is shipped or written, and the action, under actionlint and zizmor."""

import shutil
import subprocess

import pytest
import yaml

from bot.settings import INPUTS_VARIABLE
from tests.support.projects import commit
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig

NEWER_THAN_ACTIONLINT = 'unexpected key "queue" for "concurrency"'
SHIPPED = [*ROOT.glob(".github/workflows/*.yml"), *ROOT.glob("docs/examples/*.yml")]


def passes(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def lint(*workflows, cwd=ROOT):
    passes("actionlint", "-ignore", NEWER_THAN_ACTIONLINT, *workflows, cwd=cwd)
    passes("zizmor", "--offline", "--pedantic", "--strict-collection", *workflows, cwd=cwd)


def test_the_shipped_workflows():
    assert len(SHIPPED) >= 3
    lint(*SHIPPED)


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
