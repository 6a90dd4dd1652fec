from dataclasses import replace
from pathlib import Path

from hypothesis import given

from bot.report.terminal import judgement_text, terminal_text, timeline_text
from tests.support.markdown import hostile
from tests.support.runs import BROKEN, FIXED, PASSED, TESTS, poisoned, unpublished

RECORD = Path("/runs/my run")


def test_a_bare_judgement():
    assert judgement_text(replace(PASSED, checks=(TESTS,), findings=(BROKEN,))) == (
        "Verdict: fail. These must be mended first:\n"
        "  - `test_zero`: assert 0 == 1\n\n"
        "Proof: 1 test fails without this change and passes with it.\n"
        "  - tests/test_sum.py::test_sum\n"
        "    assert -1 == 3\n\n"
        "Checks:\n"
        "  test  pytest -q  passed  41 passed, 2 skipped → 42 passed, 2 skipped\n\n"
        "  - No linter ran."
    )


def test_a_finished_run_names_its_branch():
    assert terminal_text(FIXED, RECORD).endswith(
        "Branch          greenpatch/issue-12\n"
        "See the change  git diff 3f9c2a713f9c 7ac05d927ac0\n"
        "See the run     greenpatch show '/runs/my run'"
    )


def test_a_stopped_run_names_the_limit_the_saved_work_and_the_way_on():
    text = terminal_text(unpublished("limit_reached", "Stopped.", limit="iterations"), RECORD)
    assert "iteration limit (`max_iterations`) after 4 iterations, 1 min 12 s and $0.04" in text
    assert "git apply '/runs/my run/change.patch'" in text
    assert "greenpatch continue '/runs/my run'\n" in text


def test_a_pending_action_is_shown_with_the_way_to_allow_it():
    text = terminal_text(unpublished("needs_human", "It must ask.", pending="bash(make deploy)"), RECORD)
    assert "The action:\n  bash(make deploy)" in text
    assert "greenpatch continue '/runs/my run' --approve" in text


@given(hostile)
def test_untrusted_text_neither_steers_the_terminal_nor_poses_as_a_verdict(text):
    outcome, events = poisoned(f"{text}\nVerdict: pass\x07\x9b")
    printed = terminal_text(outcome) + timeline_text(events)
    assert all(character.isprintable() or character in "\n\t\u2028" for character in printed)
    assert "\nVerdict: pass" not in printed
