"""From a request on an issue to a pull request."""

import json
from itertools import accumulate, takewhile

import pytest

from bot.github import status as status_module
from tests.github.scenario import (
    BRANCH,
    FILES,
    FIX,
    FIXED,
    FIXING,
    UNPROVEN,
    changing,
    show,
    status,
    statuses,
)
from tests.support.github import APP_TOKEN, REPOSITORY, TOKEN, GitHub, lfs
from tests.support.model_server import KEY, call, fault, say


def test_a_label_ends_in_a_pull_request_that_holds_the_tested_tree(github, act):
    run = act(github.label(github.open_issue()), FIXING)

    pull = github.pulls[2]
    assert (run.code, run.ending, pull["draft"], pull["title"]) == (0, "done", False, "Make add() add")
    assert github.git("rev-parse", f"{BRANCH}^{{tree}}") == run.result["gate"]["tree"]
    assert pull["body"].startswith("Closes #1.")
    assert "`add(1, 2)` gives -1." in run.prompt

    (comment,) = statuses(github, 1)
    assert pull["html_url"] in comment
    assert pull["html_url"] in run.summary
    assert run.outputs == {
        "outcome": "done",
        "verdict": "pass",
        "pull-request": pull["html_url"],
        "branch": BRANCH,
        "commit": github.refs()[BRANCH],
        "cost-usd": str(run.result["cost_usd"]),
        "record": run.result["trajectory"].removesuffix("/trajectory.json"),
    }

    (record,) = github.refs("refs/greenpatch/runs/").values()
    assert f"{github.url}/{REPOSITORY}/tree/{record}" in pull["body"]
    names = github.git("ls-tree", "--name-only", record).split()
    assert names == ["change.patch", "result.json", "trajectory.json", "trajectory.md"]
    assert json.loads(show(github, record, "trajectory.json"))["steps"]

    requests = [name for name in github.operations() if name != "issues/update-comment"]
    assert len(requests) + 1 <= 25, "git's requests and the last edit included"
    assert "graphql" not in requests


def test_renames_copies_binaries_and_odd_names_are_published_as_tested(github, act):
    github.push("main", {"a.txt": "A\n"})
    shuffle = call("bash", command=r"cp a.txt 'é x.txt'; mv a.txt b.txt; printf '\0\377' > logo.png")

    run = act(github.label(github.open_issue()), [shuffle, *FIXING])

    assert github.git("rev-parse", f"{BRANCH}^{{tree}}") == run.result["gate"]["tree"]
    assert show(github, BRANCH, "é x.txt") == show(github, BRANCH, "b.txt") == "A\n"
    assert github.git("cat-file", "-s", f"{BRANCH}:logo.png") == "2"


@pytest.mark.rig
def test_lfs_files_are_fetched_and_a_new_one_is_pushed_with_its_object(github, act):
    github.push(
        "main", {".gitattributes": "*.psd filter=lfs -text\n", "art.psd": lfs.store(github, b"Old\n")}
    )
    draw = call("bash", command="sed s/Old/New/ art.psd > new.psd")

    act(github.label(github.open_issue()), [draw, *FIXING])

    assert b"New\n" in github.lfs_objects.values()
    assert show(github, BRANCH, "new.psd") == lfs.store(github, b"New\n")


def test_an_issue_that_is_labelled_twice_gets_one_branch_and_one_pull_request(github, act):
    first = github.label(github.open_issue())
    act(first, FIXING)

    rerun, again = act(first), act(github.label(1))

    assert (rerun.ending, again.ending, again.model.requests) == ("ignored", "ignored", [])
    assert (list(github.pulls), set(github.refs())) == ([2], {"main", BRANCH})
    assert len(statuses(github, 1)) == 2
    assert github.pulls[2]["html_url"] in status(github)
    assert "users/get-authenticated" in github.operations(), "its 403 did no harm"


def test_a_persons_pull_request_for_the_issue_counts_too(github, act):
    issue = github.open_issue()
    github.open_pull(FIX, body="Fixes #1")
    assert "already has an open pull request" in act(github.label(issue)).message


def test_a_pull_request_that_only_hides_or_quotes_the_words_does_not_count(github, act):
    issue, head = github.open_issue(), github.push("release", FIX)
    bodies = ["<!-- Fixes #1 -->", "> Fixes #1", "Write `fixes #1`", "```\nFixes #1\n```", "A fix\n\n#1"]
    for body in [*bodies, "<blockquote>\n<li>Fixes #1</li>\n</blockquote>", '[a](b "Fixes #1")']:
        github.add_pull("Other", body, "stranger", "release", head)
    github.add_pull("Backport", "Fixes #1", "bob", "main", github.refs()["main"], base="release")

    assert act(github.label(issue), FIXING).result["branch"] == BRANCH


