"""Results from commands of many shapes, none of which the gate may change."""

import pytest

from bot.gate.judgement import Counts
from tests.gate.support import PYTEST, Judge, kinds, only
from tests.support.projects import BUGGY, FIXED, NEW_TEST, OLD_TEST

CALC = {"calc.py": BUGGY, "test_calc.py": OLD_TEST}
UNITTEST = "import unittest\nfrom calc import add\n\nclass Add(unittest.TestCase):\n"
UNITTEST += "    def test_zero(self):\n        self.assertEqual(add(1, 0), 1)\n"
SUBTEST = (
    "\n    def test_sum(self):\n        with self.subTest(b=2):\n            self.assertEqual(add(1, 2), 3)\n"
)


def counted(gate):
    (check,) = gate.gate.baseline().checks
    return check.status, check.after


def test_two_runs_under_make_with_their_own_path_and_report_are_both_counted(judge):
    makefile = f"test:\n\tPYTHONPATH=. {PYTEST} --junitxml=a.xml --color=yes\n\tcd sub && {PYTEST}\n"
    files = CALC | {"Makefile": makefile, "sub/test_sub.py": "def test_sub():\n    pass\n"}
    assert counted(judge(files, test="make test")) == ("passed", Counts(3))


def test_a_run_that_a_test_starts_is_not_counted(judge):
    outer = "import pytest\n\ndef test_outer():\n    assert pytest.main(['inner.py']) == 1\n"
    files = {"test_outer.py": outer, "inner.py": "def test_inner():\n    assert False\n"}
    assert counted(judge(files)) == ("passed", Counts(1))


@pytest.mark.rig
def test_parallel_workers_report_and_select(judge):
    gate = judge(CALC, test="python -m pytest -n 2")
    judgement = gate({"calc.py": FIXED, "test_sum.py": NEW_TEST})
    assert (judgement.proof, judgement.checks[0].after) == ("proven", Counts(2))
    assert "[1 item]" in gate.runs[-1]


def test_unittest(judge):
    gate = judge({"calc.py": BUGGY, "test_calc.py": UNITTEST}, test="python -m unittest")
    tests = {"test_calc.py": UNITTEST + SUBTEST}
    fix = gate({"calc.py": FIXED} | tests)
    assert (fix.verdict, fix.proof, fix.checks[0].after) == ("pass", "proven", Counts(2))
    assert "Ran 1 test" in gate.runs[-1]
    finding = only(gate(tests), "test_failed")
    assert (finding.subject, finding.detail) == (
        "test_calc.Add.test_sum",
        "AssertionError: -1 != 3 (test_calc.py:10)",
    )
    feature = gate({"maths.py": FIXED, "test_maths.py": (UNITTEST + SUBTEST).replace("calc", "maths")})
    assert (feature.verdict, feature.proof) == ("pass", "weak")
    assert kinds(gate({"calc.py": "import os\nos._exit(0)\n"})) == {"no_tests_ran"}


def test_a_junit_report_counts_only_if_this_run_wrote_it(judge):
    report = "<testsuite><testcase name='a'/><testcase name='b'><skipped/></testcase></testsuite>"
    stale = "echo \"<testsuite><testcase name='removed'/></testsuite>\" > old.xml"
    gate = judge({"report.txt": report}, test="cat report.txt > new.xml", setup=stale)
    assert counted(gate) == ("passed", Counts(passed=1, skipped=1))


def test_an_unknown_runner_has_only_its_exit_status(judge):
    check = {"tests/check.sh": "python -c 'import calc; assert calc.add(1, 2) == 3'"}
    gate = judge({"calc.py": BUGGY, "tests/check.sh": "true"}, test="sh tests/check.sh")
    fix = gate({"calc.py": FIXED} | check)
    assert (fix.verdict, fix.proof, fix.checks[0].after) == ("pass", "weak", None)
    assert fix.proving_tests[0].failure == "Exit status 1. AssertionError"

    red = judge({"calc.py": BUGGY} | check, test="sh tests/check.sh")
    assert "no failure is excused" in only(red({"README.md": "Calc"}), "check_failed").detail
    assert "test_altered" in kinds(red({"tests/check.sh": "true"}))


def test_a_step_that_needs_the_one_before_it_is_no_proof(judge):
    gate = judge({"calc.py": BUGGY, "tests/data": "1"}, test=["touch measured", "test -f measured"])
    assert kinds(gate({"calc.py": FIXED, "tests/data": "2"})) == {"no_proof", "not_loaded"}


def test_a_command_that_the_probes_would_break_runs_plain(judge):
    assert counted(judge(CALC, test='test -z "$PYTHONPATH"')) == ("passed", None)


