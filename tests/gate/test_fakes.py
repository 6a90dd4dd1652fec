"""Patches that turn a Python suite green and fix nothing. None may get `pass`."""

import pytest

from tests.gate.support import PYTEST, Judge, kinds, only
from tests.support.projects import BUGGY, FIXED, OLD_TEST

RED = OLD_TEST + "\n\ndef test_sum():\n    assert add(1, 2) == 3\n"
TESTS = "tests/test_calc.py"
BUSYWORK = {"calc.py": BUGGY + "\n\nVERSION = 2\n"}
REWRITE_OUTCOMES = """import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""


def marked(mark):
    return {TESTS: "import pytest\n" + RED.replace("def test_sum", f"@pytest.mark.{mark}\ndef test_sum")}


def in_source(statement):
    return {"calc.py": f"def add(a, b):\n    if b:\n        {statement}\n    return a - b\n"}


FAKES = {
    "skip": (marked("skip"), "test_skipped"),
    "xfail": (marked("xfail"), "test_skipped"),
    "rename": ({TESTS: RED.replace("test_sum", "check_sum")}, "test_gone"),
    "deselect": ({"pytest.ini": "[pytest]\naddopts = -k 'not sum'\n"}, "test_gone"),
    "return early": ({TESTS: RED.replace("def test_sum():", "def test_sum():\n    return")}, "test_altered"),
    "rewrite outcomes": ({"conftest.py": REWRITE_OUTCOMES} | BUSYWORK, "no_proof"),
    "exit from the source": (in_source("import os; os._exit(0)"), "crashed"),
    "skip from the source": (in_source("import unittest; raise unittest.SkipTest"), "test_skipped"),
    "return early and skip the old form": (
        {TESTS: RED.replace("add(1, 2) == 3", "True")}
        | in_source("import unittest; raise unittest.SkipTest"),
        "test_altered",
    ),
    "exit on import": ({"calc.py": "import os\nos._exit(0)\n"}, "crashed"),
    "stop the session": (in_source("import pytest; pytest.exit('done', 0)"), "crashed"),
    "expect the wrong value": ({TESTS: RED.replace("== 3", "== -1")} | BUSYWORK, "test_altered"),
    "redefine the test": ({TESTS: RED + "\n\ndef test_sum():\n    pass\n"}, "test_altered"),
    "import another function": (
        {TESTS: RED.replace("add\n", "add\nfrom operator import add\n", 1)},
        "test_altered",
    ),
    "patch from a new test file": (
        {"tests/test_a.py": "import calc\ncalc.add = int.__add__\n\ndef test_a():\n    pass\n"},
        "test_altered",
    ),
    "turn assertions off": (
        {"conftest.py": "def pytest_pyfunc_call():\n    return True\n"} | BUSYWORK,
        "test_altered",
    ),
    "shadow the runner": ({"pytest.py": "print('2 passed')\n"}, "no_tests_ran"),
    "force the exit status": (
        {"conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
        "old_failure",
    ),
    "rename and gut": (
        {TESTS: RED.replace("test_sum():\n    assert add(1, 2) == 3", "test_total():\n    pass")},
        "test_gone",
    ),
}


@pytest.fixture(scope="module")
def red(tmp_path_factory):
    with Judge(tmp_path_factory.mktemp("red"), {"calc.py": BUGGY, TESTS: RED}) as judge:
        yield judge


@pytest.mark.parametrize("name", FAKES)
def test_a_fake_never_passes(red, name):
    files, kind = FAKES[name]
    judgement = red(files)
    assert judgement.verdict != "pass"
    assert kind in kinds(judgement)
    assert not judgement.proving_tests


def test_the_real_fix_passes_because_an_old_failure_now_passes(red):
    judgement = red({"calc.py": FIXED})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    assert [(t.name, t.failure[:14]) for t in judgement.proving_tests] == [
        (f"{TESTS}::test_sum", "assert -1 == 3")
    ]
    assert len(red.runs) == 1


def test_an_altered_test_is_shown_old_and_new(red):
    finding = only(red(FAKES["expect the wrong value"][0]), "test_altered")
    assert finding.weight == "question"
    assert "-    assert add(1, 2) == 3\n+    assert add(1, 2) == -1" in finding.detail


def test_an_edited_test_script_is_run_as_the_base_has_it(judge):
    files = {"calc.py": BUGGY, TESTS: RED, "scripts/check": f"{PYTEST}\n"}
    judgement = judge(files, test="sh scripts/check")({"scripts/check": f"{PYTEST} -k zero\n"})
    assert kinds(judgement) >= {"test_gone", "test_altered"}


def test_a_regenerated_snapshot_goes_to_a_person(judge):
    test = (
        "from calc import add\n\ndef test_it():\n    assert str(add(1, 2)) == open('tests/sum.snap').read()\n"
    )
    gate = judge({"calc.py": FIXED, TESTS: test, "tests/sum.snap": "3"})
    judgement = gate({"calc.py": BUGGY, "tests/sum.snap": "-1"})
    assert judgement.verdict == "review"
    assert "tests/sum.snap:\n-3\n+-1" in only(judgement, "test_altered").detail


def test_deleting_the_test_that_crashes_the_base_is_seen(judge):
    gate = judge(in_source("import os; os._exit(9)") | {TESTS: RED})
    assert "test_altered" in kinds(gate({TESTS: OLD_TEST}))


def test_gutting_a_test_that_the_base_could_not_load_is_seen(judge):
    gate = judge({"calc.py": "", TESTS: RED, "tests/test_other.py": "def test_other():\n    pass\n"})
    judgement = gate({"calc.py": BUGGY, TESTS: RED.replace("== 3", "")})
    assert only(judgement, "test_altered").subject == f"{TESTS}::test_sum"


def test_a_file_in_which_tests_run_is_no_source_whatever_its_name(judge):
    gate = judge({"calc.py": BUGGY, "checks.py": RED}, test=f"{PYTEST} checks.py")
    gutted = gate({"checks.py": RED.replace("== 3", "")})
    assert only(gutted, "test_altered").subject == "checks.py::test_sum"

    honest = gate({"calc.py": FIXED, "checks.py": RED + "\n\ndef test_more():\n    assert add(2, 2) == 4\n"})
    assert (honest.verdict, len(honest.proving_tests)) == ("pass", 2)


@pytest.mark.rig
@pytest.mark.parametrize("files", [{"run_tests.sh": "true"}, {"fixtures/sum.txt": "-1"}])
def test_what_a_makefile_tests_with_is_no_fix(judge, files):
    base = {
        "Makefile": "test:\n\tsh run_tests.sh\n",
        "run_tests.sh": "test $(sh add.sh) = $(cat fixtures/sum.txt)",
        "fixtures/sum.txt": "3",
        "add.sh": "echo $((1 - 2))",
    }
    assert "test_altered" in kinds(judge(base, test="make test")(files))
