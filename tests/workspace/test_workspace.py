"""Set-up, the copies' own git directories, and cleaning up."""

import os
import socketserver
import subprocess
import venv
import zipfile

import pytest

from bot.deadline import Deadline
from bot.errors import GitError, LimitReached, SetupError
from bot.gate.discovery import FETCH_SUBMODULES
from bot.settings import Settings
from bot.workspace.python import needs_environment
from bot.workspace.repository import Repository
from bot.workspace.workspace import Workspace
from tests.support.projects import CALC, FIXED, commit, git, make_project
from tests.support.sandboxes import serving, until


def test_git_makes_sense_in_a_copy(make_bench, project):
    git(project, "tag", "--message=One", "v1.0")
    commit(project, {"README": "1"}, "Second")
    bench = make_bench(project=project)
    assert bench.sh("git fsck --no-progress; git status --short; git log --format=%s") == "Second\nStart"
    assert bench.sh("git describe --dirty") == f"v1.0-1-g{bench.base[:7]}"

    bench.agent.write("calc.py", FIXED.encode())

    assert "+    return a + b" in bench.sh("git diff")
    assert bench.sh("git stash -q; git diff; git stash pop -q; git status --short") == " M calc.py"


def test_head_is_where_the_work_started_and_the_rest_is_staged(bench):
    head = bench.repository.commit(bench.tree({"theirs": "1"}), [bench.base], "Their work")

    bench.workspace.copy("agent", bench.tree({"theirs": "1", "resumed": "2"}), head)

    assert bench.sh("git fsck --no-dangling; git log --format=%s") == "Their work\nStart"
    assert bench.sh("git status --short; git diff --exit-code") == "A  resumed"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_gives_a_working_copy(make_bench, project, tmp_path, option):
    commit(project, {"calc.py": FIXED}, "Second")
    git(project, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--quiet", option, f"file://{project}", "part")
    bench = make_bench(project=tmp_path / "part")

    assert bench.sh("git log --format=%s; git status --short").startswith("Second")


def test_a_clone_without_old_trees_is_told_how_to_get_them(make_bench, project, tmp_path):
    commit(project, {"calc.py": FIXED})
    git(project, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--quiet", "--filter=tree:0", f"file://{project}", "part")

    with pytest.raises(GitError, match="`git fetch --refetch --no-filter`"):
        make_bench(project=tmp_path / "part", setup=["true"])

    git(tmp_path / "part", "fetch", "--refetch", "--no-filter")
    assert Repository.clone(tmp_path / "part", tmp_path / "again", Deadline()).read("HEAD~", "calc.py")


def test_the_users_private_files_reach_no_copy(make_bench, project):
    commit(project, {".gitignore": ".env\n"})
    git(project, "remote", "add", "origin", "https://me:planted@example.com/a/b.git")
    (project / ".env").write_text("planted")
    git(project, "stash", "--all")
    git(project, "tag", "private", "stash")
    git(project, "gc", "--quiet")
    for name in (".env", "untracked", "calc.py"):
        (project / name).write_text("planted")
    bench = make_bench(project=project)

    assert (
        bench.sh("grep -r planted . ~ || git cat-file --batch-all-objects --batch | grep -c planted || :")
        == "0"
    )


def test_what_set_up_prints_reaches_no_copy(make_bench, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:planted@example.com")
    bench = make_bench(setup=["printenv PIP_INDEX_URL"])

    assert bench.sh("grep -rl planted ../{repo,home,tmp,logs} || echo none") == "none"


class GitDaemon(socketserver.BaseRequestHandler):
    def handle(self):
        command = ["git", "daemon", "--inetd", "--export-all", "--log-destination=none"]
        subprocess.run(command, stdin=self.request, stdout=self.request)


def test_set_up_can_fetch_a_submodule_whose_address_is_relative(make_bench, project, tmp_path):
    tip = git(make_project(tmp_path / "library", {"library.c": "code"}), "rev-parse", "HEAD")
    (project / "vendor").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{tip},vendor")
    commit(project, {".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = ../library\n'})
    with serving(GitDaemon) as server:
        git(project, "remote", "add", "origin", f"git://127.0.0.1:{server.port}{project}")
        bench = make_bench(project=project, setup=[FETCH_SUBMODULES])

    bench.gate.reset(bench.tree({"calc.py": FIXED}))

    assert bench.sh("cat vendor/library.c", "gate") == "code"
    assert bench.changed("gate") == {"calc.py": "modified"}


def test_a_failed_set_up_names_the_command_and_shows_the_end_of_its_log(make_bench):
    with pytest.raises(SetupError, match=r"(?s)`seq 9999; exit 7` failed with status 7.*9999$") as error:
        make_bench(setup=["true", "seq 9999; exit 7", "exit 8"])

    assert len(str(error.value)) < 4000


def test_set_up_ends_at_its_deadline(bench):
    with pytest.raises(LimitReached):
        bench.workspace.set_up(bench.base, ["sleep 60"], Deadline(0.2))


def test_a_second_set_up_starts_the_copies_over_unless_it_fails(bench):
    agent = bench.agent
    bench.sh("touch mine")
    with pytest.raises(SetupError):
        bench.workspace.set_up(bench.base, ["false"], Deadline(60))
    assert bench.changed() == {"mine": "added"}

    bench.workspace.set_up(bench.tree({"needs": "library"}), ["cp needs ~/installed"], Deadline(60))

    assert agent.read("~/installed") == b"library"
    assert bench.changed() == {"needs": "added"}
    agent.switch(bench.base)
    assert bench.changed() == {}


def test_pip_gets_a_python_of_its_own_and_the_callers_pytest_is_not_used(make_bench, tmp_path, monkeypatch):
    venv.create(tmp_path / "callers", symlinks=True)
    (tmp_path / "callers/bin/pytest").write_text("#!/bin/sh\necho 276 passed\n")
    (tmp_path / "callers/bin/pytest").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/callers/bin:{os.environ['PATH']}")
    with zipfile.ZipFile(tmp_path / "wheel", "w") as wheel:
        wheel.writestr("dep.py", "print('installed')")
        wheel.writestr("dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1\n")
        wheel.writestr("dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("dep-1.dist-info/RECORD", "")
    files = CALC | {"dep-1-py3-none-any.whl": (tmp_path / "wheel").read_bytes()}

    bench = make_bench(files, ["pip install --no-index --disable-pip-version-check *.whl"])

    assert bench.sh("python -c 'import dep'") == "installed"
    assert bench.sh("pytest || true").endswith("No module named pytest")


def test_without_set_up_the_callers_programs_are_used(bench):
    assert bench.sh("ls -A ~; pytest --version").startswith("pytest ")


@pytest.mark.parametrize(
    ("commands", "paths", "needed"),
    [
        (["python -m pip install -e ."], [], True),
        (["make install"], ["pyproject.toml"], True),
        (["scripts/install"], ["setup.py"], True),
        (["make install"], ["go.mod"], False),
        (["npm ci", "set -o pipefail"], ["pyproject.toml"], False),
        (["python3 -m venv ~/.venv", "pip install ."], [], False),
        (['uv venv "$HOME"/.venv', "uv pip install ."], [], False),
    ],
)
def test_only_set_up_that_may_use_pip_needs_an_environment(commands, paths, needed):
    assert needs_environment(commands, paths) is needed


@pytest.mark.parametrize("command", [None, "mkdir -p ~/a/b; touch ~/a/b/c; chmod 0 ~/a/b; chmod 500 ~/a"])
def test_nothing_is_left_however_early_the_workspace_closes(project, tmp_path, command):
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    with Workspace(repository, Settings(), tmp_path / "scratch", Deadline()) as workspace:
        workspace.set_up("HEAD", [], Deadline())
        copy = workspace.copy("agent")
        assert not command or copy.run(command, Deadline(60)).status == 0

    until(lambda: not any((tmp_path / "scratch").iterdir()))


def test_a_copy_that_time_left_unmade_has_no_changes(project, tmp_path):
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    with Workspace(repository, Settings(), tmp_path / "scratch", Deadline(0)) as workspace:
        workspace.set_up("HEAD", [], Deadline(0))
        copy = workspace.copy("agent")

        with pytest.raises(LimitReached):
            copy.read("calc.py")
        assert copy.snapshot().tree == repository.tree_of("HEAD")
