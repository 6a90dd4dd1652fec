"""What one context of the model has been shown, so that it need not be sent again."""

from collections.abc import Sequence

WORTH_SAVING_CHARS = 400


class Shown:
    def __init__(self) -> None:
        self._lines: dict[str, dict[int, str]] = {}
        self._introduced: set[str] = set()

    def forget(self) -> None:
        """The context starts afresh."""
        self._lines.clear()
        self._introduced.clear()

    def once(self, subject: str, lines: Sequence[str], first: int = 1) -> str:
        """The lines, or a pointer if each of them is just as this context last saw it in `subject`.

        Only the latest sight counts, so text that changed and changed back is sent. So is text that the model
        asks for again after a pointer.
        """
        known = self._lines.setdefault(subject, {})
        numbered = dict(enumerate(lines, first))
        text = "\n".join(lines)
        if len(text) < WORTH_SAVING_CHARS or not numbered.items() <= known.items():
            known.update(numbered)
            return text
        del known[first]
        return f"[Identical to what you last saw of {subject}. Ask again to have it repeated.]"

    def whole_once(self, subject: str, text: str) -> str:
        """Like `once`, but a text that only lost its end is a new one."""
        return self.once(subject, [text])

    def introduce(self, name: str) -> bool:
        """Whether this is the first time that the context meets `name`."""
        new = name not in self._introduced
        self._introduced.add(name)
        return new
