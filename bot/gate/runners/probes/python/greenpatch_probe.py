"""What the Python probes share. They run in the project's interpreter, from Python 3.7."""

from __future__ import annotations

import json
import os
from pathlib import Path

FOLDER = Path(__file__).parent.parent
CLAIMED = "GREENPATCH_PROBE_CLAIMED"
"""Set while a runner reports, so that the runners which its tests start stay silent."""

_request = json.loads((FOLDER / "request.json").read_bytes())
ROOT = Path(_request["root"])
FILES = set(_request["files"])
GROUPS = set(_request["groups"])


def relative(path: object) -> str:
    return os.path.relpath(ROOT / str(path), ROOT)


class Recorder:
    """Holds what it needs from the start, since tests replace `open`, `json` and the like."""

    def __init__(self) -> None:
        os.environ[CLAIMED] = "1"
        self._file = (FOLDER / "python.jsonl").open("ab", buffering=0)
        self._encode = json.JSONEncoder(ensure_ascii=False).encode
        self.write(status="begin")

    def write(self, **record: str) -> None:
        self._file.write(self._encode(record).encode(errors="replace") + b"\n")

    def close(self) -> None:
        self.write(status="end")
        self._file.close()
        os.environ.pop(CLAIMED, None)
