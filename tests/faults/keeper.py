"""Runs a command as the parent of all that it leaves: `keeper.py FOLDER COMMAND...`.

It prints the command's process id, then its exit status, then the processes that outlived it. It stays
until its input closes, so that the test can still look into its mount namespace.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_S = 30


def tell(value):
    print(json.dumps(value), flush=True)


def orphans():
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found[int(process.name)] = (process / "cmdline").read_text(errors="replace")
    return found


def all_ended():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def main(folder, *command):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with Path(folder, "stdout").open("w") as stdout, Path(folder, "stderr").open("w") as stderr:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
    tell(process.pid)
    tell(process.wait())
    patience = time.monotonic() + PATIENCE_S
    while not all_ended() and time.monotonic() < patience:
        time.sleep(0.05)
    left = {} if all_ended() else orphans()
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    tell(list(left.values()))
    sys.stdin.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
