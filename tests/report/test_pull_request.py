from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.gate.judgement import Finding
from bot.report.pull_request import evidence_text, pull_request_body, summary_text
from tests.support.markdown import Rendered, assert_inert, hostile
from tests.support.runs import BASE, EVENTS, FIXED, LINT, SKIPPED, TESTS, judged, long_run, poisoned

FIRST_SCREEN = f"""\
Closes #12.

> **The model's summary:** `add` subtracted its second argument. It now adds it.

✅ **Verdict: pass.** The checks found nothing that needs a person's judgement.

**Proof.** 1 test fails without this change and passes with it.

- `tests/test_sum.py::test_sum` passes now. Without the change:
  ```text
  assert -1 == 3
  ```

| Check | Command | Before | After | Result |
| --- | --- | --- | --- | --- |
| test | `pytest -q` | 41 passed, 2 skipped | 42 passed, 2 skipped | ✅ passed |
| lint | `ruff check` | 0 findings | 0 findings | ✅ passed |

2 files, +3 \N{MINUS SIGN}1 · tested commit `7ac05d927ac0` · $0.04 · 4 iterations · 1 min 12 s · \
`anthropic:claude-sonnet`
To reproduce the verdict on this branch: `greenpatch gate --base {BASE}`

"""


def test_the_first_screen_is_the_evidence_and_the_digest_is_folded():
    first_screen, digest = pull_request_body(FIXED, EVENTS, closes=12).split("<details>")
    assert first_screen == FIRST_SCREEN
    assert "<summary>Trajectory: 4 steps</summary>" in digest
    assert "- Step 2: `edit calc.py` (error)\n- **Gate: fail.** test_sum fails" in digest
    assert "- Step 3 in `second_look`: `bash pytest -q`" in digest


def test_the_body_is_its_two_parts():
    parts = summary_text(FIXED, closes=12), evidence_text(FIXED, EVENTS)
    assert "\n\n".join(parts) == pull_request_body(FIXED, EVENTS, closes=12)


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        (judged(checks=(TESTS,)), "- No linter ran."),
        (judged(checks=(LINT,)), "- No tests ran."),
        (judged(checks=(replace(TESTS, after=None),)), "Only the exit status of `pytest -q` was used."),
        (judged(checks=(replace(TESTS, status="flaky"),)), "`pytest -q` passed only on a retry."),
        (judged(checks=(replace(TESTS, status="failed_before"),)), "`pytest -q` already fails without"),
        (judged(checks=(replace(LINT, status="not_run"),)), "`ruff check` was not run."),
        (judged(proof="not_needed", proving_tests=(), source_changed=False), "No source changed"),
        (judged(proof="none", proving_tests=()), "**Proof.** None."),
        (judged(proof="weak"), "This is weak proof"),
        (
            judged(findings=(Finding("dependency", "uv.lock", "It changed.", "note"),)),
            "`uv.lock`: It changed.",
        ),
        (replace(FIXED, notes=("The second look did not run.",)), "- The second look did not run."),
    ],
)
def test_what_was_not_measured_is_said(outcome, said):
    body = pull_request_body(outcome, [])
    assert said in body
    assert "correct" not in body.lower()


def test_reasons_for_review_come_before_the_proof_with_old_and_new():
    reasons = pull_request_body(judged(findings=(SKIPPED,)), []).partition("**Proof.**")[0]
    assert "**Verdict: review.**" in reasons
    assert "- `test_zero`: It is now skipped.\n  ```text\n  old: passed\n  new: skipped\n  ```" in reasons


def test_a_limit_needs_a_persons_judgement_even_on_a_pass():
    body = pull_request_body(replace(FIXED, ending="limit_reached", limit="cost"), [])
    assert "A person needs to judge this:\n\n- The run reached its cost limit (`max_cost_usd`)" in body


def test_the_summary_cannot_pose_as_evidence():
    outcome = replace(judged(findings=(SKIPPED,)), message="Title\n\nDone.\n\n" + FIRST_SCREEN * 9)
    rendered = Rendered(pull_request_body(outcome, []))
    assert "Verdict: pass" not in rendered.outside
    assert rendered.tags.count("table") == 1
    assert len(summary_text(outcome)) < 600


@given(hostile)
@example("a\nb\n\u2028<img src=x>")
def test_nothing_that_a_repository_or_a_model_words_can_act(text):
    assert_inert(pull_request_body(*poisoned(text)), own_tags=["details", "summary"])


@given(hostile, st.integers(1, 300), st.integers(100, 6000))
def test_the_body_fits_any_limit_and_keeps_its_verdict(text, repeats, limit):
    body = pull_request_body(*poisoned(text * repeats), limit=limit)
    assert len(body.encode()) <= limit
    assert "Verdict: review." in Rendered(body).outside


def test_a_300_kb_log_with_emoji_fences_and_a_closing_tag_fits():
    outcome, events = poisoned("🙂 failed\n```\n</details>\n" * 12_000)
    outcome = replace(outcome, judgement=replace(outcome.judgement, findings=outcome.judgement.findings * 40))
    body = pull_request_body(outcome, events * 90, record_url="https://example.org/record")
    assert len(body.encode()) <= 65_536
    assert "Verdict: review." in assert_inert(body, own_tags=["details", "summary"]).outside
    assert "- … and 30 more in the record" in body
    assert body.endswith("[The whole record of this run](https://example.org/record)")


def test_a_long_run_shows_its_start_and_its_end():
    body = pull_request_body(FIXED, long_run(500))
    assert "Step 100: `bash grep word100x`\n- … 300 more in the record …\n- Step 401:" in body