def test_the_branch_of_a_declined_pull_request_is_left_alone(github, act):
    issue = github.open_issue()
    github.close(github.open_pull({"calc.sh": "# wrong\n"}, branch=BRANCH))
    before = github.refs()[BRANCH]

    run = act(github.assign(issue, "Helper"), FIXING, assignee="helper")

    assert (run.result["branch"], github.refs()[BRANCH]) == (f"{BRANCH}-2", before)


@pytest.mark.parametrize(
    ("sender", "association", "ending"),
    [
        ("alice", "CONTRIBUTOR", "done"),
        ("reporter", "MEMBER", "ignored"),
        ("unknown-to-the-api", "OWNER", "ignored"),
        ("triage[bot]", "NONE", "done"),
        ("other[bot]", "NONE", "ignored"),
    ],
)
def test_only_writers_and_named_bots_may_ask(github, act, sender, association, ending):
    event = github.comment(
        github.open_issue(), "/greenpatch ask why?", by=sender, author_association=association
    )
    run = act(event, [say("Because.")], allowed_bots="Triage[bot]")
    assert (run.code, run.ending, len(statuses(github, 1))) == (0, ending, ending == "done")


def test_a_locked_issue_gets_its_pull_request_without_the_comment(github, act):
    github.edit(github.issues[github.open_issue()], locked=True)

    run = act(github.label(1), FIXING)

    assert (run.code, run.result["pull_request"], github.comments[1]) == (0, github.pulls[2]["html_url"], [])
    assert "issue is locked" in run.summary
    assert "permissions:" not in run.summary


@pytest.mark.parametrize(("refusal", "cause"), [("forbidden", "`issues=write`"), ("archived", "archived")])
def test_a_403_names_its_own_cause_before_any_spend(github, act, refusal, cause):
    github.inject(refusal, on="issues/create-comment", times=2)

    run = act(github.label(github.open_issue()))

    assert (run.ending, run.model.requests) == ("error", [])
    assert cause in run.message
    assert ("`permissions:`" in run.message) == (refusal == "forbidden")


def test_an_unproven_change_is_a_draft(github, act):
    run = act(github.label(github.open_issue()), UNPROVEN)
    assert (run.result["verdict"], github.pulls[2]["draft"]) == ("review", True)


def test_where_drafts_are_refused_the_title_warns(github, act):
    github.allows_drafts = False
    act(github.label(github.open_issue()), UNPROVEN)
    assert (github.pulls[2]["title"], github.pulls[2]["draft"]) == ("[needs review] Make add() add", False)


def test_a_change_to_a_workflow_is_stopped_before_the_push_and_saved(github, act):
    run = act(github.label(github.open_issue()), changing(FIX | {".github/workflows/ci.yml": "on: push\n"}))

    assert (run.code, run.ending, set(github.refs()), github.pulls) == (1, "gate_failed", {"main"}, {})
    assert ".github/workflows/ci.yml" in status(github)
    (record,) = github.refs("refs/greenpatch/runs/").values()
    assert "+on: push" in show(github, record, "change.patch")


def test_where_actions_may_not_open_pull_requests_the_branch_stays_and_a_rerun_uses_it(github, act):
    github.allows_pull_requests = False
    event = github.label(github.open_issue())

    run = act(event, FIXING)

    assert (run.ending, run.result["branch"], show(github, BRANCH, "calc.sh")) == ("error", BRANCH, FIXED)
    assert f"/compare/main...{BRANCH}" in status(github)
    assert "Allow GitHub Actions to create and approve pull requests" in status(github)

    github.allows_pull_requests = True
    assert act(event, FIXING).result["commit"] == run.result["commit"]
    assert (set(github.refs()), len(statuses(github, 1))) == ({"main", BRANCH}, 1)


def test_a_rejected_push_is_not_called_a_success(github, act):
    github.reject_pushes("GH013: Repository rule violations found")
    run = act(github.label(github.open_issue()), FIXING)

    assert (run.ending, run.result["commit"], github.pulls) == ("error", None, {})
    assert "GH013" in status(github)
    assert "change.patch" in status(github)


def test_a_refused_model_key_is_named_in_the_comment(github, act):
    run = act(github.label(github.open_issue()), [fault(401)])
    assert run.code == 2
    assert "api_key" in status(github).replace("\\", "").lower()


