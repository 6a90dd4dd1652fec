from pathlib import Path

from bot.run.record import load_outcome
from tests.support.fixing import ADD_TEST, BREAK, DONE, FIX, MEND
from tests.support.model_server import call, fault, say

FITTED = call("write", path="calc.py", content="def add(a, b):\n    return 3 if b == 2 else a - b\n")
FLAG = [call("flag", reason="add(2, 3) is still -1"), say("One defect")]


def notes(result):
    return " ".join(load_outcome(Path(result["trajectory"]).with_name("result.json").read_bytes()).notes)


def test_findings_go_back_once_and_a_mended_change_passes(scenario):
    result = scenario([FITTED, ADD_TEST, DONE, *FLAG, MEND, DONE, say("Fine")], "--second-look")

    look = scenario.requests[3]
    assert sorted(look.tools) == ["bash", "flag", "read"]
    assert all(part in look.text for part in ("add is wrong", "+    return 3 if", "The sign was wrong."))
    assert "add(2, 3) is still -1" in scenario.told(6)
    assert (result["verdict"], notes(result)) == ("pass", "")


def test_what_remains_lowers_the_verdict(scenario):
    result = scenario([FITTED, ADD_TEST, DONE, *FLAG, DONE], "--second-look")

    assert (result["outcome"], result["verdict"]) == ("done", "review")
    assert [finding["detail"] for finding in result["gate"]["findings"]] == ["add(2, 3) is still -1"]


def test_it_gets_a_fifth_of_the_budget_and_the_report_says_if_it_did_not_finish(scenario):
    probes = [call("bash", command=f"echo {number}") for number in range(9)]
    result = scenario([FIX, DONE, *probes], "--second-look", "--max-iterations", 10)

    assert (result["outcome"], result["verdict"], result["iterations"]) == ("done", "pass", 4)
    assert "second look could not run" in notes(result)


def test_its_failure_is_disclosed(scenario):
    result = scenario([FIX, DONE, fault(402)], "--second-look")

    assert result["outcome"] == "done"
    assert "second look could not run" in notes(result)


def test_a_failed_attempt_is_followed_by_a_fresh_one_on_the_stronger_model(scenario):
    script = [BREAK, DONE, DONE, call("read", path="calc.py"), FIX, DONE]
    result = scenario(script, "--attempts", 2, "--retry-model", "anthropic:claude-opus-5-6")

    retry = scenario.requests[3]
    assert (retry.body["model"], len(retry.messages)) == ("claude-opus-5-6", 1)
    assert "7 != 1" in retry.text
    assert "a - b" in scenario.told(5)
    assert (result["verdict"], result["iterations"]) == ("pass", 6)
    assert "return 7" in Path(result["trajectory"]).with_name("attempt-1.patch").read_text()
