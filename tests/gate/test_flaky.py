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
        with open('tosses', 'a') as tosses:
            toss = tosses.tell()
            tosses.write('.')
        luck = open('luck.txt').read() if os.path.exists('fixed.py') else calc.LUCK_ON_BASE
        assert luck[min(toss, len(luck) - 1)] == '+'
"""
BASE = {"calc.py": BUGGY + "LUCK_ON_BASE = '+++-+'\n", "test_zero.py": ZERO, "test_coin.py": HEAD + COIN}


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
    check = "echo >> tosses; test $(wc -l < tosses) $(cat luck)"
    gate = judge(
        {"tests/check": check, "luck": "-ne 3"}, "sh tests/check", chances=CHANCES, needs_proof=False
    )
    assert kinds(gate({"luck": "-gt 4"})) == {"flaky"}
    assert gate({"luck": "-eq 0"}).verdict == "review"


def test_a_command_keeps_its_place_after_the_step_that_it_needs(judge):
    files = {"calc.py": BUGGY, "test_zero.py": ZERO.replace("calc", "made"), ".gitignore": "made.py\n"}
    gate = judge(files, ["cp calc.py made.py", UNITTEST])
    assert gate({"calc.py": BUGGY.replace("a - b", "3")}).verdict == "fail"
    judgement = gate({"calc.py": FIXED, "test_sum.py": SUM.replace("calc", "made")})
    assert (judgement.verdict, judgement.proof) == ("pass", "proven")


def scripted(among_others, alone=None):
    """The runs on one tree. The last outcome of a series goes on for ever."""
    whole, narrow = (chain(series, repeat(series[-1])) for series in (among_others, alone or among_others))

    def run(_, selection):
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
