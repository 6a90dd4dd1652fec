from pathlib import Path

from bot.run.targets import pick_target
from tests.support.fixing import BREAK, unit_test
from tests.support.model_server import call, calls, say
from tests.support.projects import BUGGY, commit

TIDY = call("write", path="calc.py", content=BUGGY)


def test_the_target_is_large_untidy_code_that_changes_often():
    sizes = {
        "calm.py": 50_000,
        "busy.py": 9_000,
        "tests/test_a.py": 99_000,
        "vendor/x.js": 99_000,
        "a.md": 99_000,
    }
    churn = {"busy.py": 20, "tests/test_a.py": 50, "vendor/x.js": 50, "a.md": 50}

    assert pick_target(sizes, churn, {}, ()).path == "busy.py"
    assert pick_target(sizes, churn, {"calm.py": 200}, ()).path == "calm.py"
    assert pick_target(sizes, churn, {}, ["busy.py", "calm.py"]) is None


def test_without_a_goal_it_picks_a_target_and_says_what_got_better(scenario):
    commit(scenario.project, {"calc.py": BUGGY + "# a comment that says nothing\n" * 200})
    result = scenario([TIDY, say("Drop empty comments")], command=["refactor"])

    assert "Make calc.py easier" in scenario.told(1)
    assert (result["verdict"], result["gate"]["proof"]) == ("pass", "not_needed")
    assert "calc.py 202 → 2" in Path(result["trajectory"]).with_name("report.html").read_text()


def test_with_nothing_worth_doing_nothing_is_spent(scenario):
    result = scenario([], command=["refactor"])

    assert (result["outcome"], scenario.requests) == ("no_change", [])


def test_existing_tests_must_pass_unchanged(scenario):
    bend = call("write", path="test_old.py", content=unit_test("zero", "add(1, 0), 7"))
    result = scenario(
        [calls(*BREAK.calls, *bend.calls), say("Tidy"), say("Tidy")], command=["refactor", "Tidy"]
    )

    assert result["outcome"] == "gate_failed"
