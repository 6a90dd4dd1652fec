"""Each way to install, offline and outside the checkout, ends in a demo that works."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rigs.act import OFFLINE
from tests.support.projects import PATH, git
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig


@pytest.fixture
def run(tmp_path):
    (tmp_path / "home").mkdir()

    def run(*command, **variables):
        env = {"PATH": PATH, "HOME": str(tmp_path / "home"), **OFFLINE, **variables}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_with_pip(run, source, tmp_path, origin):
    wanted = f"git+file://{source}"
    if origin == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", source)
        (wanted,) = tmp_path.glob("greenpatch-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(sys.executable, "-m", "pip", "--python", "venv", "install", wanted)

    assert json.loads(run("venv/bin/greenpatch", "demo", "--json"))["verdict"] == "pass"
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    assert [
        name for name in git(source, "ls-files", "bot").splitlines() if not (packages / name).exists()
    ] == []


def test_the_actions_installer_where_the_first_python_is_too_old(run, source, tmp_path):
    """No Python on the path is new enough, but the runner's tool cache has one."""
    first, cached = tmp_path / "bin", tmp_path / "tools/Python/3.11.0/x64/bin"
    only_pip = f'[[ $* == *"import pip"* || $* == "-m pip "* ]] && exec {sys.executable} "$@"'
    program(first / "python3", only_pip)
    for name in ("bash", "dirname", "mkdir", "cp", "rm", "chmod"):
        (first / name).symlink_to(f"/usr/bin/{name}")
    cached.mkdir(parents=True)
    (cached / "python3").symlink_to(Path(sys.executable).resolve())
    folder = tmp_path / "with space"

    run("bash", source / ".ci/install", folder, PATH=str(first), RUNNER_TOOL_CACHE=str(tmp_path / "tools"))

    assert not any((tmp_path / "home").iterdir())
    assert [*folder.glob("venv/lib/*/site-packages/genai_prices/__pycache__/data.*.pyc")]
    (tmp_path / "json.py").write_text("raise SystemExit('the job supplied a module')")
    demo = run(folder / "bin/greenpatch", "demo", "--json", PYTHONPATH=str(tmp_path))
    assert json.loads(demo)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("runner", "cure", "asked", "notice"),
    [
        ("github-hosted", "sysctl", ["sysctl kernel.apparmor_restrict_unprivileged_userns=0"], False),
        ("github-hosted", "nothing", ["sysctl kernel.apparmor_restrict_unprivileged_userns=0"], True),
        ("self-hosted", "sysctl", [], False),
    ],
)
def test_only_a_hosted_runner_is_changed_for_bubblewrap(run, tmp_path, runner, cure, asked, notice):
    """`sudo` only takes notes here, and `bwrap` works once they hold the cure."""
    (tmp_path / "asked").touch()
    program(tmp_path / "bin/sudo", 'echo "${*:4}" >> asked')
    program(tmp_path / "bin/bwrap", f"grep -q {cure} asked")

    said = run(ROOT / ".ci/enable-bubblewrap", PATH=f"{tmp_path}/bin:{PATH}", RUNNER_ENVIRONMENT=runner)

    assert (tmp_path / "asked").read_text().splitlines() == asked
    assert ("will try Landlock" in said) == notice
