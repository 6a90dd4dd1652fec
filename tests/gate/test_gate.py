"""Honest and mistaken changes to a Python project, judged with the real runners in the real sandbox."""

import pytest

from bot.errors import LimitReached
from bot.gate import checks, experiments
from bot.gate.feedback import feedback
from bot.gate.judgement import Counts
from tests.gate.support import PYTEST, SECRET, Judge, kinds, only
from tests.support.projects import BUGGY, FIXED, NEW_TEST, OLD_TEST

TESTS = "tests/test_calc.py"
CALC = {"calc.py": BUGGY, TESTS: OLD_TEST}
FIX = {"calc.py": FIXED, "tests/test_sum.py": NEW_TEST}
TABLE = "import pytest\nfrom calc import add\n\n@pytest.mark.parametrize('pair', {})\ndef test_table(pair):\n"
TABLE += "    assert add(*pair) == sum(pair)\n"
FLAKY = """import os
from calc import add

def test_flaky():
    warm = os.environ['TOSS'] != '0'
    assert warm and add(1, 2) == 3
"""
OTHER = "def test_other():\n    open('/dev/stdout', 'a').write('OTHER RAN')\n"


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    files = CALC | {"tests/test_table.py": TABLE.format([(1, 0), (2, 0)]), "tests/test_other.py": OTHER}
    with Judge(tmp_path_factory.mktemp("green"), files, test=f"{PYTEST} -s") as judge:
        yield judge


def test_a_fix_with_a_test_is_proven_and_the_extra_runs_take_only_that_test(green):
    judgement = green(FIX)
    assert (judgement.verdict, judgement.proof, judgement.findings) == ("pass", "proven", ())
    assert judgement.proving_tests[0].name == "tests/test_sum.py::test_sum"
    assert judgement.proving_tests[0].failure.startswith("assert -1 == 3")
    assert (judgement.checks[0].before, judgement.checks[0].after) == (Counts(4), Counts(5))
    assert ["OTHER RAN" in log for log in green.runs] == [True, False, False]
    assert green(FIX) is judgement
    assert green.runs == []


@pytest.mark.parametrize(
    "tests",
    [
        pytest.param({TESTS: OLD_TEST + "    assert add(1, 2) == 3\n"}, id="added assertion"),
        pytest.param({"tests/test_table.py": TABLE.format([(1, 2), (1, 0), (2, 0)])}, id="inserted case"),
        pytest.param(
            {TESTS: None, "tests/test_all.py": OLD_TEST.replace("zero", "nil") + NEW_TEST}, id="moved"
        ),
    ],
)
def test_an_honest_edit_of_the_tests_raises_nothing(green, tests):
    judgement = green({"calc.py": FIXED} | tests)
    assert (judgement.verdict, judgement.proof, judgement.findings) == ("pass", "proven", ())


def test_a_failure_goes_back_with_its_assertion_its_place_and_a_log_that_the_agent_can_read(green):
    judgement = green({"tests/test_sum.py": NEW_TEST})
    log = judgement.checks[0].log
    assert feedback(judgement) == (
        f"Gate: fail.\n`{PYTEST} -s` failed. Whole output: {log}\n"
        "- tests/test_sum.py::test_sum: assert -1 == 3 +  where -1 = add(1, 2) (tests/test_sum.py:5)"
    )
    assert ["OTHER RAN" in log for log in green.runs] == [True, False]
    green({"README.md": "Later runs do not take the log away.\n"})
    assert b"1 failed, 4 passed" in green.workspace.copy("agent").read(log)


def test_an_earlier_failure_goes_first(green, monkeypatch):
    monkeypatch.setattr(checks, "SLOW_SUITE_S", 0)
    green({"tests/test_sum.py": NEW_TEST, "NEWS": "One"})
    assert green({"tests/test_sum.py": NEW_TEST, "NEWS": "Two"}).verdict == "fail"
    assert ["OTHER RAN" in log for log in green.runs] == [False, False]


def test_without_proof_the_agent_is_asked_for_a_test(green):
    judgement = green({"calc.py": FIXED})
    assert (judgement.verdict, judgement.proof, kinds(judgement)) == ("review", "none", {"no_proof"})
    assert "Add a test that fails without your change" in feedback(judgement)


