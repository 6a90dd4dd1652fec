"""Commands see real files, and the commit has pointers whose objects reach the remote."""

import shutil

import pytest

from bot.deadline import Deadline
from bot.errors import InputError
from bot.workspace.attributes import Attributes
from bot.workspace.repository import Repository
from bot.workspace.trees import FILE, Entry
from tests.support.fixing import DONE, FIX, QUICK, STOP, Scenario
from tests.support.github import REPOSITORY, TOKEN, GitHub, lfs
from tests.support.github.lfs import pointer
from tests.support.model_server import call
from tests.support.projects import CALC, commit, git, make_project

RULES = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}
OLD, NEW = b"\0old data", b"\0new data"
READS_BOTH = (
    "import unittest\n\n\nclass T(unittest.TestCase):\n    def test_data(self):\n"
    f"        self.assertEqual(open('old.bin', 'rb').read() + open('new.bin', 'rb').read(), {OLD + NEW})\n"
)


@pytest.fixture
def lfs_project(tmp_path):
    project = make_project(tmp_path / "lfs", QUICK | RULES)
    git(project, "lfs", "install", "--local")
    commit(project, {"old.bin": OLD})
    return project


@pytest.mark.rig
def test_tests_read_real_files_and_a_new_one_survives_a_stop_and_reaches_the_branch(greenpatch, lfs_project):
    scenario = Scenario(greenpatch, lfs_project)
    write_test = call("write", path="test_data.py", content=READS_BOTH)
    scenario([call("bash", command=r"printf '\0new data' > new.bin"), write_test, STOP])

    result = scenario([FIX, DONE], command=["continue"])

    assert (result["outcome"], result["verdict"]) == ("done", "pass")
    assert git(lfs_project, "show", f"{result['branch']}:new.bin") == pointer(NEW).strip()
    git(lfs_project, "switch", result["branch"])
    assert (lfs_project / "new.bin").read_bytes() == NEW
    assert git(lfs_project, "status", "--short") == ""


@pytest.mark.rig
def test_objects_come_from_and_go_to_the_remote_whatever_lfsconfig_names(tmp_path):
    elsewhere = {".lfsconfig": "[lfs]\nurl = file:///nowhere\npushurl = file:///nowhere\n"}
    with GitHub(tmp_path / "github", CALC | RULES | elsewhere) as github:
        github.push("main", {"old.bin": lfs.store(github, OLD)})
        url = f"{github.url}/{REPOSITORY}.git"
        repository = Repository.clone(url, tmp_path / "git", Deadline(), lambda: TOKEN)
        attributes = Attributes(repository, repository.trees.entries("HEAD"))
        (tmp_path / "copy").mkdir()

        attributes.check_out("HEAD", tmp_path / "copy", tmp_path / "index", Deadline())
        added = attributes.added({"new.bin": Entry(FILE, repository.trees.blob(NEW))}, {})
        repository.push(
            repository.commit(repository.trees.edit("HEAD", added), ["HEAD"], "Add"), "x", Deadline()
        )

    assert (tmp_path / "copy/old.bin").read_bytes() == OLD
    assert git(github.bare, "show", "x:new.bin") == pointer(NEW).strip()
    assert list(github.lfs_objects.values()) == [OLD, NEW]


@pytest.mark.rig
def test_a_missing_object_stops_the_run_before_any_spend_unless_it_is_excluded(greenpatch, lfs_project):
    shutil.rmtree(lfs_project / ".git/lfs/objects")
    (lfs_project / "old.bin").write_text(pointer(OLD))
    scenario = Scenario(greenpatch, lfs_project)

    stopped = scenario([])
    assert (stopped["outcome"], scenario.requests) == ("error", [])
    assert "git lfs pull" in stopped["message"]
    assert "old.bin" in stopped["message"]

    commit(lfs_project, {".lfsconfig": "[lfs]\nfetchexclude = old.bin\n"})
    branch = scenario([FIX, DONE])["branch"]
    assert git(lfs_project, "diff", "--name-only", "main", branch) == "calc.py\ntest_new.py"


@pytest.mark.rig
def test_a_change_of_the_patterns_moves_files_into_lfs_and_out_of_it(make_bench, lfs_project):
    commit(lfs_project, {"raw.dat": NEW, ".lfsconfig": "[lfs]\nfetchexclude = *.dat\n"})
    bench = make_bench(project=lfs_project)

    bench.sh("git lfs untrack '*.bin'; git lfs track '*.dat'")
    tree = bench.agent.snapshot().tree
    bench.gate.reset(tree)

    stored = bench.repository.read(tree, "old.bin"), bench.repository.read(tree, "raw.dat")
    assert stored == (OLD, pointer(NEW).encode())
    assert (bench.gate.read("old.bin"), bench.gate.read("raw.dat")) == (OLD, NEW)


@pytest.mark.rig
def test_a_secret_in_an_lfs_file_fails_the_change(greenpatch, lfs_project):
    leak = call("bash", command='echo "$DEPLOY" > new.bin')
    scenario = Scenario(greenpatch, lfs_project)

    result = scenario([FIX, leak, DONE, DONE], "--pass-env", "DEPLOY", env={"DEPLOY": "k7Rq2mXw9Lp4Zt8Vn5Bc"})

    assert [(each["kind"], each["subject"]) for each in result["gate"]["findings"]] == [("secret", "new.bin")]
    assert result["branch"] is None


@pytest.fixture
def no_program(monkeypatch):
    monkeypatch.setattr("bot.workspace.lfs.is_installed", lambda: False)


def test_without_the_program_lfs_files_stop_the_run(make_bench, no_program):
    with pytest.raises(InputError, match="`git-lfs` is not installed"):
        make_bench(CALC | RULES | {"old.bin": pointer(OLD)})


def test_a_pattern_that_no_file_matches_needs_no_program(make_bench, no_program):
    bench = make_bench(CALC | RULES)

    bench.sh("echo >> calc.py; git add .")

    assert bench.changed() == {"calc.py": "modified"}
