from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.deadline import Deadline
from bot.workspace.sandbox.turns import Turns
from tests.support.sandboxes import until

BASELINE = "touch started; until [ -e stop ]; do sleep 0.01; done"


@pytest.fixture
def stop_baseline(box):
    def stop():
        with box.sandbox.hold(box.scratch / "gate") as place:
            (place / "repo/stop").touch()

    return stop


@pytest.mark.parametrize("kind", ["landlock", "none"])
def test_a_command_that_waits_for_its_turn_obeys_its_deadline(box, stop_baseline):
    with ThreadPoolExecutor() as threads:
        baseline = threads.submit(box.run, BASELINE, side="gate")
        until(lambda: box.has("started", side="gate"))
        waiting = box.run("touch ran", deadline=Deadline(1))
        assert not box.has("ran")
        stop_baseline()
    assert (waiting.status, baseline.result().status) == (None, 0)
    assert "never started" in waiting.output


@pytest.mark.rig
@pytest.mark.parametrize("kind", ["bubblewrap"])
def test_under_bubblewrap_nobody_waits(box, stop_baseline):
    with ThreadPoolExecutor() as threads:
        threads.submit(box.run, BASELINE, side="gate")
        until(lambda: box.has("started", side="gate"))
        assert box.output("ls; echo agent") == "agent"
        assert box.output("ls", side="gate") == "started"
        stop_baseline()


def test_the_agent_goes_between_two_commands_of_a_baseline(tmp_path):
    turns, order = Turns(tmp_path / "stage"), []
    agent_waits = Watched()

    def take(side, deadline):
        (tmp_path / side).mkdir(exist_ok=True)
        with turns.take(tmp_path / side, deadline):
            order.append(side)

    (tmp_path / "gate").mkdir()
    with ThreadPoolExecutor() as threads:
        with turns.take(tmp_path / "gate", Deadline()):
            threads.submit(take, "agent", agent_waits)
            until(lambda: agent_waits.consulted)
        take("gate", Deadline())
    assert order == ["agent", "gate"]


def test_a_held_side_stays_where_it_is(tmp_path):
    turns, side, waits = Turns(tmp_path / "stage"), tmp_path / "agent", Watched()
    side.mkdir()

    def take():
        with turns.take(side, waits), turns.hold(side) as place:
            return place

    with ThreadPoolExecutor() as threads, turns.hold(side) as place:
        command = threads.submit(take)
        until(lambda: waits.consulted)
        assert place == side
        assert side.exists()
    assert command.result() == tmp_path / "stage"
    assert side.exists()


class Watched(Deadline):
    consulted = False

    def check(self):
        self.consulted = True