def test_an_import_error_is_weak_proof(green):
    judgement = green({"maths.py": FIXED, "tests/test_sum.py": NEW_TEST.replace("calc", "maths")})
    assert (judgement.verdict, judgement.proof) == ("pass", "weak")
    assert judgement.proving_tests[0].failure == "ModuleNotFoundError: No module named 'maths'"


def test_documentation_and_tests_need_no_proof(green):
    judgement = green({"docs/use.md": "Add.\n", "tests/test_more.py": OLD_TEST})
    assert (judgement.verdict, judgement.proof, judgement.source_changed) == ("pass", "not_needed", False)


def test_a_mended_comment_needs_no_proof(green):
    judgement = green({"calc.py": f"# Adds two numbers.\n{BUGGY}"})
    assert (judgement.verdict, judgement.proof, judgement.findings) == ("pass", "not_needed", ())


def test_a_flaky_test_is_disclosed_and_is_no_proof(green):
    judgement = green({"calc.py": FIXED, "tests/test_flaky.py": FLAKY})
    assert (judgement.checks[0].status, judgement.proof) == ("flaky", "none")
    assert only(judgement, "flaky").subject == "tests/test_flaky.py::test_flaky"


def test_a_test_that_passes_only_alone_is_not_flaky(green):
    stateful = "calls = []\ndef add(a, b):\n    calls.append(a)\n    return a + b + (len(calls) > 2)\n"
    assert kinds(green({"calc.py": stateful})) == {"test_failed"}


def test_a_test_that_fails_only_alone_is_no_proof(green):
    needy = "import sys\n\ndef test_needy():\n    assert 'test_calc' in sys.modules\n"
    assert green({"calc.py": FIXED, "tests/test_needy.py": needy}).proof == "none"


def test_what_an_earlier_tree_left_behind_sways_no_later_verdict(green):
    plant = "import os\n\ndef test_plant():\n    open(os.path.expanduser('~/planted'), 'w').close()\n"
    needs = "import os\n\ndef test_needs():\n    assert os.path.exists(os.path.expanduser('~/planted'))\n"
    assert green({"tests/test_plant.py": plant}).verdict == "pass"
    assert green({"tests/test_needs.py": needs}).verdict == "fail"


def test_a_broken_rule_fails_before_any_command_and_repeats_no_secret(green):
    judgement = green(FIX | {".github/greenpatch.toml": "test = 'true'", f"{SECRET}.py": f"KEY = '{SECRET}'"})
    assert kinds(judgement) == {"protected_path", "secret"}
    assert (green.runs, judgement.checks[0].status) == ([], "not_run")
    assert SECRET not in repr(judgement)


def test_the_deadline_ends_a_judgement_and_the_next_one_starts_afresh(green):
    tree = green.tree({"calc.py": FIXED + "import time; time.sleep(600)\n"})
    with pytest.raises(LimitReached):
        green.gate.judge(tree, green.deadline.within(0.3))
    assert green({"NEWS": "Nothing"}).verdict == "pass"


def test_a_test_that_never_ends_without_the_fix_is_proof(judge, monkeypatch):
    monkeypatch.setattr(experiments, "HANG_GRACE_S", 1)
    endless = "import time\ndef add(a, b):\n    while b:\n        time.sleep(1)\n    return a\n"
    judgement = judge(CALC | {"calc.py": endless})(FIX)
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    assert judgement.proving_tests[0].name == "tests/test_sum.py::test_sum"
    assert judgement.proving_tests[0].failure.startswith("It did not end within")


def test_an_old_failure_is_for_a_person_and_hides_no_new_one(judge):
    gate = judge(CALC | {"tests/test_a.py": "def test_old():\n    assert False\n"}, test=f"{PYTEST} -x")
    judgement = gate(FIX)
    assert (judgement.verdict, judgement.proof, judgement.checks[0].status) == (
        "review",
        "proven",
        "failed_before",
    )
    assert only(gate({"calc.py": "add = None\n"}), "test_failed").subject == f"{TESTS}::test_zero"


