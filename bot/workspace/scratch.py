"""Scratch folders, which another process removes: so even a killed run leaves none behind."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PATIENCE_S = 1.0
_REMOVE = 'read _; for s in 0 1 2 4; do rm -rf -- "$1" && exit; sleep $s; chmod -R u+rwX -- "$1"; done'
"""It starts once its input is closed. Later tries are for read-only folders and for what still wrote."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """On a disk, which `/tmp` often is not: the copies can outgrow memory."""
    places = filter(None, [os.environ.get("RUNNER_TEMP"), os.environ.get("TMPDIR"), "/var/tmp"])
    parent = next((place for place in places if os.access(place, os.W_OK)), None)
    folder = Path(tempfile.mkdtemp(prefix="greenpatch-", dir=parent)).resolve()
    with _removed_afterwards(folder):
        yield folder


def discard(folder: Path) -> None:
    with _removed_afterwards(folder):
        pass


@contextmanager
def _removed_afterwards(folder: Path) -> Iterator[None]:
    """A large folder goes on being removed after we exit."""
    quiet, command = subprocess.DEVNULL, ["sh", "-c", _REMOVE, "sh", str(folder)]
    remover = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
    try:
        yield
    finally:
        reaper = threading.Thread(target=remover.communicate, daemon=True)
        reaper.start()
        reaper.join(PATIENCE_S)
