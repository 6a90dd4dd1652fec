"""Each runaway here is small and bounded: the limits are lowered to meet it."""

import resource

import pytest

from bot.deadline import Deadline
from bot.workspace.sandbox.base import Limits
from tests.support.sandboxes import ALL

pytestmark = pytest.mark.parametrize("kind", ALL)

MB = 1 << 20
HOLD_30_MB = "python -Sc 'import time; x = b\"x\" * (30 << 20); time.sleep(50)'"
WRITE_20_MB = "for i in {1..10}; do head -c 2M /dev/zero > $i; done"
"""Repeated, since whatever else frees space on the disk can hide one round."""
RUNAWAYS = {
    "memory": (Limits(memory=80 * MB), f"for i in 1 2 3 4; do {HOLD_30_MB} & done; wait", "80 MB of memory"),
    "processes": (Limits(tasks=20), "for i in {1..30}; do setsid sleep 50 & done; wait", "20 processes"),
    "output": (Limits(output=2 * MB), "head -c 5M /dev/zero; sleep 50", "printed more than 2 MB"),
    "disk": (Limits(disk=4 * MB), f"while true; do {WRITE_20_MB}; sleep 0.1; rm *; done", "disk"),
}


@pytest.mark.parametrize("runaway", RUNAWAYS)
def test_a_runaway_ends_the_command_and_not_the_run(box, tmp_path, runaway):
    box.sandbox.limits, command, reason = RUNAWAYS[runaway]
    with (tmp_path / "log").open("wb") as log:
        assert box.sandbox.run(box.scratch / "agent", command, log, Deadline(40)) == 137
    last_line = (tmp_path / "log").read_text().splitlines()[-1]
    assert last_line.startswith("greenpatch: the command was ended because")
    assert reason in last_line
    box.sandbox.limits = Limits()
    assert box.output("echo next") == "next"


@pytest.mark.rig  # root needs CAP_SYS_PTRACE to measure it, which a container may lack
def test_memory_that_forked_workers_share_counts_once(box):
    box.sandbox.limits = Limits(memory=120 * MB)
    workers = "import os, time; x = b'x' * (40 << 20); os.fork(); os.fork(); os.fork(); time.sleep(0.3)"
    assert box.run(f'python -Sc "{workers}"').status == 0


@pytest.mark.rig
def test_500_mb_of_output_is_no_runaway_and_is_never_in_memory(box, tmp_path):
    peak_kb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with (tmp_path / "log").open("wb") as log:
        assert box.sandbox.run(box.scratch / "agent", "head -c 500M /dev/zero", log, Deadline(120)) == 0
    assert (tmp_path / "log").stat().st_size == 500 * MB
    (tmp_path / "log").unlink()
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak_kb < 20_000
