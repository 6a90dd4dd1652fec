"""What one context of the model has been shown, so that it need not be sent again."""

from collections.abc import Sequence

WORTH_SAVING_CHARS = 300
END = "\n"
"""Stands after the last line. No line can equal it."""


class Shown:
    def __init__(self) -> None:
        self._lines: dict[str, dict[int, str]] = {}
        self._introduced: set[str] = set()

    def forget(self) -> None:
        """The context starts afresh."""
        self._lines.clear()
        self._introduced.clear()

    def drop(self, subject: str) -> None:
        """The model changed it, so "what you last saw" could mean either version."""
        self._lines.pop(subject, None)

    def once(self, subject: str, lines: Sequence[str], first: int | None = None) -> str:
        """The lines, or a pointer if each of them is just as this context last saw it in `subject`.

        Without `first`, they are all that `subject` has. Only the latest sight counts, so text that changed
        and changed back is sent. So is text that the model asks for again after a pointer.
        """
        known = self._lines.setdefault(subject, {})
        numbered = dict(enumerate(lines, first) if first else enumerate([*lines, END], 1))
        text = "\n".join(lines)
        pointer = f"[Identical to what you last saw of {subject}. Ask again to have it repeated.]"
        if len(text) > WORTH_SAVING_CHARS + len(pointer) and numbered.items() <= known.items():
            del known[first or 1]
            return pointer
        if not first:
            known.clear()
        known.update(numbered)
        return text

    def introduce(self, name: str) -> bool:
        """Whether this is the first time that the context meets `name`."""
        new = name not in self._introduced
        self._introduced.add(name)
        return new
