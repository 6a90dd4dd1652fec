"""What stands in the way of a push is avoided, or said before anything is spent."""

import pytest

from bot.github import marker
from tests.github.scenario import BRANCH, BUGGY, FIX, FIXED, FIXING, SUMMARY, changing, show, status, writing
from tests.support.github import ACTIONS_BOT, PERSONAL_TOKEN
from tests.support.model_server import call, say

CI = {".github/workflows/ci.yml": "on: pull_request\n"}
REORDERED = {"calc.sh": FIXED.replace("$1 + $2", "$2 + $1")}


def meanwhile(github, files, script=FIXING):
    def push_to_main(_):
        github.push("main", files)
        return script[0]

    return [push_to_main, *script[1:]]


@pytest.mark.parametrize(
    ("rule", "token"),
    [
        ("creation", None),
        (("workflows", {"workflows": []}), None),
        (("branch_name_pattern", {"operator": "regex", "pattern": "^(feat|fix)/"}), None),
        (("commit_author_email_pattern", {"operator": "ends_with", "pattern": "@example.org"}), None),
        ("required_signatures", PERSONAL_TOKEN),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else None,
)
def test_a_rule_against_the_branch_is_named_before_any_spend(github, act, rule, token):
    github.rules = [rule]

    run = act(github.label(github.open_issue()), **({"github_token": token} if token else {}))

    assert (run.ending, run.model.requests) == ("error", [])
    assert f"The rule `{rule if isinstance(rule, str) else rule[0]}`" in status(github)


def test_a_token_that_cannot_push_is_named_before_any_spend(github, act):
    github.readers.add(ACTIONS_BOT)
    for event in (github.label(github.open_issue()), github.schedule()):
        run = act(event)
        assert (run.ending, run.model.requests) == ("error", [])
        assert "`contents: write`" in run.message


def test_rules_that_the_push_can_meet_stop_nothing(github, act):
    github.rules = [
        "non_fast_forward",
        "required_linear_history",
        "pull_request",
        ("workflows", {"workflows": [], "do_not_enforce_on_create": True}),
        ("branch_name_pattern", {"operator": "contains", "pattern": "wip", "negate": True}),
        ("commit_message_pattern", {"operator": "starts_with", "pattern": "Make"}),
    ]
    run = act(github.label(github.open_issue()), FIXING)

    assert run.result["branch"] == BRANCH
    assert "unless your summary starts with `Make`" in run.prompt


def test_a_rule_that_the_bot_may_bypass_stops_nothing(github, act):
    github.rules, github.bypassers = ["creation"], {ACTIONS_BOT}
    assert act(github.label(github.open_issue()), [say("It is right.")]).ending == "no_change"


@pytest.mark.parametrize(
    ("fault", "operation"),
    [
        ("forbidden", "repos/get-repo-ruleset"),
        ("server_error", "repos/get-repo-ruleset"),
        ("server_error", "repos/get-branch-rules"),
    ],
)
def test_a_rule_that_cannot_be_read_is_left_to_the_push(github, act, fault, operation):
    github.rules = ["creation"]
    github.inject(fault, on=operation, times=99)
    assert act(github.label(github.open_issue()), [say("It is right.")]).ending == "no_change"


def test_unfinished_work_that_a_rule_on_messages_would_refuse_waits_for_continue(github, act):
    github.rules = [("commit_message_pattern", {"operator": "regex", "pattern": "^[A-Z]+-[0-9]+ "})]

    run = act(github.label(github.open_issue()), [writing(FIX)], max_iterations=1)

    assert (run.ending, set(github.refs())) == ("limit_reached", {"main"})
    assert "The rule `commit_message_pattern`" in status(github)
    assert "Comment `/greenpatch continue`" in status(github)


@pytest.mark.parametrize(
    ("taken", "name"), [("greenpatch", "greenpatch-issue-1"), (f"{BRANCH}/mine", f"{BRANCH}-2")]
)
def test_a_clash_of_names_gets_another_name_that_is_still_the_bots(github, act, taken, name):
    github.push(taken, {"NEWS": "News\n"})

    assert act(github.label(github.open_issue()), FIXING).result["branch"] == name

    (event,) = github.review(2, "No", state="CHANGES_REQUESTED")
    assert act(event, max_issue_cost_usd=1e-6).ending == "limit_reached"


@pytest.mark.parametrize("readable", [True, False], ids=["a ruleset", "a protection"])
def test_a_revision_of_a_protected_branch_is_offered(github, act, readable):
    pull, before = github.open_pull(FIX), github.refs()
    github.rules = ["pull_request"] * readable
    github.reject_pushes("GH006: Changes must be made through a pull request.")

    run = act(github.comment(pull, "/greenpatch put b first"), changing(REORDERED))

    assert (run.ending, github.refs(), len(github.review_comments[pull])) == ("done", before, 1)
    assert ("`pull_request`" if readable else "GH006") in status(github, pull)


@pytest.mark.parametrize("cause", ["required_linear_history", "ci.yml"])
def test_a_merge_that_cannot_be_pushed_is_refused_before_any_spend(github, act, cause):
    (path,), text = CI, "name: CI\n\n\n\non: push\n"
    github.push("main", {path: text})
    pull = github.open_pull({path: text.replace("CI", "Tests")})
    github.push("main", {path: text.replace("push", "fork")} if cause == "ci.yml" else FIX)
    github.rules = ["required_linear_history"]

    run = act(github.comment(pull, "/greenpatch merge main"))

    assert (run.ending, run.model.requests) == ("error", [])
    assert cause in run.message


def test_unfinished_work_is_offered_to_a_persons_ready_pull_request_until_it_is_finished(github, act):
    pull, before = github.open_pull(FIX), github.refs()

    stopped = act(github.comment(pull, "/greenpatch put b first"), [writing(REORDERED)], max_iterations=1)

    assert (stopped.ending, stopped.result["commit"], github.refs()) == ("limit_reached", None, before)
    assert "$2 + $1" in github.review_comments[pull][0]["body"]
    assert "Unfinished work is not pushed" in status(github, pull)

    act(github.comment(pull, "/greenpatch continue"), [say(SUMMARY)])
    assert show(github, "feature", "calc.sh") == REORDERED["calc.sh"]


def test_a_model_that_gets_stuck_leaves_a_draft_that_can_be_continued(github, act):
    run = act(github.label(github.open_issue()), [writing(FIX), *[call("bash", command="true")] * 10])

    pull = github.pulls[2]
    assert (run.ending, pull["draft"], marker.first(pull["body"]).awaits) == (
        "limit_reached",
        True,
        "continue",
    )
    assert "A person needs to judge this:\n\n- The model got stuck" in pull["body"]


def test_a_check_of_the_workflows_that_times_out_is_tried_again(github, act):
    timeout = "Unable to determine if workflow can be created or updated due to timeout"
    github.reject_pushes(timeout, when="mkdir hooks/once")
    assert act(github.label(github.open_issue()), FIXING).result["branch"] == BRANCH


def test_when_mains_workflows_change_the_work_is_laid_on_its_tip_and_judged_again(github, act):
    github.guard_workflows()

    run = act(github.label(github.open_issue()), meanwhile(github, CI))

    assert (run.result["verdict"], len(run.model.requests)) == ("pass", 2)
    assert github.git("rev-parse", f"{BRANCH}^") == github.refs()["main"]
    assert github.git("rev-parse", f"{BRANCH}^{{tree}}") == run.result["gate"]["tree"]
    assert "judged again" in github.pulls[2]["body"]
    assert run.result["gate"]["tree"] in show(github, marker.leading(status(github)).record, "result.json")


def test_a_merge_takes_in_the_workflows_that_changed_during_the_run(github, act):
    pull = github.open_pull(FIX)
    github.push("main", {"NEWS": "News\n"})
    github.guard_workflows()
    head = github.refs()["feature"]

    act(github.comment(pull, "/greenpatch merge main"), meanwhile(github, CI, [say("Merge main")]))

    assert github.git("log", "-1", "--format=%P", "feature").split() == [head, github.refs()["main"]]


@pytest.mark.parametrize(
    ("upstream", "reason"),
    [
        ({"calc.sh": BUGGY.replace("- $2", "- $2 - 0")}, "conflicts with the new commits"),
        ({"tests/test_old.sh": '. ./calc.sh; [ "$(add 3 1)" = 2 ]\n'}, "does not pass the gate"),
    ],
)
def test_work_that_does_not_hold_on_the_new_tip_is_saved_and_not_pushed(github, act, upstream, reason):
    github.guard_workflows()

    run = act(github.label(github.open_issue()), meanwhile(github, CI | upstream))

    assert (run.ending, set(github.refs())) == ("needs_human", {"main"})
    assert reason in status(github)
    assert "/greenpatch continue" in status(github)
    assert "+  echo $(($1 + $2))" in show(github, marker.leading(status(github)).record, "change.patch")
