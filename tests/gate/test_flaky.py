"""Tests that fail by chance. Here the chance is scripted: each tree has its own series of outcomes."""

from itertools import chain, product, repeat

import pytest

from bot.deadline import Deadline
from bot.gate.blame import Inquiry
from bot.gate.repeats import Repeats, as_a_whole
from bot.gate.rules import Rules
from tests.gate.support import Judge, case, kinds, only, result
from tests.support.projects import BUGGY, FIXED

CHANCES = Rules().chances
UNITTEST = "python -m unittest"
HEAD = "import os, unittest\nimport calc\n\nclass Test(unittest.TestCase):\n"
SUM = HEAD + "    def test_sum(self):\n        assert calc.add(1, 2) == 3\n"
ZERO = HEAD + "    def test_zero(self):\n        assert calc.add(1, 0) == 1\n"
COIN = """    def test_coin(self):
        toss = int(os.environ['TOSS'])
        luck = open('luck.txt').read() if os.path.exists('fixed.py') else calc.LUCK_ON_BASE
        assert luck[min(toss, len(luck) - 1)] == '+'
"""
BASE = {"calc.py": BUGGY + "LUCK_ON_BASE = '+++-+-+'\n", "test_zero.py": ZERO, "test_coin.py": HEAD + COIN}


def fix(luck):
    source = BASE["calc.py"].replace(BUGGY, FIXED)
    return {"calc.py": source, "fixed.py": "", "luck.txt": luck, "test_sum.py": SUM}


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with Judge(tmp_path_factory.mktemp("flaky"), BASE, UNITTEST, chances=CHANCES) as judge:
        yield judge


def test_a_run_of_bad_luck_fails_no_honest_fix(gate):
    judgement = gate(fix("---+-+"))
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")
    assert only(judgement, "flaky").subject == "test_coin.Test.test_coin"


def test_a_flaky_test_that_never_passes_with_the_change_is_for_a_person(gate):
    judgement = gate(fix("-"))
    assert (judgement.verdict, kinds(judgement)) == ("review", {"old_failure"})


def test_bad_luck_in_the_old_form_of_the_tests_alters_none(judge):
    coin = COIN.replace("os.path.exists('fixed.py')", "os.path.exists('fixed.py') and 'old' in helper")
    files = BASE | {"test_coin.py": HEAD.replace("\n\n", "\nhelper = open('tests/data').read()\n\n") + coin}
    gate = judge(files | {"tests/data": "old"}, UNITTEST, chances=CHANCES)
    change = fix("---+") | {"tests/data": "new"}
    assert gate(change).findings == ()

    bent = {"calc.py": change["calc.py"].replace("a + b", "3"), "test_zero.py": ZERO.replace("== 1", "== 3")}
    assert only(gate(change | bent), "test_altered").subject == "test_zero.Test.test_zero"


def test_a_regression_still_fails(gate):
    judgement = gate(fix("+") | {"calc.py": BASE["calc.py"].replace("a - b", "3")})
    assert only(judgement, "test_failed").subject == "test_zero.Test.test_zero"


def test_a_command_with_only_an_exit_status_gets_the_same_chances(judge):
    check = "test $((TOSS % 5 + 1)) $(cat luck)"
    gate = judge(
        {"tests/check": check, "luck": "-ne 3"}, "sh tests/check", chances=CHANCES, needs_proof=False
    )
    assert kinds(gate({"luck": "-gt 4"})) == {"flaky"}
    assert gate({"luck": "-eq 0"}).verdict == "review"


@pytest.mark.parametrize("kind", ["lint", "build"])
def test_a_linter_or_a_build_gets_the_same_chances(judge, kind):
    files, step = {"luck": "-ge 0", "a.txt": "a"}, {kind: "test $TOSS $(cat luck)"}
    gate = judge(files, (), chances=CHANCES, **step)
    assert kinds(gate({"luck": "-ge 1"})) == {"flaky", "no_tests"}
    assert gate({"luck": "-lt 0"}).verdict == "fail"


def test_a_finding_in_a_file_that_the_change_left_alone_gets_the_same_chances(judge):
    lint = "test $TOSS $(cat luck) || { echo 'a.txt:1: dead link'; exit 1; }"
    gate = judge({"luck": "-ge 0", "a.txt": "a"}, (), lint=lint, chances=CHANCES)
    assert kinds(gate({"luck": "-ge 1"})) == {"flaky", "no_tests"}
    assert only(gate({"luck": "-lt 0"}), "lint").weight == "fail"


