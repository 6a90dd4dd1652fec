import pytest

from bot.deadline import Deadline
from bot.errors import GitError
from bot.workspace.checkout import Identity
from bot.workspace.repository import FileChange, Repository
from tests.support.projects import BUGGY, FIXED, commit, git, make_project

ODD_FILES = {
    "calc.py": None,
    "moved.py": BUGGY.encode(),
    "copied.py": BUGGY.encode(),
    "logo.png": b"\x89PNG\0\xff\r\n",
    "é x.txt": b"one\r\ntwo ",
    'tab\t"quote"\nline': b"x\n",
    "latin-\udce9.txt": b"caf\xe9\n",
}


@pytest.fixture
def clone(tmp_path):
    return lambda source, name="git": Repository.clone(source, tmp_path / name, Deadline())


@pytest.fixture
def repository(clone, project):
    return clone(project)


def test_files_are_listed_and_read_from_a_tree(repository):
    assert repository.files("HEAD")["calc.py"] == len(BUGGY)
    assert repository.read("HEAD", "calc.py") == BUGGY.encode()
    assert repository.read(repository.write(None, {"empty": b""}), "empty") == b""


@pytest.mark.parametrize("path", ["missing", "tests", "", "../calc.py", "./calc.py", "calc.py\0"])
def test_what_is_not_a_file_reads_as_none(repository, path):
    assert repository.read("HEAD", path) is None


def test_grep_takes_words_literally_and_stops_at_the_limit(repository):
    tree = repository.write(None, {"é.py": b"a.b\naxb\n--c\na.bc\na.b\n", "blob": b"\0a.b"})

    assert repository.grep(tree, ["a.b", "--c"], 2) == [("é.py", 1, "a.b"), ("é.py", 3, "--c")]
    assert repository.grep(tree, ["", "absent"], 5) == []


def test_changes_count_lines_and_bytes(repository):
    tree = repository.write("HEAD", {"calc.py": FIXED.encode(), "tests/test_calc.py": None, "é x": b"\0\1"})

    assert repository.changes("HEAD", tree) == [
        FileChange("calc.py", "modified", 1, 1, len(FIXED), binary=False),
        FileChange("tests/test_calc.py", "deleted", 0, 5, 0, binary=False),
        FileChange("é x", "added", 0, 0, 2, binary=True),
    ]


def test_a_patch_restores_renames_binaries_and_odd_names_exactly(repository):
    tree = repository.write("HEAD", ODD_FILES)

    assert {change.path for change in repository.changes("HEAD", tree)} == set(ODD_FILES)
    assert repository.apply("HEAD", repository.patch("HEAD", tree)) == tree
    assert repository.apply(tree, b"") == tree


def test_a_patch_applies_where_the_tree_moved_on_unless_it_conflicts(repository):
    def tree(text):
        return repository.write(None, {"list": text.replace(" ", "\n").encode()})

    patch = repository.patch(tree("a b c d "), tree("A b c d "))

    assert repository.apply(tree("a b c D "), patch) == tree("A b c D ")
    with pytest.raises(GitError, match="list"):
        repository.apply(tree("x b c d "), patch)


def test_diff_takes_paths_literally(repository):
    tree = repository.write("HEAD", {"*.py": b"star\n", "calc.py": FIXED.encode()})

    assert "+star" in repository.diff("HEAD", tree, ["*.py"])
    assert "calc.py" not in repository.diff("HEAD", tree, ["*.py"])


def test_a_file_and_a_folder_can_take_each_others_place(repository):
    files = {"calc.py/inner": b"1", "calc.py": None, "tests": b"2", "tests/test_calc.py": None}
    tree = repository.write("HEAD", files)

    assert set(repository.files(tree)) == {".github/greenpatch.toml", "calc.py/inner", "tests"}
    assert repository.graft(tree, "HEAD", files) == repository.tree_of("HEAD")


def test_graft_takes_only_the_named_paths(repository):
    source = repository.write("HEAD", {"calc.py": b"new", "added": b"new", "tests/test_calc.py": None})

    tree = repository.graft("HEAD", source, ["added", "tests/test_calc.py", "nowhere"])

    assert tree == repository.write("HEAD", {"added": b"new", "tests/test_calc.py": None})


def test_an_executable_stays_one_when_it_is_rewritten(clone, project):
    (project / "calc.py").chmod(0o755)
    commit(project, {})
    repository = clone(project)

    assert repository.trees.entries(repository.write("HEAD", {"calc.py": b"1"}))["calc.py"].mode == 0o100755


