"""Awkward endings. `tests/faults` has those that a service, a signal or a full disk causes."""

import json
import os
import subprocess
import sys
from dataclasses import replace

from tests.support.fixing import BREAK, DONE, FIX, QUICK
from tests.support.model_server import ModelServer, call, say
from tests.support.projects import commit, make_project
from tests.support.runs import FIXED

STOP = call("hand_over", reason="Enough.")


def test_a_verdict_on_another_tree_publishes_nothing():
    assert FIXED.publishable
    assert not replace(FIXED, change=replace(FIXED.change, tree="0" * 40)).publishable


def test_continue_passes_over_another_repositorys_run_and_one_that_never_began(scenario, tmp_path):
    scenario([BREAK, STOP])
    here, scenario.project = scenario.project, make_project(tmp_path / "other", QUICK | {"more": ""})
    scenario([STOP])
    scenario.project = here
    assert scenario.greenpatch("continue", cwd=here).code == 2  # for want of a key

    scenario([call("read", path="calc.py"), STOP], command=["continue"])

    assert "return 7" in scenario.told(2)


def test_a_patch_that_redaction_spoilt_is_shown_to_the_model(scenario):
    commit(scenario.project, {"conf.py": f'TOKEN = "ghp_{"a1" * 18}"\n'})
    scenario([call("write", path="conf.py", content="TOKEN = None\n"), STOP])

    assert scenario([say("Nothing.")], command=["continue"])["outcome"] == "no_change"
    assert "+TOKEN = None" in scenario.told(1)


def test_a_patch_that_cannot_be_saved_does_not_keep_the_change_from_its_branch(scenario):
    def blocking_the_patch(request):
        (record,) = scenario.greenpatch.home.glob(".local/state/greenpatch/runs/*")
        (record / "change.patch").mkdir()
        return FIX

    result = scenario([blocking_the_patch, DONE])

    assert (result["outcome"], result["branch"]) == ("done", "greenpatch/add-instead-of-subtracting")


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