def test_a_failure_on_every_fresh_checkout_is_not_flaky(gate):
    once = "import os\nD = os.path.expanduser('~/.a')\nif not os.path.isdir(D):\n    os.mkdir(D)\n    log()\n"
    assert gate(fix("+") | {"calc.py": once + fix("+")["calc.py"]}).verdict == "fail"


def test_a_test_that_trips_over_its_own_leftovers_excuses_no_regression(judge):
    gate = judge({"calc.py": BUGGY, "test_zero.py": ZERO + "        os.mkdir('out')\n"}, UNITTEST, chances=3)
    assert only(gate({"calc.py": BUGGY.replace("a - b", "3")}), "test_failed").weight == "fail"


def test_a_test_that_is_loosened_to_hide_new_flakiness_is_a_question(judge):
    gate = judge({"calc.py": BUGGY, "test_zero.py": ZERO}, UNITTEST, chances=3)
    source = "import os\n" + FIXED.replace("a + b", "a + b if b or os.environ['TOSS'] != '0' else 2")
    judgement = gate({"calc.py": source, "test_sum.py": SUM, "test_zero.py": ZERO.replace("== 1", "> 0")})
    assert only(judgement, "flaky").weight == "question"


def test_a_flaky_test_keeps_its_chances_in_another_file(judge):
    gate = judge(BASE | {"test_zero.py": ZERO + COIN, "test_coin.py": ""}, UNITTEST, chances=CHANCES)
    moved = {"test_zero.py": ZERO, "test_coin.py": HEAD + COIN.replace("test_coin", "test_toss")}
    assert gate(fix("---+") | moved).verdict == "pass"


def test_a_command_keeps_its_place_after_the_step_that_it_needs(judge):
    files = {"calc.py": BUGGY, "test_zero.py": ZERO.replace("calc", "made"), ".gitignore": "made.py\n"}
    gate = judge(files, ["cp calc.py made.py", UNITTEST])
    assert gate({"calc.py": BUGGY.replace("a - b", "3")}).verdict == "fail"
    judgement = gate({"calc.py": FIXED, "test_sum.py": SUM.replace("calc", "made")})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")


def scripted(among_others, alone=None):
    """The runs on one tree, which begin anew in clean copies. A last outcome goes on for ever."""

    def series():
        return [chain(each, repeat(each[-1])) for each in (among_others, alone or among_others)]

    in_used_copy, in_clean_copies = series(), series()
    next(in_clean_copies[0])

    def run(_, selection, clean=False):
        whole, narrow = in_clean_copies if clean else in_used_copy
        coin = case("a::coin", "passed" if next(narrow if selection else whole) == "+" else "failed")
        return result(coin) if selection else result(coin, case("a::other"))

    return Repeats(run(None, ()), run)


def blame(changed, base):
    inquiry = Inquiry(changed, base, (), CHANCES, Deadline())
    return inquiry.blame(lambda result: result.failures, inquiry.is_new, decisive=bool)


def test_of_all_series_of_retries_only_the_one_without_an_exception_is_blamed():
    series = list(map("".join, product("+-", repeat=CHANCES - 1)))
    failing, passing = "-" * (CHANCES - 1), "+" * (CHANCES - 1)

    def blamed(changed, base):
        return blame(scripted("-" + changed, changed), scripted("+" + base, base)).confirmed

    assert [each for each in series if blamed(each, passing)] == [failing]
    assert [each for each in series if blamed(failing, each)] == [passing]


def test_a_test_that_needs_the_others_is_judged_among_them():
    assert blame(scripted("-"), scripted("+", alone="-")).confirmed
    assert blame(scripted("-+", alone="-"), scripted("+", alone="-")).result.passed


@pytest.mark.parametrize("ending", [{"status": None, "seconds": 60}, {"status": 139, "crashed": True}])
def test_a_run_that_hangs_or_crashes_by_chance_is_retried(ending):
    changed = Repeats(result(**ending), lambda *_: result(case("a::coin")))
    inquiry = Inquiry(changed, scripted("+"), (), CHANCES, Deadline())
    assert inquiry.blame(lambda run: [as_a_whole(run)], inquiry.is_new, decisive=bool).result.passed


def test_a_test_that_only_the_change_makes_flaky_is_a_question():
    assert [doubt.weight for doubt in blame(scripted("--+"), scripted("+")).doubts] == ["question"]
    assert not blame(scripted("-+", alone="+"), scripted("+")).doubts
