import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.shown import Shown
from bot.agent.view import RANGE_BYTES, Viewer
from bot.deadline import Deadline

LINES = [f"line {n} of a long file" for n in range(1, 10_001)]
TEXT = "\n".join([*LINES, ""])


def read(data, offset=None, limit=None, *, name="a.txt", shown=None):
    stream = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    return Viewer(shown or Shown(), Deadline()).file(stream, name, offset, limit)


def output(data, shown=None, command="make"):
    return Viewer(shown or Shown(), Deadline()).output(io.BytesIO(data), "logs/1", command)


@given(offset=st.integers(1, 9000), limit=st.integers(1, 1000), end=st.sampled_from(["\n", "\r\n"]))
def test_a_range_is_given_whole(offset, limit, end):
    assert read(TEXT.replace("\n", end), offset, limit) == "\n".join(LINES[offset - 1 :][:limit])


def test_following_the_notes_of_overlong_ranges_gives_every_line_once():
    seen, offset = [], 1
    while "Go on from" in (page := read(TEXT, offset)):
        *lines, note = page.split("\n")
        seen += lines
        offset = int(note.strip(".]").split()[-1])

    assert seen + page.split("\n") == LINES


@pytest.mark.parametrize(
    ("data", "arguments", "expected"),
    [
        (b"\xef\xbb\xbfa\r\ncaf\xe9\r\n", (), "a\ncaf\ufffd"),
        (b"a\n\nb", (2, 5), "\nb\n[End of file.]"),
        (b"a\nb\n", (3, 1), "[a.txt ends before line 3.]"),
        (b"", (), "[The file is empty.]"),
        (b"\x89PNG\0", (), "[A binary file of 5 bytes. Look at it with `file` or `od`.]"),
        (b"x" * 500_000 + b"\nshort\n", (2, 1), "short"),
        (b"x" * 500_000, (1, 1), "x" * RANGE_BYTES + "\n[Line 1 is cut. `cut -b 40001-` gives its rest.]"),
    ],
    ids=range(7),
)
def test_odd_files(data, arguments, expected):
    assert read(data, *arguments) == expected


def test_a_large_file_without_definitions_is_cut_like_a_log():
    text = read(TEXT, name="data.py")

    assert text.startswith("line 1 of a long file\n")
    assert text.endswith("Read a range of data.py for more.]")


def test_lines_in_the_context_are_not_sent_again_until_it_is_forgotten_or_the_model_insists():
    shown = Shown()
    read(TEXT, 1, 100, shown=shown)

    assert read(TEXT, 20, 50, shown=shown).startswith("[Identical to what you last saw of a.txt")
    assert read(TEXT, 20, 50, shown=shown).startswith("line 20 ")
    shown.forget()
    assert read(TEXT, 20, 50, shown=shown).startswith("line 20 ")


@pytest.mark.parametrize(
    "versions",
    [
        [TEXT, TEXT.replace("line 50 ", "changed ")],
        [TEXT, TEXT.replace("line 50 ", "changed "), TEXT],
        [TEXT, "inserted\n" + TEXT],
    ],
    ids=["changed", "changed back", "moved"],
)
@pytest.mark.parametrize("way", ["range", "whole", "range then whole"])
def test_text_that_differs_from_its_last_sight_is_sent(versions, way):
    shown = Shown()
    for number, version in enumerate(versions):
        whole = way == "whole" or (way == "range then whole" and number % 2 == 0)
        result = read(version[:5000], *(() if whole else (1, 100)), shown=shown)

    assert "line 99 " in result


def test_output_that_only_lost_its_end_is_new():
    shown = Shown()
    output(TEXT[:2000].encode(), shown)

    assert output(TEXT[:2000].encode(), shown).startswith("[Identical")
    output(TEXT[:2000].encode(), shown)
    assert output("\n".join(LINES[:40]).encode(), shown) == "\n".join(LINES[:40])


def test_search_results_name_each_file_once():
    found = [f"src/{name}.py:{n}:    x = {n}" for name in "ab" for n in range(1, 6)]

    lines = output("\n".join(found).encode()).split("\n")

    assert lines[:2] + lines[6:8] == ["src/a.py", "1:    x = 1", "src/b.py", "1:    x = 1"]
    assert len(lines) == 12


def test_binary_output_is_only_named():
    assert output(b"\x7fELF\0\xff\xfe") == "[7 bytes of binary output are in logs/1.]"
    assert output(b"a.py\0b.py\0") == "a.py␀b.py␀"


def test_passing_tests_are_folded_in_a_short_log_unless_they_were_searched_for():
    passes = [f"  ✓ keeps the base of case {n}" for n in range(40)]
    log = "\n".join([*passes, "test_a FAILED - expected PASSED", *passes])

    assert output(log.encode()).split("\n") == [
        *(passes[0], "[lines 2-39 cut]", passes[-1]),
        "test_a FAILED - expected PASSED",
        *(passes[0], "[lines 43-80 cut]", passes[-1]),
        f"[All {len(log.encode()):,} bytes are in logs/1: read a range of it, or grep.]",
    ]
    assert output(log.encode(), command="npm test | grep case") == log
    assert output("\n".join(passes[:8]).encode()) == "\n".join(passes[:8])
