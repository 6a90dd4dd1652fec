import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.lines import readable
from bot.agent.tools.editing import EditError, replace, rewrite

BOM = b"\xef\xbb\xbf"
SOURCE = b"def add(a, b):\n    total = a - b\n    return total\n\n\ndef one():\n    return 1\n"


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb\n", "a\nx\ny\n", b"a\r\nx\r\ny\r\nc\r\n"),
        (b"a\r\nb\r\n", "a\r\nb", "x\r\nb", b"x\r\nb\r\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nb\nx\nd", b"a\nb\r\nx\nd\r\n"),
        (BOM + b"a\n", "a", "b", BOM + b"b\n"),
        (b"caf\xe9 = 1\n", "caf\ufffd = 1", "caf\ufffd = 2", b"caf\xe9 = 2\n"),
        (b"a.*\\1\n", ".*\\1", "\\g<0>", b"a\\g<0>\n"),
    ],
)
def test_an_edit_changes_only_what_was_asked(before, old, new, after):
    assert replace(before, old, new)[0] == after


@pytest.mark.parametrize(
    ("old", "hint"),
    [
        ("\ttotal = a - b\n\treturn total", "from line 2:\n    total = a - b\n    return total"),
        ("def add(a, b):\n    total = a + b", "from line 1:\ndef add(a, b):\n    total = a - b"),
        ("def once():", "from line 6:\ndef one():"),
        ("zzzzzzzz", "Nothing there resembles it."),
        ("return", "matches at lines 3, 7."),
        ("", "old_text is empty"),
    ],
)
def test_a_failed_edit_helps_to_mend_the_call(old, hint):
    with pytest.raises(EditError) as raised:
        replace(SOURCE, old, "new")

    assert hint in str(raised.value)


def test_overlapping_matches_are_ambiguous():
    with pytest.raises(EditError, match="lines 1, 2"):
        replace(b"x\nx\nx\n", "x\nx\n", "y\n")


def test_overwriting_keeps_the_mark_and_the_line_ends():
    assert rewrite(BOM + b"a\r\nb\r\n", "c\nd\ne\n") == BOM + b"c\r\nd\r\ne\r\n"
    assert rewrite(b"", "a\r\nb\n") == b"a\r\nb\n"


pieces = st.lists(st.sampled_from([b"a", b" ", b"\t", b"\xe9", b"\xff", "é".encode(), b"\x0c"]), max_size=4)
rows = st.lists(st.tuples(pieces.map(b"".join), st.sampled_from([b"\n", b"\r\n"])), min_size=1, max_size=12)


@given(mark=st.sampled_from([b"", BOM]), rows=rows, data=st.data())
def test_a_word_changed_amid_any_context_leaves_every_other_byte(mark, rows, data):
    lines = [b"<%d>%b%b" % (number, *row) for number, row in enumerate(rows)]
    target = data.draw(st.integers(0, len(lines) - 1))
    first, last = data.draw(st.integers(0, target)), data.draw(st.integers(target, len(lines) - 1))
    before = mark + b"".join(lines)
    old = readable(b"".join(lines[first : last + 1]))

    after, line = replace(before, old, old.replace(f"<{target}>", "changed"))

    assert after == before.replace(b"<%d>" % target, b"changed")
    assert line == first + 1


@given(rows=rows, content=st.text("ab \né", max_size=30))
def test_the_model_reads_back_what_it_wrote(rows, content):
    before = b"".join(text + end for text, end in rows)

    assert readable(rewrite(before, content)) == content
    assert rewrite(before, readable(before)) == before
