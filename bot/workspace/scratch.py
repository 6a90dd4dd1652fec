"""Removes scratch folders."""

import subprocess
import threading
from pathlib import Path

PATIENCE_S = 1.0
_REMOVE = 'rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }'


def discard(folder: Path) -> None:
    """Remove a folder, read-only ones inside it included. A large one goes on being removed after we exit."""
    quiet = subprocess.DEVNULL
    remover = subprocess.Popen(
        ["sh", "-c", _REMOVE, "sh", folder], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    reaper = threading.Thread(target=remover.wait, daemon=True)
    reaper.start()
    reaper.join(PATIENCE_S)
