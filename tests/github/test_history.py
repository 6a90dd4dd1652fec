"""Which earlier run `continue` and `approve` mean."""

from datetime import UTC, datetime

import pytest

from bot.github.history import Declined, Entry, History, interpret
from bot.github.marker import Marker
from bot.github.shapes import Comment
from bot.github.triggers import Trigger

NOW = datetime(2027, 1, 1, tzinfo=UTC)
RUNS = {
    "stopped": Marker(job="fix", ending="error", awaits="continue"),
    "pending": Marker(job="fix", ending="needs_human", awaits="approve", pending="bash(rm a)"),
    "delivered": Marker(job="fix", ending="done"),
    "suggested": Marker(job="revise", ending="done", suggests=True),
    "unchanged": Marker(job="fix", ending="no_change"),
    "broken": Marker(job="fix", ending="error"),
    "answered": Marker(job="ask", ending="done"),
    "killed-ask": Marker(job="ask", awaits="continue"),
    "pending-ask": Marker(job="ask", ending="needs_human", awaits="approve", pending="bash(rm a)"),
    "planned": Marker(job="plan", ending="done", awaits="approve"),
    "declined": Marker(ending="ignored"),
}


def meaning(runs, verb, words=""):
    entries = [
        Entry(Comment.model_construct(id=number, updated_at=NOW), RUNS[name].but(record=str(number)))
        for number, name in enumerate(runs.split(), 1)
    ]
    return interpret(Trigger(verb, "new", NOW, words=words), History(entries, None), on_pull=False)


@pytest.mark.parametrize(
    ("runs", "verb", "taken"),
    [
        ("stopped killed-ask", "continue", 1),
        ("stopped planned unchanged broken answered suggested declined", "continue", 1),
        ("pending killed-ask", "continue", 1),
        ("stopped stopped", "continue", 2),
        ("delivered killed-ask declined", "continue", 2),
        ("planned killed-ask unchanged", "approve", 1),
        ("pending killed-ask answered", "approve", 1),
        ("stopped planned planned", "approve", 3),
        ("stopped pending-ask", "approve", 2),
    ],
)
def test_what_waits_is_found_behind_runs_that_settled_nothing(runs, verb, taken):
    intent = meaning(runs, verb)
    assert int(intent.record or intent.plan) == taken


@pytest.mark.parametrize(
    ("runs", "verb"),
    [
        ("stopped delivered", "continue"),
        ("killed-ask answered", "continue"),
        ("planned", "continue"),
        ("planned stopped", "approve"),
        ("pending delivered", "approve"),
        ("pending-ask answered", "approve"),
    ],
)
def test_what_was_overtaken_is_not_taken_up(runs, verb):
    with pytest.raises(Declined):
        meaning(runs, verb)


@pytest.mark.parametrize(("runs", "advice"), [("stopped", "continue"), ("planned", "approve")])
@pytest.mark.parametrize("words", ["go on", "Looks good, go ahead!", "try again"])
def test_mere_assent_does_not_start_afresh_beside_what_waits(runs, advice, words):
    with pytest.raises(Declined) as declined:
        meaning(runs, "work", words)

    assert f"`/greenpatch {advice}`" in declined.value.outcome.message
    assert meaning("", "work", words) == meaning(runs, "work", "fix") == Marker(job="fix")
