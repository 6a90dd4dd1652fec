"""Changes a file as the model means it, though it sees neither line ends nor bytes that are not UTF-8."""

import re
from collections import Counter
from difflib import SequenceMatcher, get_close_matches
from itertools import islice

from bot.agent.lines import UNREADABLE, clip, decode, encode, readable, split

BOM = "\ufeff"
HIDDEN = re.compile("(\r?\n|[\ufffd\udc80-\udcff])")
"""What the model may see otherwise than it is in the file."""
MAX_PLACES = 10
MAX_NEAREST_LINES = 40


class EditError(ValueError):
    """The edit cannot be made. The message helps the model to mend its call."""


def replace(data: bytes, old: str, new: str) -> tuple[bytes, int]:
    """`data` with its one `old` replaced, and the line where that began."""
    if not old:
        raise EditError("old_text is empty. Use `write` to create a file.")
    if _seen(old) == _seen(new):
        raise EditError("old_text and new_text are the same.")
    text = decode(data)
    spellings = {"\n": "(?:\r\n|(?<!\r)\n)", "\ufffd": "[\ufffd\udc80-\udcff]"}
    pattern = "".join(spellings.get(_seen(part)) or re.escape(part) for part in HIDDEN.split(old))
    # A lookahead, so that matches which overlap count as several.
    spans = [match.span(1) for match in islice(re.finditer(f"(?=({pattern}))", text), MAX_PLACES + 1)]
    numbers = [text.count("\n", 0, start) + 1 for start, _ in spans]
    if not spans:
        raise EditError(f"old_text is not in the file.{_nearest(split(readable(data)), split(_seen(old)))}")
    if len(spans) > 1:
        places = ", ".join(map(str, numbers[:MAX_PLACES])) + (" and more" if len(spans) > MAX_PLACES else "")
        raise EditError(f"old_text matches at lines {places}. Include more of the text around it.")
    start, end = spans[0]
    changed = _respelled(text[start:end], new, _line_end(text, start))
    return encode(text[:start] + changed + text[end:]), numbers[0]


def rewrite(data: bytes, content: str) -> bytes:
    """`content` in place of `data`, with the byte order mark and the line ends that `data` has."""
    text = decode(data)
    mark = BOM if text.startswith(BOM) else ""
    return encode(mark + _respelled(text.removeprefix(mark), content.removeprefix(mark), _line_end(text, 0)))


def _seen(text: str) -> str:
    return UNREADABLE.sub("\ufffd", text).replace("\r\n", "\n")


def _line_end(text: str, position: int) -> str:
    """That of the line at `position`, or of the one before a last line that has none."""
    at = text.find("\n", position)
    return "\r\n" if text.endswith("\r\n", 0, (text.rfind("\n") if at < 0 else at) + 1) else "\n"


def _respelled(original: str, new: str, line_end: str) -> str:
    """`new`, in which whatever it shares with `original` is spelled as it was there."""
    before = list(filter(None, HIDDEN.split(original)))
    after = [line_end if part == "\n" else part for part in HIDDEN.split(new) if part]
    if any(part != line_end and _seen(part) != part for part in before) or line_end != "\n":
        matcher = SequenceMatcher(None, list(map(_seen, before)), list(map(_seen, after)))
        for source, target, size in matcher.get_matching_blocks():
            after[target : target + size] = before[source : source + size]
    return "".join(after)


def _nearest(lines: list[str], wanted: list[str]) -> str:
    """Each wanted line votes for where the passage would begin, if that line were one that it resembles."""
    places: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        places.setdefault(clip(line.strip()), []).append(index)
    keys = {offset: clip(line.strip()) for offset, line in enumerate(wanted) if line.strip()}
    if keys and places.keys().isdisjoint(keys.values()):
        offset = max(keys, key=lambda offset: len(keys[offset]))
        holding = [line for line in places if keys[offset] in line]
        similar = holding or get_close_matches(keys[offset], places, 1, 0.5)
        keys = {offset: similar[0]} if similar else {}
    votes: Counter[int] = Counter()
    for offset, key in keys.items():
        for index in places.get(key, [])[:1000]:
            votes[max(0, index - offset)] += len(key)
    if not votes:
        return " Nothing there resembles it."
    ((start, _),) = votes.most_common(1)
    passage = lines[start : start + len(wanted)]
    differs = next(
        (at for at, pair in enumerate(zip(passage, wanted, strict=False)) if pair[0] != pair[1]), 0
    )
    skipped = max(0, differs - MAX_NEAREST_LINES // 2)
    shown = "\n".join(map(clip, passage[skipped : skipped + MAX_NEAREST_LINES]))
    return f" The nearest text, from line {start + skipped + 1}:\n{shown}"
