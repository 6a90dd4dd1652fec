import pytest

from bot.deadline import Deadline
from bot.gate.compare import assess
from bot.gate.feedback import feedback
from bot.gate.judgement import Judgement, ProvingTest
from bot.gate.proof import contrast, noticed
from bot.gate.repeats import Allowance, Repeats
from bot.gate.results import Report
from bot.gate.rules import Rules
from tests.gate.support import case, edit, result

GOOD, BAD = case("a::good"), case("a::bad", "failed", "assert 0")
MENDED = case("a::bad")


def judged(after, before, **rules):
    check, findings = assess(after, before, Rules(**rules))
    return check.status, [(finding.kind, finding.weight) for finding in findings]


@pytest.mark.parametrize("weight", ["review", "fail"])
def test_the_rules_weigh_an_old_failure(weight):
    red = result(GOOD, BAD)
    assert judged(red, red, old_failures=weight) == ("failed_before", [("old_failure", weight)])


def test_an_old_failure_stays_old_when_its_positional_id_shifts():
    before = result(case("a::t[0]", "failed", "assert 7"))
    after = result(case("a::t[0]"), case("a::t[1]", "failed", "assert 7"))
    assert judged(after, before)[0] == "failed_before"
    assert judged(result(case("a::t[1]", "failed", "assert 8")), before)[0] == "failed"


def test_an_old_failure_excuses_only_one_of_its_name():
    assert judged(result(BAD, BAD), result(BAD, MENDED)) == ("failed", [("test_failed", "fail")])


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        (result(GOOD, BAD, status=0), "test_failed"),
        (result(GOOD, status=1), "check_failed"),
        (result(GOOD, crashed=True), "crashed"),
        (result(GOOD, status=None), "timed_out"),
        (result(case("a::good", "skipped")), "no_tests_ran"),
        (result(report=Report(())), "no_tests_ran"),
        (result(), "no_tests_ran"),
    ],
)
def test_neither_the_exit_status_nor_the_report_passes_alone(after, kind):
    assert judged(after, result(GOOD)) == ("failed", [(kind, "fail")])


@pytest.mark.parametrize("kind", ["lint", "build"])
def test_a_failure_that_is_not_understood_is_compared_with_the_bases_by_its_lines(kind):
    def printing(output, status=1):
        return result(kind=kind, status=status, output=output)

    before = printing("Bad style in a\nTook 12 ms")
    assert judged(printing("Bad style in a\nTook 9 ms"), before) == (
        "failed_before",
        [("old_failure", "review")],
    )
    assert judged(printing("Bad style in b"), before)[1] == [("check_failed", "question")]
    assert judged(printing("", None), printing("", None))[1] == [("old_failure", "review")]
    assert judged(printing("", None), before)[1] == [("timed_out", "fail")]
    assert judged(before, printing("", 0))[1] == [("check_failed", "fail")]
    assert judged(before, before, old_failures="fail")[0] == "failed"


def test_a_later_step_of_a_chain_that_the_base_never_reached_is_a_question():
    after = result(kind="lint", status=65, output="Bad spelling")
    assert judged(after, result(BAD, kind="lint"))[1] == [("check_failed", "question")]


@pytest.mark.parametrize("status", [134, None])
def test_a_crash_or_a_hang_is_old_if_the_run_came_as_far_as_the_bases(status):
    def stopped(*cases):
        return result(*cases, crashed=True, status=status)

    assert judged(stopped(MENDED, GOOD), stopped(GOOD)) == ("failed_before", [("old_failure", "review")])
    assert judged(stopped(GOOD), stopped(GOOD, MENDED))[0] == "failed"
    assert judged(stopped(GOOD, BAD), stopped(GOOD, MENDED))[0] == "failed"


def test_passing_tests_may_miss_a_coverage_target_that_the_base_misses_too():
    short = result(GOOD, status=2, output="Coverage of 71% is below 80%")
    assert judged(short, short) == ("failed_before", [("old_failure", "review")])


