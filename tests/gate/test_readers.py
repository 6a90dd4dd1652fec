"""The readers of linters' and runners' output, on samples and on anything at all."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gate.lint import only_lists_files, read_findings
from bot.gate.runners import cargo, go, javascript, junit, python
from bot.gate.runners.runner import MAX_FAILURE, Output

LINTERS = {
    "flake8": ("./a.py:3:1: F401 'os' imported but unused\n", "a.py:3"),
    "mypy": ("a.py:3: error: Bad  [misc]\na.py:3: note: See\nFound 1 error in 1 file\n", "a.py:3"),
    "pyright": ("/repo/a.py\n  /repo/a.py:3:5 - error: Bad (rule)\n1 error\n", "a.py:3"),
    "ruff": (
        "F401 [*] `os` unused\n --> a.py:3:8\n  |\n3 | import os  # b.py:1: x\n  |\nhelp: Go\n",
        "a.py:3",
    ),
    "clippy": (
        "error: unneeded `return`\n  --> src/a.rs:3:5\nnote: set here\n --> src/b.rs:1:1\n",
        "src/a.rs:3",
    ),
    "tsc": ("src/a.ts(3,7): error TS2322: Type 'string' is not 'number'.\n", "src/a.ts:3"),
    "eslint": (
        "\n/repo/a.js\n  3:1  error  No var  no-var\n  4:1  warning  Hm  hm\n\n2 problems\n",
        "a.js:3",
    ),
    "xo": ("\n  a.js:3:1\n  ⚠  1:1  Hm  hm\n  ✖  3:1  No var  no-var\n\n  1 error\n", "a.js:3"),
    "checkstyle": ("[ERROR] /repo/src/A.java:3:5: Missing a comment. [Javadoc]\n", "src/A.java:3"),
    "black": ("would reformat /repo/my code/a.py\nOh no!\n", "my code/a.py"),
    "prettier": ("Checking formatting...\n[warn] a.js\n[warn] Code style issues found.\n", "a.js"),
    "rustfmt": ("Diff in /repo/src/a.rs:1:\n-fn a(){}\n+fn a() {}\n", "src/a.rs"),
    "gofmt": ("cmd/a.go\n", "cmd/a.go"),
}
GO = """=== RUN   TestA
=== PAUSE TestA
=== RUN   TestB
=== RUN   TestB/one
=== CONT  TestA
    a_test.go:7: got 1
        want 2
--- FAIL: TestA (0.00s)
--- PASS: TestB (0.00s)
    --- SKIP: TestB/one (0.00s)
FAIL
FAIL\tm/a\t0.002s
?   \tm/b\t[no test files]
"""
CARGO = """     Running unittests src/lib.rs (target/debug/deps/m-1)
running 2 tests
test t::a ... FAILED
test t::b ... ignored, slow
---- t::a stdout ----
thread 't::a' panicked at src/lib.rs:9:5:
no good
note: run with `RUST_BACKTRACE=1`
test result: FAILED. 0 passed
   Doc-tests m