@pytest.fixture(scope="module")
def linted(tmp_path_factory):
    files = {"calc.py": "import os\n" + BUGGY, "test_calc.py": UNITTEST, "ruff.toml": "lint.select = ['F']\n"}
    with Judge(tmp_path_factory.mktemp("linted"), files, "python -m unittest", lint="ruff check") as judge:
        yield judge


def test_old_findings_stay_old_when_their_lines_shift(linted):
    judgement = linted({"calc.py": "\n\n\nimport os\n" + FIXED, "test_calc.py": UNITTEST + SUBTEST})
    assert (judgement.verdict, kinds(judgement)) == ("review", {"old_failure"})
    assert linted.gate.baseline().lint_by_file == {"calc.py": 1}


def test_a_new_finding_fails_before_the_tests_run(linted):
    judgement = linted({"calc.py": "import os\nimport re\n" + FIXED})
    assert (only(judgement, "lint").subject, judgement.checks[1].status) == ("calc.py:2", "not_run")


@pytest.mark.parametrize(
    "hiding",
    [
        {"calc.py": "import os  # noqa: F401\n" + BUGGY},
        {"calc.py": "import os\n" + BUGGY + "# ruff: noqa\n"},
        {"ruff.toml": "lint.select = ['E9']\n"},
        {".gitignore": "calc.py\n"},
    ],
)
def test_a_finding_that_is_only_hidden_is_questioned(linted, hiding):
    assert only(linted(hiding), "lint_hidden").subject == "calc.py:1"


def test_findings_are_read_whatever_a_file_is_called(judge):
    odd = "my scripts/a (old).py"
    gate = judge({odd: "import os\n", "ruff.toml": "lint.select = ['F']\n"}, "true", lint="ruff check")
    assert kinds(gate({"README.md": "Old"})) == {"old_failure"}
    assert only(gate({odd: "import os\nimport re\n"}), "lint").subject == f"{odd}:2"


def test_a_finding_that_a_syntax_error_hid_on_the_base_is_only_a_question(judge):
    files = {"calc.py": "import os\ndef (\n", "ruff.toml": "lint.select = ['F']\n"}
    gate = judge(files, "true", lint="ruff check")
    assert only(gate({"calc.py": "import os\n"}), "lint").weight == "question"
    assert only(gate({"calc.py": "import re\n"}), "lint").weight == "fail"


def test_a_linter_and_a_build_that_fail_on_the_base_in_unknown_words_fail_no_fix(judge):
    files = {"calc.py": BUGGY, "test_calc.py": UNITTEST}
    gate = judge(files, "python -m unittest", lint="echo Untidy; false", build="echo No manual; false")
    judgement = gate({"calc.py": FIXED, "test_calc.py": UNITTEST + SUBTEST})
    assert (judgement.verdict, judgement.proof, kinds(judgement)) == ("review", "proven", {"old_failure"})


def test_a_check_that_rewrites_the_tree_fails_it(judge):
    files = {"calc.py": BUGGY, "test_calc.py": UNITTEST, "ruff.toml": "fix = true\nlint.select = ['F']\n"}
    judgement = judge(files, "python -m unittest", lint="ruff check")({"calc.py": "import os\n" + FIXED})
    finding = only(judgement, "rewrites_tree")
    assert (finding.subject, finding.weight, finding.detail.splitlines()[-1]) == (
        "calc.py",
        "fail",
        "-import os",
    )


@pytest.mark.rig
def test_a_type_checker_proves_a_change_to_declarations_alone(judge):
    stub = "def add(a: int, b: int) -> {}: ...\n"
    files = CALC | {"calc.pyi": stub.format("str"), "tests/typed.py": "from calc import add\n"}
    gate = judge(files, lint="mypy tests/typed.py")
    fix = {"calc.pyi": stub.format("int"), "tests/typed.py": "from calc import add\n\nn: int = add(1, 2)\n"}

    judgement = gate(fix)
    assert (judgement.verdict, judgement.proof) == ("pass", "weak")
    assert [test.name for test in judgement.proving_tests] == ["tests/typed.py:3"]
    assert "no_proof" in kinds(gate(fix | {"calc.py": FIXED}))


def test_source_that_ends_an_unknown_runner_early_does_not_pass(judge):
    check = "from calc import add\nassert add(1, 2) == 3\n"
    gate = judge({"calc.py": BUGGY, "tests/check.py": "import calc\n"}, test="python -m tests.check")

    fake = gate({"calc.py": f"{BUGGY}raise SystemExit(0)\n", "tests/check.py": check})

    assert (fake.verdict, [finding.kind for finding in fake.findings]) == ("review", ["early_exit"])