def test_a_merge_with_a_conflict_gives_markers_and_then_a_commit_with_two_parents(clone, project):
    start = git(project, "rev-parse", "HEAD")
    ours = commit(project, {"calc.py": FIXED, ".gitattributes": "calc.py merge=union\n"})
    git(project, "checkout", "--quiet", start)
    theirs = commit(project, {"calc.py": BUGGY.replace("-", "*"), "é x.txt": "new\n"})
    repository = clone(project)

    tree, conflicts = repository.merge(ours, theirs)
    resolved = repository.commit(repository.write(tree, {"calc.py": FIXED.encode()}), [ours, theirs], "Merge")

    assert conflicts == ["calc.py"]
    assert b"<<<<<<<" in repository.read(tree, "calc.py")
    assert repository.read(resolved, "é x.txt") == b"new\n"
    assert [repository.resolve(f"{resolved}^{n}") for n in (1, 2)] == [ours, theirs]


@pytest.mark.parametrize("depth", [[], ["--depth=2", "--no-single-branch"]], ids=["full", "shallow"])
def test_commits_that_the_base_gained_are_no_part_of_a_change(clone, project, tmp_path, depth):
    fork = commit(project, {"older": "1"})
    git(project, "checkout", "--quiet", "-b", "topic")
    commit(project, {"calc.py": FIXED})
    git(project, "checkout", "--quiet", "main")
    commit(project, {"upstream": "1"})
    git(tmp_path, "clone", "--quiet", *depth, "--branch=topic", f"file://{project}", "theirs")
    history = git(tmp_path / "theirs", "rev-list", "--all")
    repository = clone(tmp_path / "theirs")

    assert repository.merge_base("origin/main", "HEAD") == fork
    assert [change.path for change in repository.changes(fork, "HEAD")] == ["calc.py"]
    repository.push(repository.commit("HEAD", ["HEAD"], "More"), "more", Deadline())
    assert git(tmp_path / "theirs", "rev-list", "more~", "origin/main") == history


def test_a_clone_too_shallow_for_a_merge_base_says_so(clone, project, tmp_path):
    git(project, "branch", "old")
    commit(project, {"calc.py": FIXED})
    git(tmp_path, "clone", "--quiet", "--depth=1", "--no-single-branch", f"file://{project}", "shallow")

    with pytest.raises(GitError, match="--unshallow"):
        clone(tmp_path / "shallow").merge_base("origin/old", "HEAD")


def test_subjects_and_churn_come_from_the_latest_commits(clone, project):
    commit(project, {"calc.py": "1", "é": "1"}, "fix: one\n\nBody")
    commit(project, {"calc.py": "2"}, "feat: 二")
    repository = clone(project)

    assert repository.subjects("HEAD", 2) == ["feat: 二", "fix: one"]
    assert repository.churn("HEAD", 2) == {"calc.py": 2, "é": 1}


def test_a_commit_keeps_its_message_and_author(repository, project):
    made = repository.commit("HEAD", ["HEAD"], "--amend $(x)\n\n# Why\0\n", Identity("Zoë", "z@example.com"))
    repository.push(made, "topic", Deadline())

    assert (
        git(project, "log", "-1", "--format=%an %ae %B", "topic") == "Zoë z@example.com --amend $(x)\n\n# Why"
    )


@pytest.mark.parametrize("revision", ["nowhere", "--all", "HEAD^{tree}", ""])
def test_what_is_not_a_commit_is_named(repository, revision):
    with pytest.raises(GitError, match="is not a commit"):
        repository.resolve(revision)


def test_the_users_git_settings_change_nothing(clone, project, tmp_path, monkeypatch):
    def results(repository):
        tree = repository.write("HEAD", ODD_FILES)
        made = repository.commit(tree, ["HEAD"], "Odd")
        return tree, repository.patch("HEAD", made), repository.churn(made, 1)

    plain = results(clone(project, "plain"))
    (tmp_path / "attributes").write_text("* text -diff\n")
    (tmp_path / ".gitconfig").write_text(
        f"[core]\nautocrlf = true\nattributesFile = {tmp_path}/attributes\n"
        "[commit]\ngpgSign = true\n[diff]\nnoPrefix = true\nexternal = false\n[log]\nshowSignature = true\n"
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=0")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))

    assert results(clone(project, "configured")) == plain


def test_a_linked_work_tree_and_sha256_are_cloned(clone, tmp_path):
    git(tmp_path, "init", "--quiet", "--object-format=sha256", "new")
    make_project(tmp_path / "new")
    git(tmp_path / "new", "worktree", "add", "--quiet", "--detach", "../linked")
    head = commit(tmp_path / "linked", {"calc.py": FIXED})
    repository = clone(tmp_path / "linked")

    assert repository.resolve("HEAD") == head
    assert "calc.py" not in repository.files(repository.write("HEAD", {"calc.py": None}))
