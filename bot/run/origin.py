"""Where a local run was started and what it was allowed, for `continue`."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.run.record import write_whole

FILE = "origin.json"


@dataclass(frozen=True)
class Origin:
    checkout: str
    approved: tuple[str, ...] = ()

    def save(self, record: Path) -> None:
        write_whole(record / FILE, json.dumps(asdict(self), indent=1).encode())

    @staticmethod
    def load(record: Path) -> "Origin | None":
        """None for a record that does not say, such as one from GitHub."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads((record / FILE).read_bytes())
            return Origin(saved["checkout"], tuple(saved["approved"]))
        return None
