"""`fix ISSUE_URL` and `--publish`."""

import pytest

from bot.errors import InputError
from bot.github.local import origin_address
from tests.github.scenario import BRANCH, FIXED, FIXING, show
from tests.support.github import PERSONAL_TOKEN, REPOSITORY
from tests.support.model_server import ModelServer
from tests.support.projects import commit, git


@pytest.fixture
def checkout(github, tmp_path):
    git(tmp_path, "clone", "--quiet", github.bare, "checkout")
    git(tmp_path / "checkout", "remote", "set-url", "origin", f"{github.url}/{REPOSITORY}.git")
    return tmp_path / "checkout"


@pytest.fixture
def fix(github, greenpatch, checkout):
    def run(*arguments, script=()):
        env = {"GITHUB_SERVER_URL": github.url, "GITHUB_API_URL": github.api_url, "GH_TOKEN": PERSONAL_TOKEN}
        with ModelServer(list(script)) as model:
            return greenpatch("fix", "--json", *arguments, cwd=checkout, env=env | model.env()).json, model

    return run


def test_an_issue_is_read_by_its_address_and_its_fix_published(github, fix):
    issue = github.open_issue()
    github.comment(issue, "It began last week.", by="alice")

    result, model = fix(github.issues[issue]["html_url"], "--publish", script=FIXING)

    assert "It began last week." in model.requests[0].last_text
    assert (result["pull_request"], show(github, BRANCH, "calc.sh")) == (github.pulls[2]["html_url"], FIXED)
    assert github.pulls[2]["body"].startswith("Closes #1.")


def test_the_token_goes_to_no_other_host(github, fix):
    address = github.issues[github.open_issue()]["html_url"].replace("127.0.0.1", "localhost")
    result, _ = fix(address)
    assert "GITHUB_SERVER_URL" in result["message"]
    assert github.requests == []


def test_commits_that_were_never_pushed_are_not_published_along_with_the_fix(fix, checkout):
    commit(checkout, {"private.txt": "Not yet\n"})
    result, model = fix("add() subtracts", "--publish")
    assert (result["outcome"], model.requests) == ("error", [])
    assert "Push them first" in result["message"]


@pytest.mark.parametrize(
    "origin",
    [
        "https://github.com/acme/calc.js",
        "git@github.com:acme/calc.js.git",
        "ssh://git@GitHub.com:22/acme/calc.js/",
    ],
)
def test_an_origin_names_its_repository(origin):
    assert origin_address(origin).url == "https://github.com/acme/calc.js"


@pytest.mark.parametrize("origin", [None, "/srv/calc", "https://github.com.example.org/acme/calc"])
def test_an_origin_elsewhere_is_refused(origin):
    with pytest.raises(InputError, match=r"(?i)github"):
        origin_address(origin)
