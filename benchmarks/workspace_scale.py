"""Times each workspace operation on a made-up project: `python benchmarks/workspace_scale.py FILES`.

For every 1,000 files the project has 100 commits, and set-up makes 10 MB of ignored dependencies.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.deadline import Deadline
from bot.settings import Settings
from bot.workspace.repository import Repository
from bot.workspace.scratch import discard
from bot.workspace.workspace import Workspace

INSTALL = "for n in $(seq {}); do mkdir -p deps/$n; head -c 10M /dev/zero | split -b 51K - deps/$n/; done"


def history(files: int) -> Iterator[str]:
    """Input for `git fast-import`."""

    def module(number: int, version: int) -> str:
        text = f"def f{number}():\n    return {version}\n" * 10
        return f"M 644 inline src/{number // 1000}/{number // 20}/f{number}.py\ndata {len(text)}\n{text}\n"

    for version in range(files // 10):
        yield f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + version} +0000\ndata 1\nx\n"
        if version:
            yield module(version * 7 % files, version)
        else:
            yield "M 644 inline .gitignore\ndata 4\ndeps\n"
            yield from (module(number, 0) for number in range(files))


@contextmanager
def timed(name: str) -> Iterator[None]:
    start, used = time.monotonic(), sum(os.times()[:4])
    yield
    print(f"{name:28}{time.monotonic() - start:7.2f} s{sum(os.times()[:4]) - used:7.2f} s of CPU", flush=True)


def measure(folder: Path, files: int) -> None:
    project, deadline = folder / "project", Deadline()
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", project], check=True)
    stream = "".join(history(files)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project, input=stream, check=True)
    with timed("clone"):
        repository = Repository.clone(project, folder / "git", deadline)
    with Workspace(repository, Settings(), folder / "scratch", deadline) as workspace:
        with timed("check out and set up"):
            workspace.set_up("HEAD", [INSTALL.format(files // 1000)], deadline)
        with timed("copy"):
            copy = workspace.copy("agent")
            copy.write("src/0/0/f0.py", b"changed\n")
            copy.write("new/file.py", b"new\n")
        with timed("snapshot of two changes"):
            tree = copy.snapshot().tree
        with timed("reset"):
            copy.reset()
        with timed("switch"):
            copy.switch(tree)


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp())
    try:
        measure(scratch, int(sys.argv[1]))
    finally:
        discard(scratch)
