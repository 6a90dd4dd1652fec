import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.github.visible import visible

FENCE = "```xml\n<a b='c'><!-- a comment --></a>\n```"


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        (f"See:\n{FENCE}\n<!-- hidden -->", f"See:\n{FENCE}"),
        (f"See:\n{FENCE}\n<!-- hidden -->".replace("\n", "\r\n"), f"See:\n{FENCE}"),
        ("<!--\n\n```\nhidden\n```\n\nhidden\n-->shown", "shown"),
        ("- item\n\n  ```\n  <!-- kept -->\n  ```", "- item\n\n  ```\n  <!-- kept -->\n  ```"),
        ("a <!-- hidden\nlines --> b `<!-- kept -->`", "a  b `<!-- kept -->`"),
        ("\\`<!-- hidden -->`", "\\``"),
        ("<div>\n`<!-- hidden -->`\n</div>", "<div>\n``\n</div>"),
        ("a\n\n<div><!--\n\n```\nhidden\n```", "a\n\n<div>"),
        ("a <?hidden?><![CDATA[hidden]]><!DOCTYPE hidden> b", "a  b"),
        ('<img alt="hidden > too" src="a.png" title=hidden>', '<img src="a.png">'),
        ("![hidden](a.png 'hidden') [text](b \"hidden\")", "![](a.png) [text](b)"),
        ("[//]: # (hidden)\n[//]: # (twice)\n\n[a][x]\n\n[x]: /b 'hidden'", "[a][x]\n\n[X]: /b"),
        ("```hidden words\ncode\n```", "```hidden\ncode\n```"),
        ("| a |\n|---|\n| b | hidden |", "| a |\n|---|\n| b |"),
        ("a\u200b\u202e\U000e0041\ufeff\x1bb", "ab"),
        ("می\u200cروم ❤\ufe0f", "می\u200cروم ❤\ufe0f"),
        ('File "a.py", in <module>\nList<T> and __init__', 'File "a.py", in <module>\nList<T> and __init__'),
    ],
)
def test_only_what_github_shows_is_left(markdown, shown):
    assert visible(markdown) == shown


@given(st.lists(st.sampled_from(["text", "\n", "\n\n", "> ", "- ", "<b>", "*", "# ", "[a](b)", "é"])))
def test_a_comment_outside_code_never_survives(pieces):
    assert "hidden" not in visible("".join(pieces) + "\n<!-- hidden -->")
