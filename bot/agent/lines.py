"""Bytes as the model reads them, in constant memory however long a file or a line is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

BLOCK_BYTES = 1 << 16
OVERLAP_BYTES = 40
LINE_CHARS = 400
ELLIPSIS = "…".encode()
UNREADABLE = re.compile("[\udc80-\udcff]")
"""A byte that is not UTF-8, as `decode` leaves it."""


@dataclass(frozen=True)
class Block:
    """Whole lines, except that a very long one goes on in the next block, which repeats a little of it."""

    number: int
    """Of its first line, from 1."""
    data: bytes
    goes_on: bool = False

    @property
    def lines(self) -> list[bytes]:
        data = self.data + ELLIPSIS if self.goes_on else self.data
        return data.removesuffix(b"\n").split(b"\n") if data else []


def blocks(stream: BinaryIO) -> Iterator[Block]:
    number, overlap = 1, b""
    while data := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
        goes_on = len(data) == 2 * BLOCK_BYTES and not data.endswith(b"\n")
        yield Block(number, overlap + data, goes_on)
        number += data.count(b"\n")
        overlap = ELLIPSIS + data[-OVERLAP_BYTES:] if goes_on else b""


def decode(data: bytes) -> str:
    """Text that `encode` turns back into the very same bytes."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def readable(data: bytes) -> str:
    """Without a byte order mark, with `\\n` for line ends and one U+FFFD for each byte that is not UTF-8."""
    return UNREADABLE.sub("\ufffd", decode(data)).removeprefix("\ufeff").replace("\r\n", "\n")


def split(text: str) -> list[str]:
    """Lines as `sed` and git count them. `str.splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def is_binary(start: bytes) -> bool:
    """Git's rule."""
    return b"\0" in start[:8000]


def clip(line: str, around: int = 0, width: int = LINE_CHARS) -> str:
    """At most `width` characters, from near the position `around`."""
    start = max(0, min(around - width // 4, len(line) - width))
    return ("…" if start else "") + line[start : start + width] + ("…" if start + width < len(line) else "")
