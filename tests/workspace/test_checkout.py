import pytest

from bot.errors import GitError, InputError
from bot.workspace.checkout import Checkout, Identity
from tests.support.projects import git


def test_a_checkout_is_found_from_a_folder_inside_it(project):
    git(project, "branch", "feat/機能")
    git(project, "config", "user.name", "Zoë")
    git(project, "config", "user.email", "z@example.com")

    checkout = Checkout.find(project / "tests")

    assert (checkout.root, checkout.head) == (project, git(project, "rev-parse", "HEAD"))
    assert (checkout.branch, checkout.branches) == ("main", ["feat/機能", "main"])
    assert checkout.identity == Identity("Zoë", "z@example.com")


def test_a_new_file_makes_it_dirty_and_looking_writes_nothing(project):
    (project / "calc.py").touch()
    index = (project / ".git/index").read_bytes()
    assert not Checkout(project).dirty

    (project / "new").touch()

    assert Checkout(project).dirty
    assert (project / ".git/index").read_bytes() == index


def test_the_origin_comes_without_its_login(project):
    assert Checkout(project).origin_url is None

    git(project, "remote", "add", "origin", "https://me:dummy@example.com/a/b.git")

    assert Checkout(project).origin_url == "https://example.com/a/b.git"


def test_any_of_gits_ways_to_name_a_commit_works(project):
    git(project, "tag", "--message=One", "v1")

    assert {Checkout(project).resolve(name) for name in ("v1", "main", ":/Start")} == {Checkout(project).head}


@pytest.mark.parametrize("revision", ["origin/main", "--all", "HEAD:calc.py", "@{upstream}", "^HEAD"])
def test_an_unknown_revision_is_named(project, revision):
    with pytest.raises(InputError, match="is not a commit"):
        Checkout(project).resolve(revision)


def test_a_folder_without_a_repository_or_a_commit_is_explained(tmp_path):
    with pytest.raises(InputError, match="not in a git checkout"):
        Checkout.find(tmp_path)

    git(tmp_path, "init", "--quiet")

    with pytest.raises(InputError, match="no commit yet"):
        _ = Checkout.find(tmp_path).head


def test_a_machine_without_git_is_told_so(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))

    with pytest.raises(GitError, match="needs `git`"):
        Checkout(project).resolve("HEAD")
