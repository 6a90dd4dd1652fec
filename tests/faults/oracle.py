"""What must hold after every run, whatever befell it."""

import json
import re
import signal

from bot.github import marker
from tests.faults.trial import FILES, WRONG
from tests.github.scenario import BRANCH, FIX, FIXED, show
from tests.support.github import TOKEN
from tests.support.model_server import KEY

EXIT_STATUS = {"done": 0, "ignored": 0, "limit_reached": 1, "error": 2}
GRACE_S = 10
"""What Actions gives a step that it has cancelled."""
SLACK_S = 30
"""For starting and ending on a busy machine. A wait that ignored the deadline would take far longer."""


def check(run):
    no_limit_was_passed(run)
    nothing_was_done_twice(run.github)
    only_the_gated_tree_was_pushed(run.github)
    nothing_was_left(run)
    the_work_can_be_recovered(run)
    no_secret_was_shown(run)
    if run.code != -signal.SIGKILL:
        the_result_is_true(run)


def no_limit_was_passed(run):
    usages = [request.usage for request in run.model.requests if request.usage]
    assert len(usages) <= run.limits["max_iterations"]
    assert run.seconds < run.limits["max_minutes"] * 60 + SLACK_S
    assert not run.signalled_at or run.ended_at - run.signalled_at < GRACE_S
    if run.stdout:
        least = sum(usage.output_tokens for usage in usages) * 10 / 1e6
        assert least <= run.result["cost_usd"] <= run.limits["max_cost_usd"]


def nothing_was_done_twice(github):
    assert len(github.comments[1]) <= 1
    assert len(github.pulls) <= 1
    assert set(github.refs()) <= {"main", BRANCH}


def only_the_gated_tree_was_pushed(github):
    assert github.git("rev-list", "--count", "main") == "1"
    if BRANCH in github.refs():
        paths = github.git("ls-tree", "-r", "--name-only", BRANCH).split()
        assert {path: show(github, BRANCH, path) for path in paths} == FILES | FIX


def nothing_was_left(run):
    assert run.survivors == []
    assert {path.name for path in run.disk.iterdir()} <= {"runs", "filler"}


def the_work_can_be_recovered(run):
    """Whatever the model was told that it had written."""
    if (written := last_written(run)) and BRANCH not in run.github.refs():
        assert any(holds(run.saved("change.patch"), content) for content in (written, FIXED))
    for comment in run.github.comments[1]:
        if record := marker.leading(comment["body"]).record:
            assert not written or "calc.sh" in show(run.github, record, "change.patch")


def last_written(run):
    turns = max((len(request.messages) // 2 for request in run.model.requests), default=0)
    return FIXED if turns >= 3 else WRONG if turns else None


def holds(patch, content):
    return f"+{content.splitlines()[1]}\n" in patch


def no_secret_was_shown(run):
    published = json.dumps([run.github.comments, run.github.pulls])
    for text in (run.stdout, run.stderr, published, run.saved("*")):
        assert KEY not in text
        assert TOKEN not in text


def the_result_is_true(run):
    result, github = run.result, run.github
    assert run.code == EXIT_STATUS[result["outcome"]]
    assert "Traceback" not in run.stderr
    assert "a fault of its own" not in run.stdout + run.stderr
    assert result["message"]
    assert result["commit"] in (None, github.refs().get(BRANCH))
    if result["outcome"] == "done":
        assert result["pull_request"] == github.pulls[2]["html_url"]
    if result["trajectory"]:
        assert json.loads(run.saved("result.json"))["ending"] == result["outcome"]
    if "The status comment could not be written" not in result["message"]:
        endings = [marker.leading(comment["body"]).ending for comment in github.comments[1]]
        assert endings in ([], [result["outcome"]])


def says(run, pattern):
    """In the result, and in the comment if one could be written."""
    assert re.search(pattern, run.result["message"])
    if "The status comment could not be written" not in run.result["message"]:
        assert all(re.search(pattern, comment["body"]) for comment in run.github.comments[1])
