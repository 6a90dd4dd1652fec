import itertools
import signal
import threading
from pathlib import Path

import pytest

from tests.support.command import finish
from tests.support.fixing import BREAK, DONE, FIX
from tests.support.model_server import ModelServer, call, fault, no_usage, say, stall, trickle
from tests.support.projects import git


def endless(wrap=lambda turn: turn):
    numbers = itertools.count()
    return lambda request: wrap(call("bash", command=f"echo {next(numbers)}"))


def test_helpers_and_summaries_count_against_the_one_cap(scenario):
    overflow = fault(400, body={"error": {"type": "invalid_request_error", "message": "prompt is too long"}})
    script = [call("delegate", task="Look"), say("Found"), overflow, say("Notes"), *[endless()] * 9]
    result = scenario(script, "--max-iterations", 5)

    assert len(scenario.requests) == 6  # five replies, and the request that overflowed
    assert (result["outcome"], result["limit"], result["iterations"]) == ("limit_reached", "iterations", 5)
    assert "1 of 5 replies" in scenario.told(6)
    assert scenario.finished.code == 1


def test_a_passing_change_is_still_delivered_at_a_limit(scenario):
    result = scenario([FIX], "--max-iterations", 1)

    assert (result["outcome"], result["verdict"]) == ("limit_reached", "pass")
    assert git(scenario.project, "log", "-1", "--format=%s", result["branch"]) == "add is wrong"


def test_a_failing_change_is_saved_at_a_limit_and_can_be_continued(scenario):
    result = scenario([BREAK], "--max-iterations", 1)
    assert (result["outcome"], result["verdict"], result["branch"]) == ("limit_reached", "fail", None)

    result = scenario([call("read", path="calc.py"), FIX, DONE], command=["continue"])

    assert "add is wrong" in scenario.told(1)
    assert "call: write" in scenario.told(1)
    assert "return 7" in scenario.told(2)
    assert result["verdict"] == "pass"


@pytest.mark.parametrize("wrap", [lambda turn: turn, no_usage])
def test_the_cost_limit_holds_for_the_worst_case_of_each_call(scenario, wrap):
    result = scenario(endless(wrap), "--max-cost-usd", 0.05, wire="chat")

    assert result["limit"] == "cost"
    spent = 0
    for request in scenario.requests:
        assert spent + (request.usage.input_tokens * 2 + request.max_tokens * 10) / 1e6 <= 0.05
        spent += (request.usage.input_tokens * 2 + request.usage.output_tokens * 10) / 1e6
    assert 0 < round(spent, 6) <= result["cost_usd"] <= 0.05


@pytest.mark.parametrize("hang", [trickle(), call("bash", command="sleep 600", timeout=900)])
def test_the_deadline_interrupts_what_hangs(scenario, hang):
    result = scenario([BREAK, hang], "--max-minutes", 0.1)

    assert (result["outcome"], result["limit"]) == ("limit_reached", "time")
    assert "return 7" in Path(result["trajectory"]).with_name("change.patch").read_text()


@pytest.mark.parametrize(
    "always",
    [
        fault(400, body={"error": {"type": "invalid_request_error", "message": "prompt is too long"}}),
        fault(429, {"retry-after": "3600"}),
    ],
)
def test_a_provider_that_always_refuses_gets_a_bounded_number_of_attempts(scenario, always):
    result = scenario(lambda request: always)

    assert (result["outcome"], result["cost_usd"], len(scenario.requests)) == ("error", 0, 1)


def test_a_model_that_repeats_itself_is_warned_and_then_stopped(scenario):
    result = scenario(lambda request: call("bash", command="ls"))

    assert "You are repeating" in scenario.told(5)
    assert (result["outcome"], result["iterations"]) == ("gate_failed", 8)


def test_a_passing_change_is_still_delivered_when_the_model_gets_stuck(scenario):
    result = scenario([FIX, *[call("bash", command="git status")] * 8])

    assert (result["outcome"], result["verdict"]) == ("limit_reached", "pass")
    assert git(scenario.project, "rev-parse", result["branch"] + "^{tree}") == result["gate"]["tree"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_work(scenario, number):
    waiting = threading.Event()
    with ModelServer([BREAK, lambda request: waiting.set() or stall()]) as model:
        process = scenario.greenpatch.start("fix", "x", "--json", cwd=scenario.project, env=model.env())
        assert waiting.wait(60)
        process.send_signal(number)
        finished = finish(process)

    assert (finished.code, finished.json["outcome"]) == (2, "error")
    assert number.name in finished.json["message"]
    assert "return 7" in Path(finished.json["trajectory"]).with_name("change.patch").read_text()
