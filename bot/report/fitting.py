"""Fits a document into a limit by cutting what goes into its blocks, and never the finished markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

GITHUB_LIMIT = 65_536
_GAP = "\n\n"


@dataclass(frozen=True)
class Block:
    """Whole, balanced Markdown at any amount of content from `amount` down to none."""

    rank: int
    """Room goes to the lowest rank first."""
    render: Callable[[int], str]
    amount: int = 0

    def within(self, room: int) -> str:
        amount = self.amount
        while _size(markdown := self.render(amount)) > room:
            if amount == 0:
                return ""
            amount = max(0, int(amount * 0.95 * room / _size(markdown)))
        return markdown


def fixed(rank: int, markdown: str) -> Block:
    return Block(rank, lambda _: markdown)


def fit(blocks: Sequence[Block], limit: int) -> str:
    shown = [""] * len(blocks)
    room = limit
    for place, block in sorted(enumerate(blocks), key=lambda pair: pair[1].rank):
        shown[place] = block.within(room)
        if shown[place]:
            room = max(0, room - _size(shown[place] + _GAP))
    return _GAP.join(filter(None, shown))


def _size(markdown: str) -> int:
    """In bytes, which are never fewer than the characters that GitHub counts, however it counts."""
    return len(markdown.encode())
