import json
from pathlib import Path

import pytest

from tests.support.fixing import ADD_TEST, BREAK, DONE, FIX, MEND
from tests.support.model_server import KEY, call, calls, fault, refuse, say
from tests.support.projects import BUGGY, FIXED, commit, git


@pytest.mark.parametrize("wire", ["anthropic", "openai", "chat"])
def test_a_failure_goes_back_and_the_tested_tree_is_committed(scenario, wire):
    result = scenario([BREAK, DONE, FIX, DONE], wire=wire)

    assert "test_zero" in scenario.told(3)
    assert "7 != 1" in scenario.told(3)
    assert scenario.rejected == []
    assert (result["outcome"], result["verdict"], result["gate"]["proof"]) == ("done", "pass", "proven")
    assert (scenario.finished.code, result["iterations"]) == (0, 4)
    assert result["branch"] == "greenpatch/add-instead-of-subtracting"
    assert git(scenario.project, "rev-parse", result["branch"] + "^{tree}") == result["gate"]["tree"]
    assert git(scenario.project, "diff", "--name-only", "main", result["commit"]) == "calc.py\ntest_new.py"
    steps = json.loads(Path(result["trajectory"]).read_text())["steps"]
    assert [step["source"] for step in steps].count("agent") == 4


def test_the_checkout_is_left_alone_and_a_second_run_gets_its_own_branch(scenario):
    (scenario.project / "calc.py").write_text("unfinished")
    git(scenario.project, "branch", "greenpatch/add-instead-of-subtracting")

    result = scenario([call("read", path="calc.py"), FIX, DONE])

    assert BUGGY.strip() in scenario.told(2)
    assert "uncommitted changes" in scenario.finished.stderr
    assert (scenario.project / "calc.py").read_text() == "unfinished"
    assert git(scenario.project, "branch", "--show-current") == "main"
    assert result["branch"] == "greenpatch/add-instead-of-subtracting-2"


def test_stopping_again_on_a_failed_tree_ends_the_run_with_the_work_saved(scenario):
    result = scenario([BREAK, DONE, DONE])

    assert (result["outcome"], result["verdict"], result["branch"]) == ("gate_failed", "fail", None)
    assert scenario.finished.code == 1
    assert "+    return 7" in Path(result["trajectory"]).with_name("change.patch").read_text()


def test_a_fix_without_a_test_is_asked_once_for_one(scenario):
    result = scenario([MEND, DONE, DONE])

    assert "Add a test that fails without" in scenario.told(3)
    assert (result["outcome"], result["verdict"], result["gate"]["proof"]) == ("done", "review", "none")


def test_the_model_can_ask_for_the_gate_mid_run(scenario):
    result = scenario([ADD_TEST, call("check"), MEND, call("check"), DONE])

    assert "-1 != 3" in scenario.told(3)
    assert scenario.told(5).startswith("Gate: pass")
    assert result["verdict"] == "pass"


@pytest.mark.parametrize(
    ("turn", "outcome", "message"),
    [
        (say("It works as meant."), "no_change", "It works as meant."),
        (call("hand_over", reason="Which sign is meant?"), "needs_human", "Which sign is meant?"),
        (refuse(), "needs_human", "declined"),
    ],
)
def test_endings_without_a_change(scenario, turn, outcome, message):
    result = scenario([turn])

    assert (result["outcome"], result["verdict"], scenario.finished.code) == (outcome, None, 0)
    assert message in result["message"]


def test_wrong_tool_calls_go_back_as_errors(scenario):
    wrong = calls(("teleport", {}), ("read", '{"path": '), ("read", {"file": "a"}), ("read", {"path": "no"}))
    scenario([wrong, say("Giving up")], wire="chat")

    for complaint in ("no tool `teleport`", "not valid JSON", "path: Field required", "No such file"):
        assert complaint in scenario.told(2)


def test_a_new_ignored_file_is_not_lost_in_silence(scenario):
    commit(scenario.project, {".gitignore": "*.dat\n"})
    scenario([call("write", path="table.dat", content="1"), DONE, DONE])

    assert "ignored by git" in scenario.told(3)
    assert "table.dat" in scenario.told(3)


def test_a_refused_key_is_an_error_that_names_the_setting(scenario):
    result = scenario([], env={"GREENPATCH_API_KEY": "a-wrong-key-0123456789"})

    assert (result["outcome"], scenario.finished.code, len(scenario.requests)) == ("error", 2, 1)
    assert "api_key" in result["message"]
    assert "a-wrong-key" not in scenario.finished.stdout + scenario.finished.stderr


def test_work_survives_a_provider_that_gives_out(scenario):
    result = scenario([MEND, fault(402)])

    assert result["outcome"] == "error"
    git(scenario.project, "apply", Path(result["trajectory"]).with_name("change.patch"))
    assert (scenario.project / "calc.py").read_text() == FIXED


def test_a_secret_fails_the_gate_and_stays_out_of_the_record_and_the_log(scenario):
    leak = call("write", path="calc.py", content=f"{FIXED}TOKEN = '{KEY}'\n")
    result = scenario([leak, say(f"Use {KEY}"), say(f"Use {KEY}")], "--log-json")

    assert result["outcome"] == "gate_failed"
    record = "".join(path.read_text() for path in Path(result["trajectory"]).parent.iterdir())
    assert KEY not in record + scenario.finished.stdout + scenario.finished.stderr
    assert "replied" in {json.loads(line)["event"] for line in scenario.finished.stderr.splitlines()}


def test_model_text_cannot_command_the_runner_or_the_terminal(scenario):
    scenario([say("::error::x\n::add-mask::y ##[group]z \x1b]0;title\x07")])

    output = scenario.finished.stdout + scenario.finished.stderr
    assert "##[" not in output
    assert "\x1b" not in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
    assert "##[group]" in scenario.finished.json["message"]


@pytest.mark.parametrize("job", ["ask", "plan"])
def test_a_question_or_a_plan_changes_nothing(scenario, job):
    script = [call("bash", command="echo x > calc.py"), say("See `calc.py:2`.")]
    result = scenario(script, command=(job, "Where is add?"))

    assert {"write", "edit"}.isdisjoint(scenario.requests[0].tools)
    assert "Exit status 1" in scenario.told(2)
    assert (result["outcome"], result["verdict"], result["branch"]) == ("done", None, None)
    assert result["message"] == "See `calc.py:2`."


def test_a_branch_name_that_another_run_is_taking_gives_way_to_the_next(scenario):
    lock = scenario.project / ".git/refs/heads/greenpatch/add-instead-of-subtracting.lock"
    lock.parent.mkdir()
    lock.touch()

    assert scenario([FIX, DONE])["branch"] == "greenpatch/add-instead-of-subtracting-2"


def test_the_copies_go_to_the_runners_disk(scenario, tmp_path):
    (disk := tmp_path / "runner").mkdir()

    scenario([lambda _: say(str(*disk.iterdir()))], env={"RUNNER_TEMP": str(disk)})

    assert scenario.finished.json["message"].startswith(f"{disk}/greenpatch-")


def test_a_stray_large_binary_is_refused_and_stays_out_of_the_record(scenario):
    result = scenario([FIX, call("bash", command="truncate --size 90M dump.bin"), DONE, DONE])

    assert [(each["kind"], each["subject"]) for each in result["gate"]["findings"]] == [
        ("oversized", "dump.bin")
    ]
    patch = Path(result["trajectory"]).with_name("change.patch").read_text()
    assert ("a + b" in patch, "b/dump.bin" in patch) == (True, False)
