"""What holds for a command in every sandbox, `none` included."""

import fcntl
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.deadline import Deadline
from bot.errors import SandboxError
from tests.support.sandboxes import ALL, Result, until

pytestmark = pytest.mark.parametrize("kind", ALL)

DAEMON = "(setsid flock lock sh -c 'touch started; sleep 600' &); until [ -e started ]; do sleep 0.01; done"
"""Leaves the command's session and parent, keeps its output open, and holds a lock while it lives."""


def daemon_has_ended(repo):
    with (repo / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


def test_output_of_both_streams_is_logged_in_order_with_the_status(box):
    assert box.run("echo é; echo b >&2; echo c > /dev/stderr; cat; exit 3") == Result(3, "é\nb\nc\n")


def test_a_signal_is_reported_as_a_shell_would(box):
    assert box.run("kill -TERM $$").status == 143
    assert box.output("yes | head -1") == "y"


def test_a_command_inherits_only_its_three_streams(box):
    assert box.output("ls /proc/$$/fd; true").split() == ["0", "1", "2"]


def test_every_side_is_seen_at_one_path_with_its_own_files(box):
    box.output("echo agent | tee mark ~/mark $TMPDIR/mark", side="agent")
    box.output("echo gate | tee mark ~/mark $TMPDIR/mark", side="gate")
    for side in ("agent", "gate"):
        seen = box.output("pwd -P; cat mark ~/mark $TMPDIR/mark", side=side)
        assert seen.split() == [f"{box.sandbox.root}/repo", side, side, side]


def test_a_side_that_is_made_anew_is_seen_anew(box):
    box.output("touch old")
    shutil.rmtree(box.scratch / "agent")
    (box.scratch / "agent/repo").mkdir(parents=True)
    (box.scratch / "agent/repo/new").touch()
    assert box.output("chmod +x new && ls") == "new"


def test_a_background_child_neither_hangs_the_step_nor_outlives_it(box):
    assert box.run(DAEMON).status == 0
    assert daemon_has_ended(box.scratch / "agent/repo")


def test_the_deadline_ends_a_command_and_keeps_what_it_printed(box):
    deadline = Deadline()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(
            box.run, f"trap '' TERM; echo so far; sleep 0.1; {DAEMON}; sleep 600", deadline=deadline
        )
        until(lambda: box.has("started"))
        deadline.cancel()
    assert running.result() == Result(None, "so far\n")
    assert daemon_has_ended(box.scratch / "agent/repo")
    assert box.output("echo next") == "next"


def test_nothing_starts_after_the_deadline(box):
    assert box.run("touch late", deadline=Deadline(0)).status is None
    assert not box.has("late")


def test_closing_ends_a_running_command(box):
    with ThreadPoolExecutor() as threads:
        running = threads.submit(box.run, f"{DAEMON}; sleep 600")
        until(lambda: box.has("started"))
        box.sandbox.close()
    assert running.result().status == 137
    assert daemon_has_ended(box.scratch / "agent/repo")


def test_nothing_outlives_a_harness_that_is_killed(tmp_path, kind, request):
    script = "import sys, pathlib, tests.support.sandboxes as s; _, at, kind, command = sys.argv\n"
    script += "s.Box(pathlib.Path(at), kind).run(command)"
    command = [sys.executable, "-c", script, tmp_path, kind, f"{DAEMON}; sleep 600"]
    repo = tmp_path / "scratch" / ("agent" if kind == "bubblewrap" else "stage") / "repo"
    with subprocess.Popen(command, cwd=request.config.rootpath) as harness:
        try:
            until((repo / "started").exists)
            assert not daemon_has_ended(repo)
        finally:
            harness.kill()
    until(lambda: daemon_has_ended(repo))


def test_a_command_that_cannot_be_passed_on_is_refused_with_the_reason(box):
    assert box.output("echo " + "x" * 131_000) == "x" * 131_000
    with pytest.raises(SandboxError, match="longer than 131,071 bytes"):
        box.run("#" * 131_072)
    with pytest.raises(SandboxError, match="NUL"):
        box.run("echo \0")
