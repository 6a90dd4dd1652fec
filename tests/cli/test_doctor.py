import json
import socket

import pytest

from bot.github import workflow
from bot.github.action_ref import PLACEHOLDER
from bot.settings import CONFIG_PATH, Settings
from tests.support.projects import CONFIG, commit, git
from tests.support.site import site

KEY = "stand-in-key-0123456789"
REPOSITORY = "/api/v3/repos/acme/calc"


def reply(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value).encode()


READY = {
    "/v1/models": reply({"data": []}),
    REPOSITORY: reply({"permissions": {"push": True}}),
    f"{REPOSITORY}/actions/permissions/workflow": reply({"can_approve_pull_request_reviews": True}),
    f"{REPOSITORY}/actions/secrets/GREENPATCH_API_KEY": reply({"name": "GREENPATCH_API_KEY"}),
    f"{REPOSITORY}/labels/greenpatch": reply({"name": "greenpatch"}),
}


@pytest.fixture
def doctor(greenpatch, project):
    """Both services are one site that answers GET alone, so nothing can be spent or written."""

    def run(*flags, pages=READY, **variables):
        with site(pages) as (host, _):
            git(project, "config", "remote.origin.url", f"http://{host}/acme/calc.git")
            env = {"GITHUB_SERVER_URL": f"http://{host}", "GITHUB_TOKEN": "ghp_standInToken0123456789"}
            env |= {"GREENPATCH_BASE_URL": f"http://{host}", "GREENPATCH_API_KEY": KEY}
            return greenpatch("doctor", *flags, cwd=project, env=env | variables)

    return run


def said(done, name, status):
    return "\n".join(c["detail"] for c in done.json["checks"] if (c["name"], c["status"]) == (name, status))


def test_all_is_well(doctor, project):
    commit(project, {workflow.PATH: "on: issues"})
    done = doctor("--json")
    assert (done.code, done.json["ok"]) == (0, True)
    assert {check["status"] for check in done.json["checks"]} == {"ok"}
    assert said(done, "gate", "ok") == "`python -m pytest -q` passes (1 passed, 0 failed)."
    assert len(said(done, "permissions", "ok").splitlines()) == 4


def test_every_fault_is_reported_at_once_with_its_remedy(doctor, project):
    commit(project, {CONFIG_PATH: CONFIG.replace("python -m pytest", "python -m no_such_runner")})
    pages = {
        "/v1/models": reply({"error": KEY}, 401),
        REPOSITORY: reply({"permissions": {"push": False}}),
        f"{REPOSITORY}/actions/permissions/workflow": reply({"can_approve_pull_request_reviews": False}),
    }

    done = doctor("--json", pages=pages)

    assert (done.code, done.json["ok"]) == (1, False)
    assert "greenpatch init" in said(done, "repository", "warning")
    assert "the `api_key` setting" in said(done, "key", "problem")
    assert "ask an administrator" in said(done, "permissions", "problem")
    assert "Settings > Actions > General" in said(done, "permissions", "problem")
    assert "gh secret set GREENPATCH_API_KEY" in said(done, "permissions", "warning")
    assert "gh label create greenpatch" in said(done, "permissions", "warning")
    assert "no_such_runner" in said(done, "gate", "problem")
    assert KEY not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("action", "status", "remedy"),
    [(PLACEHOLDER, "problem", f"replace {PLACEHOLDER}"), ("someone/bot@v1", "warning", "by its commit id")],
)
def test_workflows_that_will_not_do_what_is_expected(doctor, project, action, status, remedy):
    ours = workflow.render(action, Settings(), [], [])
    commit(project, {f"{workflow.FOLDER}/bot.yml": ours, f"{workflow.FOLDER}/ci.yml": "on: push"})

    done = doctor("--json", "--test", "true")

    assert remedy in said(done, "repository", status)
    assert "runs on `push` only" in said(done, "repository", "warning")


def test_what_cannot_be_known_is_not_called_well(doctor, project):
    commit(project, {"calc.py": "def add(a, b):\n    return 7\n"})
    pages = READY | {"/v1/models": reply({}, 404)}
    pages[f"{REPOSITORY}/actions/permissions/workflow"] = reply({"message": "Must have admin rights"}, 403)

    done = doctor("--json", "--sandbox", "none", pages=pages)

    assert done.code == 0
    assert "the key is untried" in said(done, "key", "warning")
    assert "this token cannot tell" in said(done, "permissions", "warning")
    assert "all of your access" in said(done, "sandbox", "warning")
    assert "fails on HEAD (0 passed, 1 failed)" in said(done, "gate", "warning")


def test_with_no_key_no_token_and_failing_set_up(doctor):
    done = doctor("--setup", "echo no space; false", GREENPATCH_API_KEY="", GITHUB_TOKEN="")
    assert done.code == 1
    assert "problem  key          No model key is set." in done.stdout
    assert "gh auth token" in done.stdout
    assert "problem  gate         The set-up command `echo no space; false` failed" in done.stdout


def test_a_wrong_configuration_and_an_endpoint_that_is_down(doctor, project):
    commit(project, {CONFIG_PATH: 'tests = "make"'})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = doctor("--json", GREENPATCH_BASE_URL=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert "Did you mean `test`?" in said(done, "repository", "problem")
    assert "127.0.0.1 did not answer" in said(done, "key", "problem")