running 1 test
test src/lib.rs - add (line 5) ... ok
test result: ok. 1 passed
"""
JUNIT = """<testsuites><testsuite>
<testcase classname="m.T" name="a(int)[1]"><failure message="expected 1">trace</failure></testcase>
<testcase classname="m.T" name="b"><error>Boom\n\tat m.T.b(T.java:3)</error></testcase>
</testsuite></testsuites>"""
RECORDS = "\n".join(
    map(json.dumps, [{"status": "begin"}, {"status": "passed", "id": "a1.js > case 12"}, {"status": "end"}])
)


def left(text):
    return Output(text, "/repo", lambda name: text.encode(), lambda pattern: [text.encode()])


def summary(report):
    return [(case.id, case.status, case.failure, case.place) for case in report.cases]


@pytest.mark.parametrize("linter", LINTERS)
def test_one_reader_finds_each_linters_finding(linter):
    output, place = LINTERS[linter]
    assert [case.place for case in read_findings(output, "/repo")] == [place]


@pytest.mark.parametrize("linter", LINTERS)
@pytest.mark.parametrize("odd", ["my scripts/a (old).py", "(app)/[id]/it's ä.ts", 'a: "b" | c.py', "bin/run"])
def test_a_path_of_the_tree_is_read_in_every_form(linter, odd):
    output, place = LINTERS[linter]
    plain = place.partition(":")[0]
    found = read_findings(output.replace(plain, odd), "/repo", {odd})
    assert [case.place for case in found] == [place.replace(plain, odd)]


def test_a_path_outside_the_trees_listing_is_read_by_its_shape():
    (finding,) = read_findings("my scripts/a (old).ts(3,7): error TS1: Bad\n", "/repo")
    assert finding.place == "my scripts/a (old).ts:3"


def test_a_finding_keeps_its_id_when_numbers_move_but_not_when_its_rule_does():
    lines = "a.py:1:1: F811 redefined from line 3\na.py:9:2: F811 redefined from line 6\n"
    first, moved, other = read_findings(lines + "a.py:1:1: F812 redefined from line 3\n", "/repo")
    assert first.id == moved.id != other.id


def test_a_crash_or_an_echoed_command_is_no_finding():
    crash = 'ruff check a.py\n  File "/usr/x.py", line 3\n    at f (/x.js:1:2)\n/usr/x.py:3: Warning\n'
    assert read_findings(crash + "make: *** [Makefile:2: lint] Error 1\n", "/repo") == []


def test_only_gofmt_and_its_kin_report_findings_with_a_clean_exit():
    assert [only_lists_files(line) for line in ("gofmt -s -l .", "gofmt -w . && ls -l")] == [True, False]


def test_go_gives_a_parallel_tests_message_to_that_test():
    assert summary(go.read(left(GO))) == [
        ("m/a.TestA", "failed", "got 1 want 2", "a_test.go:7"),
        ("m/a.TestB", "passed", "", ""),
        ("m/a.TestB/one", "skipped", "", ""),
    ]


def test_cargo_names_a_doctest_without_its_line():
    assert summary(cargo.read(left(CARGO))) == [
        ("src/lib.rs::t::a", "failed", "no good", "src/lib.rs:9"),
        ("src/lib.rs::t::b", "skipped", "", ""),
        ("doc::src/lib.rs - add", "passed", "", ""),
    ]


def test_junit_groups_parameters_and_drops_the_stack():
    cases = junit.read(left(JUNIT)).cases
    assert [(case.group, case.failure) for case in cases] == [("m.T.a", "expected 1"), ("m.T.b", "Boom")]


def test_numbered_titles_share_a_group():
    assert [case.group for case in javascript.read(left(RECORDS)).cases] == ["a1.js > case N"]


@pytest.mark.parametrize(
    ("runner", "whole", "end"),
    [(cargo, CARGO, "test result: ok"), (junit, JUNIT, "</testsuites>"), (python, RECORDS, '"end"')],
    ids=["cargo", "junit", "records"],
)
def test_a_report_that_is_cut_short_is_a_crash(runner, whole, end):
    assert not runner.read(left(whole)).crashed
    assert runner.read(left(whole.partition(end)[0])).crashed


@pytest.mark.parametrize("runner", [cargo, go, javascript, junit, python])
def test_a_runner_that_did_not_run_reports_nothing(runner):
    assert runner.read(left("")) is None


def test_output_that_names_no_tests_leaves_the_exit_status_to_decide():
    assert go.read(left("ok  \tm/a\t0.002s\n")) is None
    assert cargo.read(left("  Running tests/a.rs (a-1)\nrunning 2 tests\n..\ntest result: ok.\n")) is None


SAMPLE_LINES = "\n".join([GO, CARGO, JUNIT, RECORDS, *(text for text, _ in LINTERS.values())]).splitlines()
damaged = st.builds(
    lambda line, at, noise: line[:at] + noise + line[at + 1 :],
    st.sampled_from(SAMPLE_LINES),
    st.integers(0, 60),
    st.text(max_size=3),
)
outputs = st.lists(st.sampled_from(SAMPLE_LINES) | damaged | st.text(), max_size=30).map("\n".join)


@given(outputs)
def test_no_output_upsets_a_reader(text):
    reports = [runner.read(left(text)) for runner in (cargo, go, javascript, junit, python)]
    assert all(len(case.failure) <= MAX_FAILURE for report in reports if report for case in report.cases)
    assert all(case.file and not case.file.startswith("/") for case in read_findings(text, "/repo"))
