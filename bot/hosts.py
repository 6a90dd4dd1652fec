"""The hosts that a setting allows: `HOST`, `*.DOMAIN`, or either with a port."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Self

from bot.errors import InputError

WEB_PORTS = (80, 443)
NAME = r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*"


@dataclass(frozen=True)
class HostPattern:
    name: str
    ports: tuple[int, ...]

    @classmethod
    def parse(cls, entry: str, setting: str) -> Self:
        match = re.fullmatch(rf"((?:\*\.)?{NAME})\.?(?::([0-9]{{1,5}}))?", entry.lower())
        if not match or not 0 < int(match[2] or 1) < 65536:
            raise InputError(f"`{entry}` in `{setting}` is not a host. Write HOST, *.DOMAIN or HOST:PORT.")
        return cls(match[1], (int(match[2]),) if match[2] else WEB_PORTS)

    def allows(self, host: str, port: int) -> bool:
        return port in self.ports and fnmatchcase(host, self.name)