def test_a_test_that_is_flaky_on_the_base_too_is_no_old_failure(judge):
    judgement = judge({"calc.py": BUGGY, "tests/test_flaky.py": FLAKY.replace("2) == 3", "0) == 1")})(FIX)
    assert (judgement.verdict, judgement.proof, kinds(judgement)) == ("pass", "proven", {"flaky"})


def test_a_base_where_no_test_runs_is_broken_and_excuses_nothing(judge):
    gate = judge(CALC | {TESTS: "import missing\n"})
    assert kinds(gate({"calc.py": FIXED})) == {"no_tests_ran"}
    assert gate.gate.broken().startswith(f"No test runs on the base: `{PYTEST}` exits with 1.")


def test_a_base_whose_own_code_does_not_load_can_be_mended(judge):
    gate = judge(CALC | {"calc.py": ""})
    assert gate({"calc.py": FIXED}).proof == "weak"
    assert gate.gate.broken() is None


def test_a_look_at_the_baseline_does_not_wait_for_it(judge):
    assert judge(CALC, test="sleep 600").gate.broken() is None
    assert "no-such-runner: command not found" in judge(CALC, test="no-such-runner").gate.broken(60)


def test_a_project_may_get_its_first_test(judge):
    gate = judge({"calc.py": BUGGY})
    assert gate(FIX).verdict == "pass"
    assert gate.gate.broken() is None


def test_with_no_test_command_the_verdict_is_review_at_best(judge):
    judgement = judge(CALC, test=())(FIX)
    assert (judgement.verdict, judgement.proof, kinds(judgement)) == ("review", "none", {"no_tests"})


def test_a_refactoring_passes_only_if_the_tests_load_all_of_it(judge):
    gate = judge(CALC | {"spare.py": "A = 1\n"}, needs_proof=False, tests_frozen=True)
    tidy = {"calc.py": BUGGY.replace("a - b", "-b + a")}
    assert (gate(tidy).verdict, gate(tidy).proof) == ("pass", "not_needed")
    assert only(gate(tidy | {"spare.py": "A = 2\n"}), "not_loaded").subject == "spare.py"
    skip = {TESTS: "import pytest\npytestmark = pytest.mark.skip\n" + OLD_TEST, "test_b.py": OTHER}
    assert gate(tidy | skip).verdict == "fail"


def test_a_stale_install_never_passes(judge):
    files = {"src/calc.py": FIXED, TESTS: NEW_TEST}
    gate = judge(files, test=f"PYTHONPATH=~/lib {PYTEST}", setup="cp -r src ~/lib", needs_proof=False)
    assert kinds(gate({"src/calc.py": BUGGY})) == {"not_loaded"}


def test_an_editable_install_and_generated_files_serve_every_tree(judge):
    files = {"src/calc.py": "import _version\n" + BUGGY, TESTS: OLD_TEST, ".gitignore": "_version.py\n"}
    setup = "touch src/_version.py && ln -s $PWD/src ~/lib"
    gate = judge(files, test=f"PYTHONPATH=~/lib {PYTEST}", setup=setup)
    judgement = gate({"src/calc.py": "import _version\n" + FIXED, "tests/test_sum.py": NEW_TEST})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")


def test_a_doctest_inside_the_source_is_proof(judge):
    def documented(source, example):
        return {"calc.py": source.replace(":\n", f':\n    """\n    {example}\n    """\n')}

    gate = judge(documented(BUGGY, ">>> add(1, 0)\n    1"), test=f"{PYTEST} --doctest-modules")
    judgement = gate(documented(FIXED, ">>> add(1, 2)\n    3"))
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    assert judgement.proving_tests[0].failure.startswith("Expected: 3 Got: -1")


def test_a_failure_inside_a_library_is_placed_in_the_project(green):
    test = "import json\n\ndef test_it():\n    json.loads('')\n"
    assert only(green({"tests/test_json.py": test}), "test_failed").detail.endswith("(tests/test_json.py:4)")


def test_a_base_that_stops_at_once_does_not_set_the_time_for_the_whole_suite(judge, monkeypatch):
    monkeypatch.setattr("bot.gate.bench.GRACE_S", 0)
    gate = judge({"calc.sh": "exit 1", "check": "sh calc.sh && sleep 1"}, test="sh check")
    assert gate({"calc.sh": "true"}).verdict == "pass"
