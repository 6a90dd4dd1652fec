"""The parts of action.yml and docs/settings.md that follow from the settings.

After changing a setting, run `python -m tests.support.reference`.
"""

import re
import textwrap
from pathlib import Path

from bot.settings import Scope, Settings, descriptions, hyphenated, scope

ROOT = Path(__file__).parents[2]
TEXTS = descriptions()
MARKS = {Scope.OPERATOR: " †", Scope.SECRET: " ‡", None: ""}


def default(field):
    return "" if field.default in (None, ()) else f"`{str(field.default).lower()}`"


def inputs():
    """None has a `default`, which would hide the variable and the file."""
    for name, field in Settings.model_fields.items():
        text = " ".join([TEXTS[name], *([f"Default: {default(field)}."] if default(field) else [])])
        yield f"  {hyphenated(name)}:\n    description: >-"
        yield from textwrap.wrap(
            text, 110, initial_indent=" " * 6, subsequent_indent=" " * 6, break_on_hyphens=False
        )


def table():
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    for name, field in Settings.model_fields.items():
        yield f"| `{name}`{MARKS[scope(name)]} | {default(field)} | {' '.join(TEXTS[name].split())} |"


GENERATED = {"action.yml": ("inputs:", inputs), "docs/settings.md": ("## All settings\n", table)}


def expected(name):
    """The file, with the paragraph under its heading written afresh."""
    heading, lines = GENERATED[name]
    paragraph = re.compile(rf"(?<=\n{heading}\n)(.+\n)+")
    text, count = paragraph.subn(lambda _: "\n".join(lines()) + "\n", (ROOT / name).read_text("utf-8"))
    assert count == 1
    return text


if __name__ == "__main__":
    for each in GENERATED:
        (ROOT / each).write_text(expected(each), "utf-8")