def test_a_test_that_the_base_could_not_load_may_have_failed_before():
    assert judged(result(GOOD, BAD), result(case("a", "broken", "SyntaxError")))[1] == [
        ("test_failed", "question")
    ]


def test_a_test_that_the_change_adds_to_a_failing_base_is_its_own():
    after, before = result(BAD, case("b::new", "failed", "assert 1")), result(BAD)
    assert [each.weight for each in assess(after, before, Rules(), [edit("b", "old", "new")])[1]] == ["fail"]


def test_a_linter_that_never_starts_is_for_a_person():
    hookless = result(kind="lint", line="pre-commit run", status=3)
    assert judged(hookless, hookless) == ("not_run", [("cannot_start", "review")])
    assert judged(hookless, result(kind="lint"))[0] == "failed"


@pytest.mark.parametrize(
    ("on_base", "weight"), [({}, "fail"), ({"a": "+1"}, "note"), ({"a": "+2"}, "review")]
)
def test_a_rewrite_weighs_less_if_the_base_has_it_too(on_base, weight):
    findings = judged(result(GOOD, rewrote={"a": "+1"}), result(GOOD, rewrote=on_base))[1]
    assert findings == [("rewrites_tree", weight)]


def test_a_test_that_passed_in_either_whole_run_is_flaky():
    def reconciled(first, second):
        repeats = Repeats(first, lambda *_: second)
        repeats.repeat([BAD], any, Allowance(2, 1, Deadline()), alone=False)
        return repeats.result

    merged = reconciled(result(GOOD, BAD), result(case("a::good", "failed"), MENDED))
    assert (merged.passed, merged.flaky) == (True, {"a::good", "a::bad"})
    assert not reconciled(result(BAD), result(MENDED, status=1)).passed


def test_twenty_thousand_failures_make_short_feedback():
    after = result(*(case(f"a::t{n}", "failed", "assert 0") for n in range(20_000)))
    check, findings = assess(after, result(GOOD), Rules())
    lines = feedback(Judgement("tree", "none", (check,), tuple(findings))).splitlines()
    assert (len(lines), lines[-1]) == (13, "- 19,990 more: Not listed.")


def test_feedback_on_a_pass_names_the_proof():
    judgement = Judgement("tree", "proven", proving_tests=(ProvingTest("a::t", "assert 0"),))
    assert feedback(judgement) == "Gate: pass.\nProof (proven): a::t"


@pytest.mark.parametrize(
    ("without", "proof"),
    [
        (result(GOOD, BAD), "proven"),
        (result(GOOD, status=None, seconds=13), "proven"),
        (result(GOOD, case("a::bad", "failed", "ImportError: no name")), "weak"),
        (result(case("a", "broken", "SyntaxError")), "weak"),
        (result(GOOD, crashed=True, status=139), "weak"),
        (result(GOOD, MENDED), "none"),
        (result(GOOD, case("a::bad", "skipped")), "none"),
        (result(GOOD, BAD, flaky=frozenset(["a::bad"])), "none"),
        (result(GOOD, case("elsewhere", "broken")), "none"),
        (result(GOOD, status=None, seconds=1.5), "none"),
    ],
)
def test_one_test_that_fails_without_the_change_is_proof(without, proof):
    assert contrast(without, result(GOOD, MENDED, seconds=1), [GOOD, MENDED]).proof == proof


def test_a_linter_that_trips_over_a_broken_script_has_not_loaded_it():
    assert not noticed(result(status=1), result(GOOD), script=True)
    assert noticed(result(status=1), result(GOOD), script=False)


@pytest.mark.parametrize(("on_base", "now", "status"), [(20, 16, "failed_before"), (1, 2, "failed")])
def test_old_findings_excuse_a_milder_exit_status_but_no_other(on_base, now, status):
    before, after = (result(BAD, kind="lint", status=code) for code in (on_base, now))
    assert judged(after, before)[0] == status
