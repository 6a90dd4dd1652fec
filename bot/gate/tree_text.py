"""The text of all the files in a tree, to be asked with `in`."""

from functools import cache

from bot.gate.change import encoded
from bot.workspace.repository import Repository


class TreeText:
    def __init__(self, repository: Repository, tree: str) -> None:
        self._git, self._tree = repository.git, tree
        self._holds = cache(self._search)

    def __contains__(self, text: object) -> bool:
        """Only text within one line is found."""
        return isinstance(text, str) and "\n" not in text and self._holds(text)

    def _search(self, text: str) -> bool:
        # Through stdin, since any process can read another's arguments.
        return bool(self._git("grep", "-lF", "-f", "-", self._tree, "--", stdin=encoded(text), accept=(0, 1)))
