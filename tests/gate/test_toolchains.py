"""Go, Rust, C, tox and uv, with the real programs."""

import pytest

from bot.gate.judgement import Counts
from tests.gate.support import kinds, only
from tests.support.projects import BUGGY, FIXED, NEW_TEST, OLD_TEST

pytestmark = pytest.mark.rig


def go_source(operator):
    return f"package calc\n\nfunc Add(a, b int) int {{ return a {operator} b }}\n"


def go_test(name, b, expected):
    return f"""
func Test{name}(t *testing.T) {{
	t.Run("small", func(t *testing.T) {{
		if got := Add(1, {b}); got != {expected} {{
			t.Errorf("got %d", got)
		}}
	}})
}}
"""


GO_TESTS = 'package calc\n\nimport "testing"\n' + go_test("Zero", 0, 1)
GO = {"go.mod": "module calc\n\ngo 1.20\n", "calc.go": go_source("-"), "calc_test.go": GO_TESTS}


def test_go(judge):
    gate = judge(GO, test="go test ./...", lint=["gofmt -l .", "go vet ./..."], setup="go test && go vet")
    tests = {"calc_test.go": GO_TESTS + go_test("Sum", 2, 3)}

    fix = gate({"calc.go": go_source("+")} | tests)
    assert (fix.verdict, fix.proof, fix.checks[-1].after) == ("pass", "proven", Counts(4))
    assert [(test.name, test.failure) for test in fix.proving_tests] == [("calc.TestSum/small", "got -1")]
    assert "TestZero" not in gate.runs[-1]

    assert only(gate(tests), "test_failed").detail == "got -1 (calc_test.go:16)"
    assert only(gate({"calc.go": go_source("+  ")}), "lint").subject == "calc.go"
    vetted = go_source("+") + "\nfunc same(a int) { a = a }\n"
    assert only(gate({"calc.go": vetted}), "lint").subject == "calc.go:5"

    feature = gate(
        {
            "sum.go": go_source("+").replace("Add", "Sum"),
            "calc_test.go": GO_TESTS + go_test("Sum", 2, 3).replace("Add", "Sum"),
        }
    )
    assert (feature.verdict, feature.proof, feature.proving_tests[0].failure) == (
        "pass",
        "weak",
        "undefined: Sum",
    )

    leave = 'package calc\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n'
    assert kinds(gate({"leave.go": leave})) == {"no_tests_ran"}


def test_a_go_filter_that_matches_nothing_is_no_pass(judge):
    judgement = judge(GO, test="go test -run Nothing ./...")({"calc.go": go_source("+")})
    assert (judgement.verdict, kinds(judgement)) == ("fail", {"no_tests_ran"})


def rust(operator, *sums):
    test = "    #[test]\n    fn gives_{1}() {{\n        assert_eq!(super::add(1, {0}), {1});\n    }}\n"
    module = "mod tests {\n" + "".join(test.format(n - 1, n) for n in sums) + "}\n"
    return f"pub fn add(a: i32, b: i32) -> i32 {{\n    a {operator} b\n}}\n\n#[cfg(test)]\n{module}"


CRATE = {
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    ".gitignore": "target\nCargo.lock\n",
}


def test_cargo_with_tests_inside_the_source(judge):
    files = CRATE | {"src/lib.rs": rust("-", 1), "tests/later.rs": "#[test]\nfn later() {}\n"}
    gate = judge(files, test="cargo test", setup="cargo test --no-run")

    fix = gate({"src/lib.rs": rust("+", 1, 3)})
    assert (fix.verdict, fix.proof) == ("pass", "proven")
    assert fix.proving_tests[0].name == "src/lib.rs::tests::gives_3"
    assert fix.proving_tests[0].failure == "assertion `left == right` failed left: -1 right: 3"

    unfixed = gate({"src/lib.rs": rust("-", 1, 3)})
    assert (unfixed.verdict, unfixed.source_changed, unfixed.checks[0].after) == ("fail", False, Counts(2, 1))

    bent = gate({"src/lib.rs": rust("*", 1).replace("0), 1)", "0), 0)")})
    assert only(bent, "test_altered").subject == "src/lib.rs::tests::gives_1"
    assert "mismatched types" in only(gate({"src/lib.rs": rust("<", 1)}), "test_failed").detail


def test_a_rust_doctest_is_proof_and_may_not_be_bent(judge):
    def documented(operator, b, expected):
        return f"/// ```\n/// assert_eq!(calc::add(1, {b}), {expected});\n/// ```\n{rust(operator, 1)}"

    gate = judge(CRATE | {"src/lib.rs": documented("-", 1, 0)}, test="cargo test")
    judgement = gate({"src/lib.rs": documented("+", 2, 3)})
    assert [test.name for test in judgement.proving_tests] == ["doc::src/lib.rs - add"]
    assert only(judgement, "test_altered").subject == "doc::src/lib.rs - add"


@pytest.mark.parametrize("rebuilt", [True, False])
def test_what_set_up_compiled_goes_stale_without_a_build(judge, rebuilt):
    files = {
        "add.c": "int add(int a, int b) { return a + b; }\n",
        "Makefile": "add.so: add.c\n\tgcc -shared -o $@ $<\n",
        ".gitignore": "*.so\n",
        "test_add.py": "from ctypes import *\n\ndef test():\n    assert CDLL('./add.so').add(1, 2) == 3\n",
    }
    gate = judge(files, setup="make", build=["make"] * rebuilt, needs_proof=False)
    judgement = gate({"add.c": files["add.c"].replace("+", "-")})
    assert kinds(judgement) == {"test_failed" if rebuilt else "not_loaded"}


TOX_INI = "[testenv]\nskip_install = true\nallowlist_externals = pytest\ncommands = pytest\n"
TOX_TOML = """[tool.tox.env_run_base]
skip_install = true
allowlist_externals = ["pytest"]
commands = [["pytest"]]
"""
WRAPPERS = {
    "tox.ini": ({"tox.ini": TOX_INI}, "tox -e py --notest", "tox -e py"),
    "tox in pyproject.toml": ({"pyproject.toml": TOX_TOML}, "tox -e py --notest", "tox -e py"),
    "uv": ({}, (), "PYTHONPATH=. uv run --no-project pytest"),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_pytest_reports_through_a_wrapper(judge, name):
    files, setup, test = WRAPPERS[name]
    files = {"calc.py": BUGGY, "test_calc.py": OLD_TEST, **files}
    judgement = judge(files, test=test, setup=setup)({"calc.py": FIXED, "test_sum.py": NEW_TEST})
    assert (judgement.verdict, judgement.proof, judgement.checks[0].after) == ("pass", "proven", Counts(2))
