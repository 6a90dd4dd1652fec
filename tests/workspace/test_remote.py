import base64
import shutil
from pathlib import Path

import pytest

from bot.deadline import Deadline
from bot.errors import GitError, LimitReached
from bot.workspace import remote
from bot.workspace.repository import Repository
from tests.support.github import REPOSITORY, TOKEN, GitHub
from tests.support.projects import FIXED, git
from tests.support.sandboxes import until

LOGIN = base64.b64encode(f"x-access-token:{TOKEN}".encode())


@pytest.fixture
def github(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "RETRY_PAUSES_S", (0, 0))
    with GitHub(tmp_path / "github") as server:
        server.git_url = f"{server.url}/{REPOSITORY}.git"
        yield server


@pytest.fixture
def repository(github, tmp_path):
    return Repository.clone(github.git_url, tmp_path / "git", Deadline(), lambda: TOKEN)


def fix(repository, text=FIXED):
    return repository.commit(repository.write("HEAD", {"calc.py": text.encode()}), ["HEAD"], "Fix")


def hook(git_directory, name, script):
    path = git_directory / "hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def command_lines(word):
    """Of the live processes that name `word`."""
    lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            lines.append(path.read_bytes())
        except OSError:
            continue
    return [line for line in lines if word.encode() in line]


@pytest.mark.parametrize("branch", ["fix/#12", "a@b", "feat(x)-y", "feat/機能", "$(id);'x", "-f"])
def test_any_branch_name_that_git_allows_works(repository, branch):
    made = fix(repository)

    repository.push(made, branch, Deadline())

    assert repository.remote_commit(f"refs/heads/{branch}", Deadline()) == made
    assert repository.fetch(branch, Deadline()) == made


@pytest.mark.parametrize("branch", ["a..b", "a b", "x:refs/heads/main", "*", "", "a//b", "x\0"])
def test_other_names_are_refused(project, tmp_path, branch):
    repository = Repository.clone(project, tmp_path / "git", Deadline())

    with pytest.raises(GitError, match="not a name that git allows"):
        repository.push("HEAD", branch, Deadline())


def test_a_branch_is_not_mistaken_for_one_that_ends_like_it(repository):
    repository.push(fix(repository), "x/refs/heads/topic", Deadline())

    assert repository.remote_commit("topic", Deadline()) is None


def test_a_forks_main_is_read_by_its_pull_ref(github, repository):
    main = repository.resolve("main")
    github.open_pull({"calc.py": FIXED}, branch="main", fork=True)

    head = repository.fetch("refs/pull/1/head", Deadline())

    assert repository.read(head, "calc.py") == FIXED.encode()
    assert repository.fetch(head, Deadline()) == head
    assert repository.resolve("main") == repository.remote_commit("main", Deadline()) == main


def test_the_token_is_in_no_file_and_no_argument(github, repository, tmp_path):
    seen = []
    github.inject(lambda: seen.extend(command_lines(github.git_url)), on="git", times=9)

    repository.push(fix(repository), "topic", Deadline())

    stored = [path.read_bytes() for path in (tmp_path / "git").rglob("*") if path.is_file()]
    assert seen
    assert not [text for text in [*seen, *stored] if TOKEN.encode() in text or LOGIN in text]


def test_a_refused_token_is_named_without_a_prompt(github, tmp_path):
    with pytest.raises(GitError, match="refused the token"):
        Repository.clone(github.git_url, tmp_path / "git", Deadline(), lambda: "expired")


def test_the_users_settings_do_not_divert_a_push(github, repository, monkeypatch, tmp_path):
    (tmp_path / ".gitconfig").write_text(f'[url "{tmp_path}/"]\ninsteadOf = {github.url}\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path))
    made = fix(repository)

    repository.push(made, "topic", Deadline())

    assert github.git("rev-parse", "topic") == made


def test_a_rejected_push_fails_with_the_servers_words(github, repository):
    github.reject_pushes("Changes must be signed")

    with pytest.raises(GitError, match="Changes must be signed"):
        repository.push(fix(repository), "topic", Deadline())


def test_a_push_that_is_accepted_but_undone_fails(github, repository):
    hook(Path(github.git("rev-parse", "--absolute-git-dir")), "post-receive", "git branch -D topic")

    with pytest.raises(GitError, match="does not have"):
        repository.push(fix(repository), "topic", Deadline())


def test_a_persons_push_is_never_overwritten(github, repository):
    github.push("topic", {"theirs": "1"})
    theirs = github.git("rev-parse", "topic")

    with pytest.raises(GitError, match="rejected"):
        repository.push(fix(repository), "topic", Deadline())
    assert github.git("rev-parse", "topic") == theirs


@pytest.mark.parametrize("fault", ["lost_reply", "cut", "garbage", "reset", "server_error"])
@pytest.mark.rig
def test_a_push_survives_a_fault_at_any_request(github, repository, fault):
    for request in range(1, 5):
        made = fix(repository, f"{request}")
        github.inject(fault, at=request, on="git")

        repository.push(made, f"topic-{request}", Deadline())

        assert github.git("rev-parse", f"topic-{request}") == made


def test_a_server_that_stays_down_gets_three_tries(github, repository):
    github.inject("server_error", on="git", times=99)
    before = len(github.requests)

    with pytest.raises(GitError, match="502"):
        repository.fetch("main", Deadline())
    assert len(github.requests) - before == 3


def test_a_stalled_server_ends_at_the_deadline_and_leaves_no_process(github, repository):
    deadline = Deadline()
    github.inject(lambda: deadline.cancel() or "stall", on="git")

    with pytest.raises(LimitReached):
        repository.fetch("main", deadline)
    until(lambda: not command_lines(github.git_url))


def test_a_local_clone_can_publish_to_a_server(github, tmp_path):
    git(tmp_path, "clone", "--quiet", github.git("rev-parse", "--absolute-git-dir"), "mine")
    repository = Repository.clone(tmp_path / "mine", tmp_path / "git", Deadline())
    made = fix(repository)

    repository.with_remote(github.git_url, lambda: TOKEN).push(made, "topic", Deadline())

    assert github.git("rev-parse", "topic") == made


def test_a_local_push_adds_a_branch_and_touches_nothing_else(project, tmp_path):
    for name in ("pre-receive", "post-receive", "reference-transaction"):
        hook(project / ".git", name, f"touch {tmp_path}/ran")
    (project / "calc.py").write_text("unsaved work")
    index = (project / ".git/index").read_bytes()
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    made = fix(repository)

    repository.push(made, "greenpatch/fix", Deadline())
    with pytest.raises(GitError, match="checked out"):
        repository.push(made, "main", Deadline())
    shutil.rmtree(tmp_path / "git")

    assert git(project, "show", "greenpatch/fix:calc.py") == FIXED.strip()
    assert (project / "calc.py").read_text() == "unsaved work"
    assert (project / ".git/index").read_bytes() == index
    assert not (tmp_path / "ran").exists()
