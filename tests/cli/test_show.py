import codecs
import json

import pytest

from bot.redaction import Redactor
from bot.trajectory.atif import to_atif
from bot.trajectory.journal import Events
from tests.support.runs import EVENTS, make_record


def killed_run(folder, events):
    folder.mkdir(parents=True)
    journal = Events(folder / "journal.jsonl", Redactor())
    for event in events:
        journal(event)
    journal.close()


def test_a_record_is_shown_with_its_steps_and_its_verdict(greenpatch, tmp_path):
    shown = greenpatch("show", make_record(tmp_path / "run"))
    assert shown.code == 0
    assert "   2  > edit calc.py (error)\ngate  fail  test_sum fails" in shown.stdout
    assert "Verdict: pass." in shown.stdout


def test_a_records_trajectory_stands_for_the_record(greenpatch, tmp_path):
    path, page = make_record(tmp_path / "run") / "trajectory.json", tmp_path / "page.html"
    assert greenpatch("show", path, "--html", page, "--json").json["verdict"] == "pass"
    assert "return a + b" in page.read_text(encoding="utf-8")


def test_the_default_is_the_latest_run_even_if_it_was_killed(greenpatch):
    runs = greenpatch.home / ".local/state/greenpatch/runs"
    killed_run(runs / "20270101T090000Z-ffffff", EVENTS)
    killed_run(runs / "20270101T100000Z-000000", EVENTS[:6])
    assert greenpatch("show").stdout.endswith("> read calc.py\n\nThis trajectory has no result.\n")


def test_a_bare_atif_file_with_a_bom_and_crlf_becomes_a_page(greenpatch, tmp_path):
    path, page = tmp_path / "other.json", tmp_path / "page.html"
    path.write_bytes(codecs.BOM_UTF8 + json.dumps(to_atif(EVENTS), indent=1).replace("\n", "\r\n").encode())
    assert greenpatch("show", path, "--html", page).stdout == f"Wrote {page}\n"
    assert 'id="step-4"' in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "There is no run in"),
        (["missing"], "missing is not a trajectory"),
        (["notes.txt"], "notes.txt is not a trajectory"),
    ],
)
def test_what_cannot_be_shown_is_named(greenpatch, arguments, cause):
    (greenpatch.home / "notes.txt").write_text("words")
    shown = greenpatch("show", *arguments)
    assert shown.code == 2
    assert cause in shown.stderr
