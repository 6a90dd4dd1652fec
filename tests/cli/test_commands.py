import pytest

from tests.support.fixing import BREAK, DONE, FIX, unit_test
from tests.support.projects import FIXED, commit, git


def test_the_demo_needs_no_key_and_shows_the_pull_request(greenpatch):
    finished = greenpatch("demo")

    assert finished.code == 0
    assert "This is a replay" in finished.stderr
    assert "Verdict: fail" in finished.stderr
    assert "**Verdict: pass.**" in finished.stdout
    assert "AssertionError: 3600 != 5400" in finished.stdout


def test_a_replay_reaches_the_same_tree_without_a_model(scenario):
    first = scenario([BREAK, DONE, FIX, DONE])

    again = scenario.greenpatch("replay", first["trajectory"], "--json", cwd=scenario.project).json

    assert (again["verdict"], again["iterations"], again["cost_usd"]) == ("pass", 4, 0)
    assert again["gate"]["tree"] == first["gate"]["tree"]


def test_the_gate_judges_a_branch_by_its_merge_bases_commands(scenario):
    project = scenario.project
    git(project, "switch", "-c", "feat/機能")
    commit(project, {"calc.py": FIXED, "test_new.py": unit_test("sum", "add(1, 2), 3")})
    git(project, "switch", "main")
    commit(project, {".github/greenpatch.toml": 'test = "false"\n'})
    git(project, "switch", "-")

    finished = scenario.greenpatch("gate", "--base", "main", "--json", cwd=project)
    assert (finished.code, finished.json["verdict"], finished.json["proof"]) == (0, "pass", "proven")
    assert [test["name"] for test in finished.json["proving_tests"]] == ["test_new.T.test_sum"]

    commit(project, {"calc.py": "def add(a, b):\n    return 7\n"})
    finished = scenario.greenpatch("gate", "--base", "main", cwd=project)
    assert finished.code == 1
    assert "7 != 1" in finished.stdout


def test_a_trusted_head_is_judged_with_its_own_dependencies(scenario):
    commit(
        scenario.project,
        {"requirements.txt": "six\n", "calc.py": FIXED, "test_new.py": unit_test("sum", "add(1, 2), 3")},
    )

    judged = scenario.greenpatch(
        "gate", "--base", "HEAD~", "--trust-head", "--json", cwd=scenario.project
    ).json

    assert judged["verdict"] == "pass"
    assert [each["detail"] for each in judged["findings"]] == [
        "Dependencies changed. Set-up ran with this change.\n+ six"
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fix"], "required: TEXT"),
        (["fix", " "], "not empty"),
        (["fix", "x", "--api-key", "k"], "unrecognized arguments: --api-key"),
        (["fix", "x", "--max-minutes", "soon"], "the flag --max-minutes"),
        (["fix", "x"], "ANTHROPIC_API_KEY"),
        (["gate", "--base", "nowhere"], "`nowhere` is not a commit"),
        (["replay", "calc.py"], "calc.py"),
        (["continue"], "is unfinished"),
    ],
)
def test_bad_input_gives_one_json_object_that_names_the_cause(greenpatch, project, arguments, cause):
    finished = greenpatch(*arguments, "--json", cwd=project)

    assert (finished.code, finished.json["outcome"]) == (2, "error")
    assert cause in finished.json["message"]
    assert "Traceback" not in finished.stderr
