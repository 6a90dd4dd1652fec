"""`continue` and a re-run find the earlier work on a new runner, or say why not."""

import json
import shutil
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

from bot.github import marker, records
from tests.github.scenario import BRANCH, BUGGY, FIX, FIXED, SUMMARY, show, status, statuses, writing
from tests.support.command import finish
from tests.support.model_server import ModelServer, fault, say, stall

FINISHING = [say(SUMMARY)]
HALF = [writing({"calc.sh": "exit 7\n"})]


@pytest.fixture
def kill(github, greenpatch, tmp_path):
    """Just after the tool call that writes the fix. Returns the folder of the record."""

    def run(event):
        reached, runs = threading.Event(), tmp_path / "killed"
        with ModelServer([writing(FIX), lambda _: reached.set() or stall()]) as model:
            env = github.env(event) | model.env() | {"GREENPATCH_RUNS_DIR": str(runs)}
            process = greenpatch.start("action", env=env)
            assert reached.wait(120)
            process.kill()
            finish(process)
        return next(runs.iterdir())

    return run


def stop_with_an_artifact(github, act):
    event = github.label(github.open_issue())
    folder = Path(act(event, HALF, max_iterations=1, record="artifact").outputs["record"])
    github.upload(event, folder)
    shutil.rmtree(folder)
    return github.artifacts[event.run_id][0]


def test_continue_after_a_kill_finds_the_last_edit_in_the_artifact(github, act, kill):
    event = github.label(github.open_issue())
    github.upload(event, kill(event))
    github.inject("server_error", on="download")
    assert act(github.comment(1, "/greenpatch continue")).ending == "error", "and it forgets nothing"

    run = act(github.comment(1, "/greenpatch continue"), FINISHING)

    assert (run.result["verdict"], show(github, BRANCH, "calc.sh")) == ("pass", FIXED)
    assert "call: write" in run.prompt


def test_a_rerun_on_the_same_machine_finds_the_killed_runs_folder(github, act, kill):
    event = github.label(github.open_issue())
    runs = kill(event).parent

    run = act(event, FINISHING, runs_dir=runs)

    assert (run.result["verdict"], len(statuses(github, 1))) == ("pass", 1)


def test_a_rerun_after_the_runner_was_lost_finds_what_was_pushed_meanwhile(
    github, act, monkeypatch, tmp_path
):
    monkeypatch.setattr(records, "BETWEEN_PUSHES_S", 0.01)
    event, left = github.label(github.open_issue()), {}

    def note_what_is_on_github(_):
        while not (pushed := github.refs("refs/greenpatch/")):
            time.sleep(0.05)
        left.update(refs=pushed, comment=status(github))
        return fault(401)

    act(event, [writing(FIX), note_what_is_on_github], runs_dir=tmp_path / "lost")
    ((name, commit),) = left["refs"].items()
    assert github.git("rev-parse", f"refs/greenpatch/{name}^") == commit, "the whole record follows it"
    github.git("update-ref", f"refs/greenpatch/{name}", commit)
    github.comments[1][0]["body"] = left["comment"]

    assert act(event, FINISHING).result["verdict"] == "pass"


def test_a_rerun_resumes_on_a_locked_issue_where_there_is_no_comment(github, act, tmp_path):
    github.edit(github.issues[github.open_issue()], locked=True)
    event = github.label(1)
    assert "re-run the workflow" in act(event, [writing(FIX), fault(401)], runs_dir=tmp_path / "lost").summary

    assert act(replace(event, attempt=2), FINISHING).result["verdict"] == "pass"


@pytest.mark.parametrize("locked", [False, True], ids=["open", "locked"])
def test_a_rerun_finishes_the_draft_that_its_first_attempt_opened(github, act, locked):
    github.edit(github.issues[github.open_issue()], locked=locked)
    event = github.label(1)
    act(event, [writing(FIX)], max_iterations=1)

    run = act(replace(event, attempt=2), FINISHING)

    assert (run.ending, list(github.pulls), github.pulls[2]["draft"]) == ("done", [2], False)


