import json

import pytest

from bot.errors import InputError
from bot.run.evaluation.tasks import read_tasks
from tests.support.fixing import ADD_TEST, DONE, FIX, unit_test
from tests.support.model_server import call, calls, fault
from tests.support.projects import FIXED, commit, git

FITTED = call("write", path="calc.py", content="def add(a, b):\n    return 3 if b == 2 else a - b\n")
TASK = {
    "instance_id": "calc-1",
    "repo": "acme/calc",
    "base_commit": "0123abc",
    "problem_statement": "add is wrong",
    "test_patch": "",
    "FAIL_TO_PASS": '["test_held (test_new.T)"]',
    "PASS_TO_PASS": ["test_old.T.test_zero"],
}


def test_shards_resume_and_add_up_with_held_out_tests(scenario, tmp_path):
    base = git(scenario.project, "rev-parse", "HEAD")
    commit(scenario.project, {"calc.py": FIXED, "test_new.py": unit_test("held", "add(4, 5), 9")}, "Real fix")
    patch = git(scenario.project, "diff", base, "--", "test_new.py") + "\n"
    task = TASK | {"repo": str(scenario.project), "base_commit": base, "test_patch": patch}
    (tmp_path / "tasks.json").write_text(json.dumps([task, task | {"instance_id": "calc-2"}]))
    command = ["eval", tmp_path / "tasks.json", "--out", tmp_path / "out"]

    assert scenario([fault(402)], "--shard", "2/2", command=command)["errors"] == 1
    scenario([call("bash", command="git log --all"), FIX, DONE], "--shard", "1/2", command=command)
    assert "Start" in scenario.told(2)
    assert "Real fix" not in scenario.told(2)
    report = scenario([calls(*FITTED.calls, *ADD_TEST.calls), DONE], command=command)

    assert (report["run"], report["errors"], report["resolve_rate"]) == (2, 0, 0.5)
    assert (report["passed"], report["pass_precision"]) == (2, 0.5)
    assert report["cost_per_resolved_usd"] == report["cost_usd"] > 0
    first, _ = map(json.loads, (tmp_path / "out/predictions.jsonl").read_text().splitlines())
    assert sorted(first) == ["instance_id", "model_name_or_path", "model_patch"]
    assert "+    return a + b" in first["model_patch"]


def test_tasks_are_read_as_windows_saves_them(tmp_path):
    path = tmp_path / "tasks.jsonl"
    path.write_text(json.dumps(TASK) + "\n\n", encoding="utf-8-sig", newline="\r\n")

    assert [task.fail_to_pass for task in read_tasks(path)] == [("test_held (test_new.T)",)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [(TASK, "2 tasks called calc-1"), (TASK | {"instance_id": "../x"}, "Line 2 of .* instance_id")],
)
def test_a_wrong_task_is_named(tmp_path, second, cause):
    (tmp_path / "tasks.jsonl").write_text(f"{json.dumps(TASK)}\n{json.dumps(second)}")

    with pytest.raises(InputError, match=cause):
        read_tasks(tmp_path / "tasks.jsonl")
