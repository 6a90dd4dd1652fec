"""Bytes as the model reads them, in constant memory however long a file or a line is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

BLOCK_BYTES = 1 << 16
LINE_CHARS = 400
UNREADABLE = re.compile("[\udc80-\udcff]")
"""A byte that is not UTF-8, as `decode` leaves it."""


@dataclass(frozen=True)
class Block:
    """Whole lines, except that a line longer than a block goes on in the next one."""

    number: int
    """Of its first line, from 1."""
    data: bytes

    @property
    def lines(self) -> list[bytes]:
        return self.data.removesuffix(b"\n").split(b"\n")


def blocks(stream: BinaryIO) -> Iterator[Block]:
    number = 1
    while data := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES):
        yield Block(number, data)
        number += data.count(b"\n")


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
