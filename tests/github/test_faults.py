"""GitHub fails, or the run is stopped. `tests/faults` tries each single fault at every request."""

import signal
import threading

import pytest

from bot.github import api, marker
from tests.github.scenario import BRANCH, FIX, FIXING, answering, changing, show, status, statuses, writing
from tests.support.command import finish
from tests.support.model_server import ModelServer, say, stall

ANSWER = [say("An answer.")]


def asking(github):
    return github.comment(github.open_issue(), "/greenpatch ask why?")


@pytest.mark.parametrize(
    "fault", ["brief_rate_limit", "server_error", "reset", "cut", "garbage", "lost_reply"]
)
def test_a_comment_is_posted_once_whatever_happens_to_the_request(github, act, fault):
    github.inject(fault, on="issues/create-comment")

    act(github.comment(github.open_issue(), "/greenpatch continue"))

    (comment,) = statuses(github, 1)
    assert "nothing to continue" in comment


def test_a_run_survives_a_fault_at_every_step_and_makes_no_duplicate(github, act):
    github.inject("server_error", on="git")
    github.inject("cut", on="issues/list-comments")
    github.inject("garbage", on="repos/get")
    for operation in ("issues/create-comment", "pulls/create", "issues/update-comment"):
        github.inject("lost_reply", on=operation)

    run = act(github.label(github.open_issue()), FIXING)

    assert (run.ending, list(github.pulls), len(statuses(github, 1))) == ("done", [2], 1)
    assert github.operations().count("pulls/create") == 1


def test_a_comment_whose_every_try_was_unclear_is_edited_at_the_end_and_not_posted_again(github, act):
    github.inject("lost_reply", on="issues/create-comment")
    github.inject("server_error", 2, on="issues/list-comments", times=api.ATTEMPTS * (api.ATTEMPTS - 1))

    assert act(asking(github)).ending == "error"
    (comment,) = statuses(github, 1)
    assert "GitHub answered 502" in comment


def test_a_comment_that_was_deleted_during_the_run_is_posted_anew(github, act):
    act(asking(github), [lambda _: github.comments[1].clear() or ANSWER[0]])
    assert "An answer." in status(github)


def test_a_threads_answer_is_posted_once(github, act):
    pull = github.open_pull(FIX)
    *_, event = github.review(pull, None, [{"path": "calc.sh", "line": 2, "body": "/greenpatch why?"}])
    github.inject("lost_reply", on="pulls/create-reply-for-review-comment")

    act(event, [answering("T1", "Because."), say("Fine as it is.")])

    assert len(github.review_comments[pull]) == 2


def test_a_wait_beyond_the_deadline_is_reported_and_not_begun(github, act):
    github.inject("rate_limit", on="pulls/create")
    run = act(github.label(github.open_issue()), FIXING)

    assert (run.ending, run.result["branch"]) == ("error", BRANCH)
    assert "3,600 s" in status(github)
    assert github.operations().count("pulls/create") == 1


def test_a_rate_limit_that_looks_like_a_failed_validation_is_known_for_one(github, act):
    github.inject("too_quickly", on="issues/create-comment")
    assert "rate limit lifts in 60 s" in act(asking(github), max_minutes=1).message


def test_a_service_that_stays_down_gets_a_bounded_number_of_attempts(github, act):
    github.inject("server_error", times=100)
    run = act(asking(github))
    assert (run.code, len(github.requests)) == (2, api.ATTEMPTS)
    assert "GitHub answered 502" in run.summary


@pytest.mark.rig
def test_a_record_that_cannot_be_pushed_does_not_hold_up_the_answer(github, act):
    github.inject("server_error", 4, on="git", times=100)
    assert act(asking(github), ANSWER).ending == "done"
    assert "The record could not be pushed" in status(github)


@pytest.mark.rig
def test_the_record_keeps_an_attempt_that_was_set_aside(github, act):
    act(github.label(github.open_issue()), [*changing({"calc.sh": "exit 7\n"}), say("No way.")], attempts=2)
    assert "+exit 7" in show(github, marker.leading(status(github)).record, "attempt-1.patch")


def test_after_a_signal_the_work_is_saved_and_the_comment_says_how_to_go_on(github, greenpatch):
    event, reached = github.label(github.open_issue()), threading.Event()
    with ModelServer([writing(FIX), lambda _: reached.set() or stall()]) as model:
        process = greenpatch.start("action", "--json", env=github.env(event) | model.env())
        assert reached.wait(120)
        process.send_signal(signal.SIGINT)
        done = finish(process)

    assert (done.code, done.json["outcome"], set(github.refs())) == (2, "error", {"main"})
    assert "SIGINT" in status(github)
    assert "/greenpatch continue" in status(github)
    assert "test_sum.sh" in show(github, marker.leading(status(github)).record, "change.patch")


def test_untrusted_text_cannot_issue_a_workflow_command(github, greenpatch):
    orders = "Look\n::add-mask::x\n  ::error::y\r::warning::z ##[error]w"
    with ModelServer([say(orders)]) as model:
        done = greenpatch("action", env=github.env(asking(github)) | model.env())

    lines = (done.stdout + done.stderr).splitlines()
    assert "add-mask" in done.stdout
    assert [line for line in lines if line.lstrip().startswith("::") or "##[" in line] == []
