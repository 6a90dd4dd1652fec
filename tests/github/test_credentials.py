"""Tokens, Apps and signed commits."""

from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.github.scenario import BRANCH, FIX, FIXING, SUMMARY, status, writing
from tests.support.github import APP_BOT, PERSONAL_TOKEN
from tests.support.model_server import call, fault, say


def expiring(github):
    def turn(_):
        github.tokens.clear()
        return say(SUMMARY)

    return [writing(FIX), turn]


@pytest.fixture
def app(github):
    """Its settings."""
    key = rsa.generate_private_key(65537, 2048)
    github.app_public_key = key.public_key()
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return {"app_id": "7", "app_private_key": key.private_bytes(*form).decode()}


@pytest.mark.parametrize("lacking", [None, "actions"])
def test_an_apps_token_has_only_what_a_run_needs_and_ends_with_it(github, act, app, lacking):
    needed = {"actions": "read", "contents": "write", "issues": "write", "pull_requests": "write"}
    for rights in (github.app_permissions, needed):
        rights.pop(lacking, None)

    act(github.comment(github.open_issue(), "/greenpatch ask why?"), [fault(401)], **app)

    ((token, rights),) = github.minted.items()
    assert (rights, token in github.tokens) == (needed, False)
    assert "stopped with an error" in status(github)


def test_an_app_mints_a_new_token_when_the_first_has_expired(github, act, app):
    run = act(github.label(github.open_issue()), expiring(github), **app)

    assert (run.ending, github.pulls[2]["user"]["login"]) == ("done", APP_BOT)
    assert github.operations().count("apps/create-installation-access-token") == 2
    assert github.tokens == {}


def test_an_app_uses_its_right_to_workflows_only_for_a_merge_that_needs_it(github, act, app):
    github.app_permissions["workflows"] = "write"
    pull = github.open_pull(FIX | {".github/workflows/theirs.yml": "on: fork\n"})
    github.push("main", {"NEWS": "News\n"})
    github.guard_workflows()

    run = act(github.comment(pull, "/greenpatch merge main"), [say("Merge main")], **app)

    assert run.result["commit"] == github.refs()["feature"]
    assert ["workflows" in rights for rights in github.minted.values()] == [False, True]


def test_a_refusal_that_only_names_a_workflow_gains_no_right(github, act, app):
    github.app_permissions["workflows"] = "write"
    pull = github.open_pull(FIX, branch="order-workflow")
    github.push("main", {"NEWS": "News\n"})
    github.reject_pushes("GH006: Changes must be made through a pull request.")

    act(github.comment(pull, "/greenpatch merge main"), [say("Merge main")], **app)

    assert ["workflows" in rights for rights in github.minted.values()] == [False]


def test_when_a_plain_token_expires_the_patch_survives_for_the_artifact(github, act):
    run = act(github.label(github.open_issue()), expiring(github))

    assert (run.code, github.pulls) == (2, {})
    assert "`github_token`" in run.message
    assert "+  echo $(($1 + $2))" in Path(run.outputs["record"], "change.patch").read_text()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"GITHUB_TOKEN": ""}, "set GITHUB_TOKEN"),
        ({"GITHUB_TOKEN": "not-a-valid-token"}, "`github_token`"),
        ({"app_id": "7"}, "set both"),
        ({"app_id": "7", "app_private_key": "not a private key"}, "`app_private_key` is not"),
    ],
)
def test_wrong_credentials_are_named(github, act, settings, named):
    run = act(github.label(github.open_issue()), **settings)
    assert run.code == 2
    assert named in run.message


def test_a_required_signature_keeps_the_tree_with_its_modes_and_links(github, act):
    github.rules = ["required_signatures"]
    extras = call("bash", command="chmod +x calc.sh; ln -s calc.sh link.sh")

    run = act(github.label(github.open_issue()), [writing(FIX), extras, say(SUMMARY), say(SUMMARY)])

    assert github.signed == {github.refs()[BRANCH]} == {run.result["commit"]}
    assert github.git("rev-parse", f"{BRANCH}^{{tree}}") == run.result["gate"]["tree"]
    assert github.git("ls-tree", "--format=%(objectmode)", BRANCH, "calc.sh", "link.sh") == "100755\n120000"
    assert github.refs("refs/greenpatch/signing/") == {}


def test_a_protection_that_cannot_be_read_is_learnt_from_its_refusal(github, act):
    github.reject_pushes("GH006: Commits must have verified signatures.")
    github.inject("lost_reply", on="git/create-ref")
    assert {act(github.label(github.open_issue()), FIXING).result["commit"]} == github.signed


def test_a_personal_token_cannot_sign_and_says_so(github, act):
    act(github.label(github.open_issue()), FIXING, github_token=PERSONAL_TOKEN, sign_commits=True)
    assert github.pulls[2]["user"]["login"] == "bob"
    assert "The commit is not signed" in status(github)