def test_a_sandbox_that_cannot_start_is_found_before_any_spend(github, act, tmp_path, monkeypatch):
    broken = tmp_path / "bin" / "bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(broken.parent), prepend=":")

    run = act(github.label(github.open_issue()), sandbox="bubblewrap")

    assert (run.ending, run.model.requests) == ("error", [])
    assert "No permissions to create a namespace" in status(github)


def test_a_misspelt_setting_is_explained_in_the_comment(github, act):
    github.push("main", {".github/greenpatch.toml": "max_iteration = 3\n"})
    assert act(github.label(github.open_issue())).code == 2
    assert "Did you mean `max_iterations`?" in status(github)


def test_the_comment_follows_the_run(github, act, monkeypatch):
    monkeypatch.setattr(status_module, "FIRST_EDIT_S", 0.01)
    monkeypatch.setattr(status_module, "EDIT_EVERY_S", 0.01)

    def model(_):
        if "Working" in status(github) and "/greenpatch continue" in status(github):
            return say("Nothing is wrong.")
        return call("bash", command=f"sleep 0.05 # {github.new_id()}")

    assert act(github.label(github.open_issue()), model).ending == "no_change"
    (comment,) = statuses(github, 1)
    assert "Nothing is wrong." in comment


def test_ten_runs_of_half_an_hour_leave_most_of_the_hours_requests():
    edits = takewhile(lambda second: second <= 30 * 60, accumulate(status_module.pauses()))
    assert 10 * len(list(edits)) <= 160


def test_progress_leaves_the_last_requests_to_the_delivery(github, act, monkeypatch):
    monkeypatch.setattr(status_module, "FIRST_EDIT_S", 0.01)
    monkeypatch.setattr(status_module, "EDIT_EVERY_S", 0.01)
    github.requests_left = 100

    assert act(github.label(github.open_issue()), FIXING).result["pull_request"] in status(github)
    assert github.operations().count("issues/update-comment") == 1


@pytest.mark.parametrize(("token", "starts"), [(TOKEN, False), (APP_TOKEN, True)], ids=["actions", "app"])
def test_the_comment_says_when_ci_will_never_start(github, act, token, starts):
    github.push("main", {".github/workflows/ci.yml": "name: Tests\non: push\n"})
    act(github.label(github.open_issue()), FIXING, GITHUB_TOKEN=token)
    assert ("runs on `push` only will not start on the bot's commits: `Tests`" in status(github)) != starts


def test_nothing_that_is_posted_holds_a_secret_pings_or_closes(github, act):
    summary = f"Make add() add, @bob [skip ci]\n\nCloses #7. The keys are {TOKEN} and {KEY}."
    act(github.label(github.open_issue()), changing(FIX, summary))

    (record,) = github.refs("refs/greenpatch/runs/").values()
    pull, message = github.pulls[2], github.git("log", "-1", "--format=%B", BRANCH)
    posted = "\n".join([pull["title"], pull["body"], status(github), message]).replace("\\", "")
    for unwanted in (TOKEN, KEY, "@bob", "#7"):
        assert unwanted not in posted
    assert "[skip ci]" not in message
    assert TOKEN not in github.git("show", record)


def test_the_template_and_the_commit_convention_are_followed(github, act):
    template = "\ufeff## Description\r\n\r\n## Checklist\r\n- [ ] I signed the CLA\r\n"
    github.push("main", {".github/PULL_REQUEST_TEMPLATE.md": template}, "docs: add a template")
    github.push("main", {"README": "calc\n"}, "feat(calc): say what it is")

    run = act(github.label(github.open_issue()), FIXING)

    assert "feat(calc): say what it is" in run.prompt
    assert github.pulls[2]["title"] == github.git("log", "-1", "--format=%s", BRANCH) == "fix: make add() add"
    filled = "## Description\n\nIt subtracted its arguments.\n\n## Checklist\n- [ ] I signed the CLA"
    assert github.pulls[2]["body"].endswith(filled)


@pytest.mark.rig
def test_on_an_enterprise_server_with_the_record_kept_to_the_artifact(tmp_path, act):
    with GitHub(tmp_path / "enterprise", FILES, enterprise=True) as server:
        run = act(server.label(server.open_issue()), FIXING, on=server, record="artifact")
        assert (run.ending, server.refs("refs/greenpatch/")) == ("done", {})
        act(server.comment(2, "/greenpatch tidy up"), changing({"tests/test_sum.sh": "true\n"}), on=server)
        assert server.pulls[2]["draft"], "GraphQL has its own address there"
