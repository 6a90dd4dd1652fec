import re

from hypothesis import given

from bot.report.pages import write_pages
from bot.report.transcript import transcript
from bot.run.outcome import Outcome
from bot.trajectory.events import MAIN, Call, Replied
from tests.support.markdown import HARMLESS, Rendered, hostile
from tests.support.runs import EVENTS, FIXED, make_record, poisoned


def pages(folder, outcome, events):
    write_pages(folder, outcome, events)
    return [(folder / name).read_text(encoding="utf-8") for name in ("trajectory.md", "report.html")]


def test_both_pages_hold_the_whole_run(tmp_path):
    for page in pages(make_record(tmp_path / "run"), FIXED, EVENTS):
        for said in (
            "You fix bugs.",
            "No match for old_text.",
            "second_look",
            "That is all.",
            "Retrying in 2 s.",
        ):
            assert said in page


def test_the_report_has_verdict_and_proof_first_then_the_diff(tmp_path):
    _, page = pages(make_record(tmp_path / "run"), FIXED, EVENTS)
    places = [
        page.index(part) for part in ("Verdict: pass", "assert -1 == 3", "return a + b", "<svg", 'step-4">')
    ]
    assert places == sorted(places)


def test_a_run_that_ended_before_it_began_has_pages_too(tmp_path):
    assert all(
        "No sandbox starts." in page for page in pages(tmp_path, Outcome("error", "No sandbox starts."), [])
    )


def test_malformed_arguments_and_a_call_without_a_result_are_shown(tmp_path):
    events = [Replied(MAIN, "m", "", calls=(Call("1", "bash", "{command: ls"),))]
    assert all("{command: ls" in page for page in pages(tmp_path, FIXED, events))


def test_untrusted_text_adds_no_element_to_the_report(tmp_path):
    text = '"><img src=x><script>x</script> ![a](http://example.org/a.png) [b](javascript:x) \ud800'
    (tmp_path / "change.patch").write_bytes(b"diff --git a/<img> b/<img>\n@@ -0,0 +1 @@\n+<img src=\xff>\n")
    _, page = pages(tmp_path, *poisoned(text))
    assert re.findall(r"<img|<script|href=\"javascript", page) == ["<script"]


@given(hostile)
def test_untrusted_text_adds_no_element_to_the_transcript(text):
    tags = Rendered("\n\n".join(transcript(*poisoned(text)))).tags
    assert [tag for tag in tags if tag not in {*HARMLESS, "h1", "h2"}] == ["details", "summary"]
