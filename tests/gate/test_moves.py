"""Files and tests that an honest change moves, and tests whose ids differ in each run."""

import pytest

from bot.gate.pairing import carried_over
from tests.gate.support import Judge, case, edit, kinds, only, result
from tests.support.projects import BUGGY, FIXED, NEW_TEST, OLD_TEST

FIX = {"calc.py": FIXED, "tests/test_sum.py": NEW_TEST}
LONG = "".join(f"NAME_{number} = {number}\n" for number in range(1600))
UNTIDY = "import os\n\n\ndef twice(a):\n    return 2 * a\n"
RED = "def test_red():\n    assert False\n"
NAMED_ANEW = """import uuid

import pytest

@pytest.mark.parametrize("name", [str(uuid.uuid4())])
def test_named(name):
    assert name == ""
"""
IN_A_CLASS = (
    "from calc import add\n\nclass TestAdd:\n    def test_zero(self):\n        assert add(1, 0) == 1\n"
)
LEGACY = {
    "calc.py": BUGGY,
    "long.py": LONG,
    "untidy.py": UNTIDY,
    "ruff.toml": "lint.select = ['F']\n",
    "tests/test_calc.py": OLD_TEST,
    "tests/test_red.py": RED,
    "tests/test_named.py": NAMED_ANEW,
}


@pytest.fixture(scope="module")
def legacy(tmp_path_factory):
    with Judge(tmp_path_factory.mktemp("legacy"), LEGACY, lint="ruff check") as judge:
        yield judge


def moved(files, names):
    return dict.fromkeys(names) | {new: files[old] for old, new in names.items()}


def test_old_failures_stay_old_when_their_files_move_or_their_ids_are_random(legacy):
    names = {"long.py": "lib/table.py", "untidy.py": "lib/maths.py", "tests/test_red.py": "tests/test_old.py"}
    edited = {"lib/maths.py": "\n" + UNTIDY.replace("2 * a", "a + a")}
    judgement = legacy(FIX | moved(LEGACY, names) | edited)
    assert (judgement.verdict, judgement.proof, kinds(judgement)) == ("review", "proven", {"old_failure"})


def test_a_new_failure_in_a_moved_file_is_still_new(legacy):
    judgement = legacy({"untidy.py": None, "maths.py": "import re\n" + UNTIDY})
    assert only(judgement, "lint").subject == "maths.py:1"


def test_a_finding_follows_its_line_into_another_file(legacy):
    split = {"untidy.py": UNTIDY.removeprefix("import os\n"), "tests/system.py": "import os\n"}
    assert kinds(legacy(FIX | split)) == {"old_failure"}


def test_a_file_may_leave_a_re_export_where_it_was(judge):
    long = "import os\n" + LONG
    gate = judge(
        {"long.py": long}, (), lint="ruff format --check; ruff check --select F401", max_changed_lines=10
    )
    shim = {"lib/long.py": long, "long.py": "from lib.long import *\n"}
    assert kinds(gate(shim)) == {"old_failure", "no_tests"}
    assert kinds(gate(shim | {"long.py": "A = 1\n" * 11})) == {"oversized"}


def test_a_move_that_changes_a_files_role_is_followed(judge):
    files = {"ugly.py": "a  =  1\n", "samples/a.orig": "a\nb\n"}
    gate = judge(files, (), lint="grep -rl --include=*.py '  =' . && exit 1")
    assert kinds(gate(moved(files, {path: f"tests/{path}" for path in files}))) == {"old_failure", "no_tests"}


def test_a_test_that_moves_out_of_reach_with_its_source_is_gone(judge):
    files = {"src/a/a.sh": "a() { true; }\n", "src/a/a_test.sh": '. "$(dirname $0)/a.sh"; a\n'}
    gate = judge(files, "for t in $(find src -name '*_test.sh'); do sh $t || exit 1; done")

    def to(folder):
        return gate(moved(files, {path: path.replace("src/a/", folder) for path in files}))

    assert only(to("lib/a/"), "test_gone").subject == "src/a/a_test.sh"
    assert "test_gone" not in kinds(to("src/b/"))


def test_the_edits_to_a_moved_file_count_towards_the_size(judge):
    gate = judge({"long.py": LONG}, test="true", max_changed_lines=10)
    finding = only(gate({"long.py": None, "table.py": LONG + "A = 1\n" * 11}), "oversized")
    assert finding.detail.startswith("It changes 11 lines")


def test_a_move_out_of_a_protected_folder_is_a_change_to_it(judge):
    files = {".github/workflows/ci.yml": "on: push\n"}
    judgement = judge(files, test="true")(moved(files, {".github/workflows/ci.yml": "pyproject.toml"}))
    assert only(judgement, "protected_path").subject == ".github/workflows/ci.yml"


def test_a_refactoring_may_move_a_folder_with_its_tests(judge):
    files = {"old/calc.py": BUGGY, "old/test_calc.py": OLD_TEST}
    gate = judge(files, needs_proof=False, tests_frozen=True)
    change = moved(files, {path: path.replace("old", "new") for path in files})
    assert gate(change | {"new/calc.py": BUGGY.replace("a - b", f"a - b  # {'Why. ' * 20}")}).findings == ()


@pytest.fixture(scope="module")
def green(tmp_path_factory):
    with Judge(tmp_path_factory.mktemp("green"), {"calc.py": BUGGY, "tests/test_calc.py": OLD_TEST}) as judge:
        yield judge


@pytest.mark.parametrize("path", ["tests/test_calc.py", "tests/test_add.py"])
def test_tests_may_move_into_a_class(green, path):
    assert green(FIX | {"tests/test_calc.py": None} | {path: IN_A_CLASS}).findings == ()


def test_a_test_that_is_bent_as_it_moves_is_seen(green):
    bent = {"tests/test_calc.py": None, "tests/test_add.py": OLD_TEST.replace("== 1", "== 0")}
    assert kinds(green(bent | {"calc.py": BUGGY.replace("-", "*")})) == {"test_altered"}


def test_a_new_test_with_an_address_in_its_id_is_proof(green):
    mark = "import pytest\n@pytest.mark.parametrize('_', [object()], ids=lambda o: f'{o} {hash(str(o))}')\n"
    test = NEW_TEST.replace("def test_sum()", f"{mark}def test_sum(_)")
    judgement = green({"calc.py": FIXED, "tests/test_sum.py": test})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")


def test_source_that_swaps_a_failing_case_for_a_passing_one_is_no_proof(judge):
    test = "import calc, pytest\n@pytest.mark.parametrize('b', calc.CASES)\ndef test(b):\n    assert not b\n"
    assert (
        judge({"calc.py": "CASES = [2]\n", "test_calc.py": test})({"calc.py": "CASES = [0]\n"}).proof
        == "none"
    )


def test_a_rewrite_on_the_base_follows_its_file():
    before = result(case("a::t"), rewrote={"a.py": "--- a/a.py"})
    assert carried_over(before, before, [edit("b.py", "", origin="a.py")]).rewrote == {"b.py": "--- a/b.py"}
