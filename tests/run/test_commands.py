import shlex
from pathlib import Path

import pytest

from bot.report.facts import reproduction
from bot.run.record import load_outcome
from tests.support.fixing import DONE, FIX, QUICK, Scenario
from tests.support.model_server import call, say
from tests.support.projects import BUGGY, FIXED, commit, git, make_project


@pytest.fixture
def unusual(greenpatch, tmp_path):
    """No rule finds its tests."""
    files = {"calc.py": BUGGY, "verify": "python -m unittest discover -p '*_old.py'\n"}
    return Scenario(
        greenpatch, make_project(tmp_path / "unusual", files | {"v_old.py": QUICK["test_old.py"]})
    )


def proposal(test):
    return [call("propose", setup=[], build=[], test=[test], lint=[]), say("Proposed")]


def test_a_model_proposes_commands_without_seeing_the_task_and_they_are_tried(unusual):
    fix = call("write", path="calc.py", content=FIXED)
    result = unusual(
        [*proposal("no-such-runner"), *proposal("sh verify"), fix, DONE, DONE], "--no-second-look"
    )

    assert "add is wrong" not in unusual.requests[0].text
    assert "write" not in unusual.requests[0].tools
    assert "no-such-runner" in unusual.told(3)
    assert "test: sh verify" in unusual.told(5)
    assert [(c["command"], c["source"]) for c in result["gate"]["checks"]] == [
        ("sh verify", "a model's proposal")
    ]


def test_without_a_test_command_the_run_says_what_to_set(unusual):
    result = unusual([say("I found none")])

    assert (result["outcome"], len(unusual.requests)) == ("error", 1)
    assert "Set `test`" in result["message"]


def test_a_broken_set_up_is_reported_before_any_spend(scenario):
    result = scenario([FIX, DONE], "--setup", "echo no such package; exit 3")

    assert (result["outcome"], scenario.requests) == ("error", [])
    assert "no such package" in result["message"]


def test_a_test_command_that_cannot_run_is_an_error_and_not_the_models_failure(scenario):
    result = scenario([FIX, DONE], "--test", "no-such-runner")

    assert result["outcome"] == "error"
    assert "no-such-runner" in result["message"]


def test_a_new_dependency_is_installed_only_after_approval(scenario):
    commit(scenario.project, {"wanted.txt": ""})
    flags = "--setup", "cp wanted.txt ~/installed", "--test", "grep -q six ~/installed; python -m unittest"
    want = call("write", path="wanted.txt", content="six\n")

    result = scenario([want, call("install")], *flags)
    assert result["outcome"] == "needs_human"
    assert "wanted.txt" in result["message"]

    script = [call("install"), call("bash", command="cat ~/installed wanted.txt"), FIX, DONE]
    result = scenario(script, *flags, command=["continue", "--approve"])
    assert scenario.told(3).split() == ["six", "six"]
    assert result["outcome"] == "done"


def test_the_report_gives_a_command_that_reproduces_the_verdict(scenario):
    result = scenario([FIX, DONE], "--lint", "echo 'a b' && true")
    outcome = load_outcome(Path(result["trajectory"]).with_name("result.json").read_bytes())
    git(scenario.project, "switch", result["branch"])

    again = scenario.greenpatch(*shlex.split(reproduction(outcome))[1:], "--json", cwd=scenario.project).json

    assert (again["verdict"], again["tree"]) == ("pass", result["gate"]["tree"])
    assert [(check["command"], check["source"]) for check in again["checks"]] == [
        ("echo 'a b' && true", "the lint setting"),
        ("python -m unittest", ".github/greenpatch.toml"),
    ]
