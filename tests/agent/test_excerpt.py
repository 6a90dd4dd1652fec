import io
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.excerpt import MAX_CHARS, excerpt
from bot.agent.lines import BLOCK_BYTES
from bot.deadline import Deadline
from bot.errors import LimitReached

PASSING = [f"tests/test_errors.py::test_error_{n}[case-{n}] PASSED [{n // 50:3}%]" for n in range(5000)]
FAILURES = [
    "tests/test_a.py::test_b[PASSED] FAILED [ 48%]",
    "tests/test_a.py::test_b ERROR [ 48%]",
    "ERROR: test_sum (tests.CalcTest.test_sum)",
    "E       AssertionError: assert 1 == 2",
    "--- FAIL: TestSum (0.00s)",
    "panic: runtime error: index out of range [3] with length 3",
    "test parser::sum ... FAILED",
    "error[E0308]: mismatched types",
    "thread 'main' panicked at src/lib.rs:10:5:",
    "not ok 17 - sums two numbers",
    "    ✕ sums two numbers (3 ms)",
    "TypeError: undefined is not a function",
    "src/calc.c:10:3: error: expected ';'",
    "npm ERR! code ELIFECYCLE",
    "[ERROR] CalcTest.sum:12 expected: <3> but was: <-1>",
]


def cut(lines):
    return excerpt(io.BytesIO("\n".join([*lines, ""]).encode()), Deadline())


def word(number):
    """Distinct for each number, and free of digits."""
    return "".join(chr(ord("g") + int(digit)) for digit in str(number))


@pytest.mark.parametrize("line", FAILURES)
def test_one_failure_in_the_middle_is_kept_and_the_rest_is_folded(line):
    shown = cut([*PASSING[:2500], line, *PASSING[2500:], "1 failed"]).split("\n")

    assert shown[shown.index(line) - 1].endswith("-2500 cut]")
    assert shown[-1] == "1 failed"
    assert len(shown) == 6


def test_a_traceback_keeps_its_frames():
    traceback = ["Traceback (most recent call last):", '  File "a.py", line 3', "    go()", "KeyError: 'x'"]

    assert "\n".join(traceback) in cut([*PASSING[:2500], *traceback, *PASSING[2500:]])


@pytest.mark.parametrize("noise", [lambda n: f"error: retry {n}", lambda n: f"error: no {word(n)} here"])
def test_a_flood_of_complaints_does_not_crowd_out_a_failed_test(noise):
    flood = list(map(noise, range(9000)))

    shown = cut([*flood[:6000], "FAILED test_needle", *flood[6000:]])

    assert "FAILED test_needle" in shown
    assert shown.endswith("[More lines mention failures than are shown.]")


def test_a_flood_of_one_failure_does_not_crowd_out_another():
    flood = [f"FAILED test_same[{n}]" for n in range(9000)]

    assert "FAILED test_other" in cut([*flood[:6000], "FAILED test_other", *flood[6000:]])


def test_colours_and_overwritten_progress_are_dropped():
    bar = "".join(f"\rfetching {n}%" for n in range(101))

    shown = cut([bar, *PASSING, "test_a \x1b[1;31mFAILED\x1b[0m\r", *PASSING])

    assert shown.startswith("fetching 100%\n")
    assert "\ntest_a FAILED\n" in shown


@pytest.mark.parametrize("shift", range(-6, 2))
def test_a_failure_is_found_where_a_giant_line_is_split(shift):
    shown = cut(["start" + "." * (2 * BLOCK_BYTES - 5 + shift) + "FAILED" + "." * 500_000 + "end"])

    assert re.fullmatch(r"start\.+…\n(….*…\n)*…\.+FAILED\.+…\n(….*…\n)*…\.+end", shown)


@pytest.mark.parametrize("unit", [b"x" * 100, b"error: step 123 of many " * 4 + b"\n"])
def test_memory_does_not_grow_with_the_log(unit):
    log = io.BytesIO(unit * 200_000)
    tracemalloc.start()
    try:
        excerpt(log, Deadline())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < 3_000_000


def test_the_deadline_ends_the_reading():
    with pytest.raises(LimitReached):
        excerpt(io.BytesIO(b"line\n"), Deadline(0))


@given(
    size=st.integers(1, 4000),
    failing=st.dictionaries(st.integers(0, 3999), st.sampled_from(FAILURES), max_size=3),
    routine=st.booleans(),
)
def test_gaps_account_for_every_line_and_no_failure_is_lost(size, failing, routine):
    ordinary = PASSING if routine else [f"{word(n)} " * 8 for n in range(size)]
    lines = [failing.get(n, ordinary[n]) for n in range(size)]

    number, kept = 1, set()
    for line in cut(lines).split("\n"):
        if gap := re.fullmatch(r"\[lines (\d+)-(\d+) cut\]", line):
            assert int(gap[1]) == number
            number = int(gap[2]) + 1
        else:
            assert line == lines[number - 1]
            kept.add(number - 1)
            number += 1

    assert number == size + 1
    assert kept >= {n for n in failing if n < size}


@given(st.binary(min_size=1, max_size=300), st.integers(1, 1000))
def test_any_bytes_give_bounded_valid_text(unit, times):
    shown = excerpt(io.BytesIO(unit * times), Deadline())

    assert len(shown.encode().decode()) <= MAX_CHARS + 100
