"""Awkward endings. `tests/faults` has those that a service, a signal or a full disk causes."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from bot.deadline import Deadline
from bot.errors import SetupError
from bot.run.draft import Draft
from bot.run.request import Request
from bot.run.session import Session
from bot.settings import Settings
from bot.workspace.repository import Repository
from tests.support.command import finish
from tests.support.fixing import DONE, FIX
from tests.support.model_server import ModelServer, call, calls, say, stall
from tests.support.runs import FIXED


def test_a_verdict_on_another_tree_publishes_nothing():
    assert FIXED.publishable
    assert not replace(FIXED, change=replace(FIXED.change, tree="0" * 40)).publishable


def test_a_patch_that_cannot_be_saved_does_not_keep_the_change_from_its_branch(scenario):
    def blocking_the_patch(request):
        (record,) = scenario.greenpatch.home.glob(".local/state/greenpatch/runs/*")
        (record / "change.patch").mkdir()
        return FIX

    result = scenario([blocking_the_patch, DONE])

    assert (result["outcome"], result["branch"]) == ("done", "greenpatch/add-instead-of-subtracting")


def test_a_copy_that_cannot_be_made_anew_ends_the_run_and_is_not_a_tools_error(project, tmp_path):
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    head = repository.resolve("HEAD")
    with closing(Session(Settings(runs_dir=tmp_path), tmp_path)) as session:
        draft = Draft(session, repository, Request("fix", "It", head, head, head))

        with pytest.raises(SetupError, match="could not be made anew"), draft.set_aside(workspace=None):
            raise OSError("Too many open files")


def test_a_signal_stops_the_helpers_too_whichever_thread_gets_it(scenario):
    helpers = calls(*(("delegate", {"task": f"Look at {number}"}) for number in range(3)))
    waiting = threading.Barrier(4)
    with ModelServer([helpers, *[lambda _: (waiting.wait(), stall())[1]] * 3]) as model:
        process = scenario.greenpatch.start("ask", "Why?", "--json", cwd=scenario.project, env=model.env())
        waiting.wait(120)
        threads = [int(task.name) for task in Path(f"/proc/{process.pid}/task").iterdir()]
        os.kill(threads[-1], signal.SIGTERM)
        done = finish(process)

    assert (done.code, done.json["message"]) == (2, "The run was stopped by SIGTERM.")
    assert len(model.requests) == 4


def test_a_closed_log_does_not_end_the_run(scenario):
    with ModelServer([say("It subtracts.")]) as model:
        arguments = "ask", "Why?", "--json", "--log-json"
        process = scenario.greenpatch.start(*arguments, cwd=scenario.project, env=model.env())
        process.stderr.close()
        with process:
            assert json.load(process.stdout)["message"] == "It subtracts."


def test_a_question_that_nobody_answers_ends_at_the_time_limit(scenario):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard), os.fdopen(terminal), ModelServer([call("bash", command="ls")]) as model:
        arguments = "ask", "Why?", "--json", "--ask", "bash", "--max-minutes", 0.1
        done = scenario.greenpatch(*arguments, cwd=scenario.project, env=model.env(), stdin=terminal)

    assert (done.json["outcome"], done.json["limit"]) == ("limit_reached", "time")


def test_a_signal_whose_exception_was_dropped_still_stops_the_run(scenario):
    in_a_finaliser = (
        "import signal, weakref; from bot.cli import main; dispatch = main._dispatch; "
        "main._dispatch = lambda arguments: "
        "weakref.finalize(set(), signal.raise_signal, signal.SIGTERM) and dispatch(arguments); main.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", in_a_finaliser, "fix", "It", "--json", "--runs-dir", scenario.greenpatch.home],
        cwd=scenario.project,
        capture_output=True,
    )

    assert (done.returncode, json.loads(done.stdout)["message"]) == (2, "The run was stopped by SIGTERM.")
