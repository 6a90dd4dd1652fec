"""Every fault at every request of a whole run; signals, a kill and a full disk at every phase."""

import signal
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from tests.faults import oracle
from tests.faults.trial import SCRIPT, Trial
from tests.support import github as github_stand_in
from tests.support import model_server

pytestmark = pytest.mark.rig

AT_ONCE, WAITING_AT_ONCE = 3, 10
HANGS = ("stall", "trickle")
PHASES = {
    "start-up": ("start-up",),
    "admission": ("github", "repos/get-collaborator-permission-level", 1),
    "first comment": ("github", "issues/create-comment", 1),
    "clone": ("github", "git", 1),
    "set-up": ("sandbox", "set-up"),
    "command": ("sandbox", "command"),
    "model": ("model", 4),
    "gate": ("sandbox", "gate"),
    "second look": ("model", 5),
    "record": ("github", "git", 6),
    "branch": ("github", "git", 12),
    "pull request": ("github", "pulls/create", 1),
    "last word": ("github", "actions/list-workflow-runs-for-repo", 1),
}
DELIVERY = ("record", "branch", "pull request", "last word")


@pytest.fixture
def each(tmp_path):
    """Gives every case a trial of its own, and reports all that fail. Those that only wait run beside."""

    def run_cases(cases, scenario, waits=lambda case: False):
        def attempt(number, case):
            try:
                with Trial(tmp_path / str(number)) as trial:
                    scenario(trial, case)
            except Exception:
                logs = (path.read_text() for path in (tmp_path / str(number)).glob("run-*/std*"))
                return "\n".join([f"=== At {case}", traceback.format_exc(-2), *logs])

        assert cases
        with ThreadPoolExecutor(AT_ONCE) as working, ThreadPoolExecutor(WAITING_AT_ONCE) as waiting:
            results = [
                (waiting if waits(case) else working).submit(attempt, n, case) for n, case in enumerate(cases)
            ]
        failures = [failure for result in results if (failure := result.result())]
        if failures:
            pytest.fail("\n".join(failures), pytrace=False)

    return run_cases


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """Those of an undisturbed run, as an operation and its number."""
    with Trial(tmp_path_factory.mktemp("undisturbed")) as trial:
        run = trial.run().start().finish()
        oracle.check(run)
        assert (run.result["outcome"], run.result["iterations"]) == ("done", len(SCRIPT))
    counts = Counter(trial.github.operations())
    counts["issues/update-comment"] = 1  # a slow run also edits in its progress
    return trial.github.requests, [(name, n + 1) for name, count in counts.items() for n in range(count)]


def test_the_matrix_is_as_large_as_the_docs_say(requests):
    made, places = requests
    git = [request for request in made if request.operation == "git"]
    pushes = [number for number, request in enumerate(git, 1) if request.path.endswith("git-receive-pack")]

    assert pushes == [PHASES["record"][2], PHASES["branch"][2]]
    assert (len(places), len(git)) == (24, 14)


def test_every_fault_at_every_request_to_github(each, requests):
    def scenario(trial, case):
        fault, (operation, number) = case
        trial.github.inject(fault, number, on=operation)
        run = trial.run().start().finish()

        assert [request.fault for request in trial.github.requests if request.fault] == [fault]
        oracle.check(run)
        if run.result["outcome"] != "done":
            assert fault == "rate_limit"
            oracle.says(run, "rate limit lifts in 3,600 s")

    each(list(product(github_stand_in.FAULTS, requests[1])), scenario, lambda case: case[0] in HANGS)


def test_every_fault_at_every_request_to_the_model(each):
    def scenario(trial, case):
        fault, number = case
        limits = {"max_minutes": 1} if fault in HANGS else {}
        run = trial.run(model_faults={number: model_server.FAULTS[fault]}, **limits).start().finish()

        oracle.check(run)
        if len(run.model.requests) == len(SCRIPT) == number and run.result["outcome"] == "done":
            assert "The second look could not run to its end" in trial.github.pulls[2]["body"]
        elif fault in HANGS:
            assert run.result["limit"] == "time"
            oracle.says(run, "time limit")
        elif fault == "long_wait":
            oracle.says(run, "cannot wait 3,600 s")
        else:
            assert (run.result["outcome"], run.result["iterations"]) == ("done", len(SCRIPT))

    cases = product(model_server.FAULTS, range(1, len(SCRIPT) + 1))
    each(list(cases), scenario, lambda case: case[0] in HANGS)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_at_every_phase(each, number):
    def scenario(trial, phase):
        run = trial.run().start_until(PHASES[phase]).send(number).send(number)
        if phase in (*DELIVERY, "first comment"):  # which a signal only hurries
            run.release()
        oracle.check(run.finish())

        if phase not in DELIVERY:
            oracle.says(run, number.name)
            assert (run.result["outcome"], trial.github.pulls) == ("error", {})

    each(PHASES, scenario)


def test_a_signal_while_github_hangs_at_every_step_of_the_delivery(each):
    def scenario(trial, phase):
        run = trial.run().start_until(PHASES[phase]).send(signal.SIGTERM).finish()
        oracle.check(run)
        assert oracle.holds(run.saved("change.patch"), oracle.FIXED)

    each(DELIVERY, scenario)


def test_a_kill_at_every_phase_and_then_a_rerun(each):
    def scenario(trial, phase):
        killed = trial.run().start_until(PHASES[phase])
        oracle.check(killed.send(signal.SIGKILL).finish())

        rerun = trial.run().start().finish()
        oracle.check(rerun)
        assert rerun.result["pull_request"] == trial.github.pulls[2]["html_url"]

    each(PHASES, scenario)


def test_a_full_disk_at_every_phase(each):
    def scenario(trial, phase):
        run = trial.run(small_disk=True).start_until(PHASES[phase]).fill_disk().release().finish()

        oracle.check(run)
        assert bool(run.result["pull_request"]) == bool(trial.github.pulls)
        if run.result["outcome"] != "done":
            oracle.says(run, "No space left|disk filled up")

    each([phase for phase in PHASES if phase != "start-up"], scenario)
