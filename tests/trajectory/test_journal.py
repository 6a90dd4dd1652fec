import json
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.errors import InputError
from bot.redaction import Redactor
from bot.trajectory.codec import map_text
from bot.trajectory.events import MAIN, Call, Noticed, Replied
from bot.trajectory.journal import Events, read_journal
from tests.support.runs import EVENTS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.jsonl"


@pytest.fixture
def events(path):
    events = Events(path, Redactor(["dummy-secret"]))
    yield events
    events.close()


def test_each_event_is_on_disk_before_a_listener_hears_of_it(events, path):
    on_disk = []
    events.subscribe(lambda _: on_disk.append(read_journal(path)[-1]))
    for event in EVENTS:
        events(event)
    assert on_disk == events.history == EVENTS


def test_secrets_reach_neither_disk_nor_history(events, path):
    events(Replied(MAIN, "m", "dummy-secret", calls=(Call("1", "bash", '{"command": "echo dummy-secret"}'),)))
    assert "dummy-secret" not in path.read_text()
    assert json.loads(events.history[0].calls[0].arguments) == {"command": "echo [redacted]"}


def test_any_text_survives(events, path):
    events(odd := Noticed("\ud800 \u2028 \x00 \r\n 機能"))
    assert read_journal(path) == [odd]


def test_a_journal_torn_at_any_byte_reads_up_to_the_tear(events, path, tmp_path):
    events(EVENTS[0])
    events(EVENTS[1])
    whole = path.read_bytes()
    for length in range(len(whole)):
        (tmp_path / "torn").write_bytes(whole[:length])
        assert read_journal(tmp_path / "torn") == EVENTS[: max(0, whole[: length + 1].count(b"\n") - 1)]


def test_damage_before_the_end_is_named(events, path):
    path.write_text(path.read_text() + '{"event": "unheard of"}\n')
    with pytest.raises(InputError, match="Line 2 of the journal"):
        read_journal(path)


def test_a_later_format_is_refused(path):
    path.write_text('{"format": "greenpatch-journal", "version": 2}\n')
    with pytest.raises(InputError, match="journal of version 1"):
        read_journal(path)


def test_what_a_full_disk_refused_is_written_once_there_is_room(events, path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 10, limits[1]))
    try:
        events(EVENTS[0])
        while_full = read_journal(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    events(EVENTS[1])
    assert while_full == []
    assert read_journal(path) == events.history == EVENTS[:2]


def test_threads_never_mix_their_lines(events, path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(events, (Noticed(str(number) * 3000) for number in range(100))))
    assert len(events.history) == 100
    assert read_journal(path) == events.history


def test_text_is_redacted_in_every_kind_of_container():
    body = {"comments": [{"body": "hunter2-long"}, ("hunter2-long", 1)]}

    assert map_text(body, Redactor(["hunter2-long"])) == {
        "comments": [{"body": "[redacted]"}, ("[redacted]", 1)]
    }
