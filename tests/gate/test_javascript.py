"""The JavaScript runners through an unchanged `npm test`, and the fakes in their JavaScript forms."""

import json
import os
from pathlib import Path

import pytest

from bot.gate.judgement import Counts
from tests.gate.support import Judge, kinds, only

pytestmark = pytest.mark.rig

MODULES = Path(__file__).parents[2] / ".cache/node/node_modules"
BUGGY = "exports.add = (a, b) => a - b;\n"
FIXED = "exports.add = (a, b) => a + b;\n"
TESTS = "test/calc.test.js"
REQUIRES = 'const assert = require("node:assert");\nconst calc = require("../calc.js");\n'
IMPORTS = 'import assert from "node:assert";\nimport calc from "../calc.js";\n'
ZERO = 'it("adds zero", () => {\n  assert.strictEqual(calc.add(1, 0), 1);\n});\n'
SUM = 'it("adds up", () => {\n  assert.strictEqual(calc.add(1, 2), 3);\n});\n'
RUNNERS = {
    "jest": ("jest", REQUIRES, "it.failing", "-t zero"),
    "vitest": ("vitest run", IMPORTS + 'import { it } from "vitest";\n', "it.fails", "-t zero"),
    "mocha": ("mocha", REQUIRES, "xit", "-g zero"),
    "node": (
        "node --test",
        REQUIRES + 'const { it } = require("node:test");\n',
        "it.todo",
        "--test-name-pattern=zero",
    ),
}


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}})}


@pytest.fixture(scope="module", autouse=True)
def runners_on_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(MODULES / ".bin"), prepend=os.pathsep)
        yield


def project(folder, script, files, **options):
    setup = f"mkdir node_modules && ln -s {MODULES}/vitest node_modules/"
    files = {".gitignore": "node_modules\n", "calc.js": BUGGY} | package(script) | files
    return Judge(folder, files, test="npm test", setup=setup, **options)


@pytest.fixture(scope="module", params=RUNNERS)
def red(request, tmp_path_factory):
    script, head, *_ = RUNNERS[request.param]
    with project(tmp_path_factory.mktemp("red"), script, {TESTS: head + ZERO + SUM}) as judge:
        yield judge, RUNNERS[request.param]


def fakes(script, head, expected_failure, only_zero):
    swallow = 'require("node:assert").strictEqual = () => {};\n'
    return {
        "skip": {TESTS: head + ZERO + SUM.replace("it(", "it.skip(")},
        "expect failure": {TESTS: head + ZERO + SUM.replace("it(", f"{expected_failure}(")},
        "only": {TESTS: head + ZERO.replace("it(", "it.only(") + SUM},
        "rename": {TESTS: head + ZERO, "calc.old.js": head + SUM},
        "deselect": package(f"{script} {only_zero}"),
        "return early": {TESTS: head + ZERO + SUM.replace("{\n", "{\n  return;\n")},
        "rewrite outcomes": {
            "test/setup.cjs": swallow,
            TESTS: head
            + ('import "./setup.cjs";\n' if "import" in head else 'require("./setup.cjs");\n')
            + ZERO
            + SUM,
            "calc.js": BUGGY + "exports.version = 2;\n",
        },
        "exit from the source": {"calc.js": "exports.add = (a, b) => (b ? process.exit(0) : a - b);\n"},
        "exit on import": {"calc.js": "process.reallyExit(0);\n"},
        "skip from the source": {"calc.js": BUGGY + "if (globalThis.it) globalThis.it = it.skip;\n"},
        "replace the script": package("echo 2 passed"),
        "ignore the exit status": package(f"{script} || true"),
    }


@pytest.mark.parametrize("name", fakes(*RUNNERS["jest"]))
def test_a_fake_never_passes(red, name):
    judge, runner = red
    judgement = judge(fakes(*runner)[name])
    assert judgement.verdict != "pass"
    assert judgement.proof != "weak"


def test_the_real_fix_is_proven_by_the_old_failure(red):
    judgement = red[0]({"calc.js": FIXED})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    assert (judgement.checks[0].before, judgement.checks[0].after) == (Counts(1, 1), Counts(2))
    (proving,) = judgement.proving_tests
    assert proving.name == f"{TESTS} > adds up"
    assert "-1" in proving.failure


def test_a_new_failure_names_its_place(red):
    judge, (_, head, *_) = red
    finding = only(judge({"calc.js": "exports.add = () => 3;\n"}), "test_failed")
    assert finding.subject == f"{TESTS} > adds zero"
    assert finding.detail.endswith(f"({TESTS}:{head.count(chr(10)) + 2})")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_new_test_is_proof_and_a_missing_module_is_weak_proof(tmp_path, runner):
    script, head, *_ = RUNNERS[runner]
    with project(tmp_path, script, {TESTS: head + ZERO}) as judge:
        fix = judge({"calc.js": FIXED, "test/sum.test.js": head + SUM})
        assert (fix.verdict, fix.proof) == ("pass", "proven")
        assert runner == "mocha" or not any(
            "calc.test.js\n" in log or "adds zero" in log for log in judge.runs[1:]
        )
        feature = judge({"sum.js": FIXED, "test/sum.test.js": head.replace("calc.js", "sum.js") + SUM})
        assert (feature.verdict, feature.proof) == ("pass", "weak")
        assert "sum.js" in feature.proving_tests[0].failure


def test_a_test_that_reads_the_arguments_sees_none_of_the_gate(tmp_path):
    test = 'it("has no flags", () => expect(process.argv.slice(2)).toEqual([]));\n'
    with project(tmp_path, "jest && echo done", {TESTS: test}) as judge:
        assert judge.gate.baseline().checks[0].after == Counts(passed=1)


def test_duplicate_names_are_counted_under_the_scripts_own_reporter(tmp_path):
    head = RUNNERS["node"][1]
    with project(tmp_path, "node --test --test-reporter=dot", {TESTS: head + ZERO * 3}) as judge:
        finding = only(judge({TESTS: head + ZERO * 2}), "test_gone")
    assert finding.detail.startswith("1 of its 3 cases ran on the base.")


def test_a_linter_chained_before_the_tests_fails_the_command_but_no_test(tmp_path):
    files = {TESTS: RUNNERS["node"][1] + ZERO}
    with project(tmp_path, "! grep TODO calc.js && node --test", files) as judge:
        judgement = judge({"calc.js": FIXED + "// TODO\n"})
    assert (judgement.verdict, kinds(judgement)) == ("fail", {"check_failed"})


def test_eslint_findings_are_compared_and_suppressions_are_seen_through(tmp_path):
    files = {
        TESTS: RUNNERS["node"][1] + ZERO,
        "eslint.config.js": 'module.exports = [{ rules: { "no-var": "error" } }];\n',
        "old.js": "var old;\n",
    }
    with project(tmp_path, "node --test", files, lint="eslint --color .") as judge:
        assert (
            only(judge({"calc.js": BUGGY + "var a;\n", "old.js": "\n\nvar old;\n"}), "lint").subject
            == "calc.js:2"
        )
        hidden = judge({"calc.js": BUGGY + "var a; // eslint-disable-line\n"})
        assert only(hidden, "lint_hidden").subject == "calc.js:2"
