from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import LimitReached
from bot.report.status import status_text
from bot.run.outcome import Outcome
from bot.run.pipeline import failure
from tests.support.markdown import Rendered, assert_inert, hostile
from tests.support.runs import BROKEN, EVENTS, FIXED, PASSED, SKIPPED, judged, poisoned, unpublished

RECORD, PULL = "https://example.org/record", "https://example.org/pulls/13"
SAVED, CONTINUE = f"saved as `change.patch` in [the run's record]({RECORD})", "`/greenpatch continue`"


def test_progress_shows_the_phase_the_to_do_list_and_the_spend():
    assert status_text(None, EVENTS[:10], run_url="https://example.org/run", total_usd=1.2) == (
        "⏳ **Working…**\n\n- [x] Find the cause\n- [ ] Write a test\n\n"
        "The gate's last verdict: fail. test_sum fails\n\n"
        "<sub>$0.02 so far · 2 iterations · $1.20 in total here · [workflow run](https://example.org/run)</sub>"
    )


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        (replace(FIXED, pull_request=PULL), ["✅ **The change passed the gate.**", PULL]),
        (replace(FIXED, job="revise", pull_request=PULL), ["Pushed `7ac05d927ac0`."]),
        (FIXED, ["on the branch `greenpatch/issue-12`"]),
        (replace(judged(findings=(SKIPPED,)), pull_request=PULL), ["Verdict: review.", "It is now skipped."]),
        (
            unpublished("limit_reached", "Stopped.", limit="time", judgement=None),
            ["time limit (`max_minutes`) after 4 iterations, 1 min 12 s and $0.04", SAVED, CONTINUE],
        ),
        (replace(FIXED, ending="limit_reached", limit="cost", pull_request=PULL), [PULL, CONTINUE]),
        (
            unpublished("gate_failed", "Stuck.", judgement=replace(PASSED, findings=(BROKEN,))),
            ["Verdict: fail.", "`test_zero`: assert 0 == 1", SAVED, CONTINUE],
        ),
        (unpublished("needs_human", "Which rounding is meant?"), ["> Which rounding is meant?", CONTINUE]),
        (
            unpublished("needs_human", "It needs approval.", pending="bash(make  deploy\n@all)"),
            ["```text\nbash(make  deploy\n@all)\n```", "`/greenpatch approve`", SAVED],
        ),
        (unpublished("error", "The push was refused."), ["> The push was refused.", SAVED, CONTINUE]),
        (Outcome("error", "`api_key` was refused."), ["`api_key` was refused.", "ask again"]),
        (
            Outcome("error", "`make` failed:\n# a\n__b__"),
            ["> `make` failed:\n> ```text\n> # a\n> __b__\n> ```"],
        ),
        (Outcome("no_change", "It works already."), ["Nothing was changed", "> It works already."]),
        (Outcome("ignored", "It has a pull request."), ["Nothing to do", "> It has a pull request."]),
        (
            Outcome("done", "1. Mend `add`.\n2. Test.", "plan"),
            ["\n1. Mend `add`.\n2. Test.\n", "/greenpatch approve"],
        ),
    ],
)
def test_every_ending_says_what_happened_and_what_to_do(outcome, said):
    text = status_text(outcome, EVENTS, record_url=RECORD)
    assert [part for part in said if part not in text] == []


def test_a_limit_is_not_reported_twice():
    assert ">" not in status_text(failure(LimitReached("cost")), []).partition("<sub>")[0]


def test_without_a_pushed_record_the_work_is_in_the_artifact():
    assert "in the workflow run's artifact" in status_text(unpublished("error", "No token."), [])


def test_an_answer_is_given_whole_with_links_to_its_places():
    answer = Outcome("done", "See `calc.py:2`.\n\n" + "More words. " * 2000, "ask")
    text = status_text(answer, [], source_url="https://example.org/blob/1")
    assert "See [`calc.py:2`](https://example.org/blob/1/calc.py#L2-L2)." in text
    assert text.count("More words.") == 2000


@given(hostile)
def test_nothing_that_a_repository_or_a_model_words_can_act(text):
    outcome, events = poisoned(text)
    for each in (None, outcome, replace(outcome, ending="error", pending=text), Outcome("done", text)):
        assert_inert(status_text(each, events), own_tags=["sub"])


@given(hostile, st.integers(1, 60), st.integers(700, 4000))
def test_the_comment_fits_any_limit_and_keeps_the_way_on(text, repeats, limit):
    outcome, events = poisoned(text * repeats)
    comment = status_text(replace(outcome, ending="gate_failed", model="m", commit=None), events, limit=limit)
    assert len(comment.encode()) <= limit
    assert "did not pass the gate" in Rendered(comment).outside
    assert CONTINUE in comment