def test_a_rerun_does_not_pay_again_for_a_pull_request_that_is_ready(github, act):
    event = github.label(github.open_issue())
    github.inject("forbidden", on="issues/update-comment", times=99)
    act(event, [writing(FIX), say(SUMMARY)])

    rerun = act(replace(event, attempt=2))

    assert (rerun.model.requests, rerun.result["pull_request"]) == ([], github.pulls[2]["html_url"])


def test_a_rerun_that_is_declined_leaves_the_report(github, act):
    event = github.label(github.open_issue())
    act(event, [writing(FIX), fault(401)])
    report = status(github)
    github.open_pull(FIX, body="Fixes #1")

    assert "already has an open pull request" in act(replace(event, attempt=2)).summary
    assert status(github) == report


def test_a_rerun_of_a_job_that_never_reached_the_bot_misses_no_work(github, act):
    act(replace(github.label(github.open_issue()), attempt=2), [say("It is right.")])
    assert "earlier" not in status(github)


def test_an_artifact_that_cannot_be_downloaded_does_not_keep_the_pushed_work_back(github, act, tmp_path):
    event = github.label(github.open_issue())
    stopped = act(event, [writing(FIX), fault(401)], runs_dir=tmp_path / "lost")
    github.upload(event, Path(stopped.outputs["record"]))
    github.comments[1][0]["body"] = str(marker.leading(status(github)).but(record=None))
    github.inject("forbidden", on="download", times=99)

    assert act(github.comment(1, "/greenpatch continue"), FINISHING).result["verdict"] == "pass"


def test_work_that_conflicts_outlasts_a_resumption_that_ends_early(github, act):
    act(github.label(github.open_issue()), [writing(FIX), fault(401)])
    github.push("main", {"calc.sh": BUGGY.replace("- $2", "- $2 - 0")})
    act(github.comment(1, "/greenpatch continue"), [fault(401)])

    run = act(github.comment(1, "/greenpatch continue"), [fault(401)])

    record = marker.leading(status(github)).record
    assert run.prompt.count("+  echo $(($1 + $2))") == 1
    assert "calc.sh no longer applies" in status(github)
    assert "+  echo $(($1 + $2))" in show(github, record, "unapplied.patch")
    assert "test_sum.sh" in show(github, record, "change.patch")


def test_a_rerun_of_a_refactoring_resumes_its_own_goal(github, act, tmp_path):
    event = github.dispatch()
    for goal in ("One", "Two"):
        act(event, [writing({f"{goal}.md": "Notes\n"}), fault(401)], goal=goal, runs_dir=tmp_path / goal)

    run = act(replace(event, attempt=2), FINISHING, goal="One")

    assert github.git("diff", "--name-only", "main", run.result["branch"]) == "One.md"


def test_a_record_that_is_kept_to_the_artifact_is_resumed_also_for_an_older_comment(github, act):
    stop_with_an_artifact(github, act)
    older = marker.leading(status(github)).but(unrecorded=())
    github.comments[1][0]["body"] = str(older)

    run = act(github.comment(1, "/greenpatch continue"), [fault(401)], record="artifact")

    assert "+exit 7" in Path(run.outputs["record"], "change.patch").read_text()
    assert github.refs("refs/greenpatch/") == {}


@pytest.mark.parametrize("cause", ["has expired", "`actions: read`", "has been deleted"])
def test_work_that_cannot_be_found_is_owned_up_to(github, act, cause):
    issue = github.open_issue()
    note = {"request": "earlier", "run": "1", "job": "fix", "ending": "gate_failed", "awaits": "continue"}
    note |= {"record": "f" * 40} if cause == "has been deleted" else {}
    github.comment(issue, f"<!-- greenpatch {json.dumps(note)} -->", by="github-actions[bot]")
    github.artifacts[1] = [{"id": 1, "name": "greenpatch-AbCd1234", "expired": True}]
    if cause == "`actions: read`":
        github.inject("forbidden", on="actions/list-workflow-run-artifacts")

    act(github.comment(issue, "/greenpatch continue"), [say("I see nothing.")])

    assert "started without its patch" in status(github)
    assert cause in status(github)
