import html

import pytest
from hypothesis import example, given, settings

from bot.report.markup import code, fenced, inert, literal, phrase, plain, table
from bot.report.text import BREAK
from tests.support.markdown import assert_inert, hostile, to_html

ANSWER = """\
### Cause

`add` in calc.py:2 *subtracts*, so **snake_case_name** is wrong when `a < b`.

1. Read it.
2. Mend it:

   ```python
   @cache
   def add(a, b):  # <!-- see #12 -->
       return a + b
   ```

- [x] done
- [ ] open

> Ask a@example.org, or see https://example.org/a_b?c=1&d=2

| File | Use |
| --- | --- |
| `a\\|b` | none |"""


def test_an_answer_keeps_its_markdown():
    assert inert(ANSWER) == ANSWER
    assert inert(ANSWER.replace("\n", "\r\n")) == ANSWER


@settings(max_examples=400)
@given(hostile)
@example("http://example.org/`<img src=x> @octocat`")
@example("www.a.org\\<img src=x>")
@example("!`a.py:3`")
@example("*" * 2000 + "a" + "*" * 2000)
def test_no_text_can_act_or_swallow_what_follows(text):
    cells = table([["a", "b"], [code(text), literal(text)]])
    for markdown in (inert(text, "https://example.org/blob/1"), phrase(text), fenced(text), cells):
        assert assert_inert(f"{markdown}\n\nThe end").outside.endswith("The end\n")


def test_a_comment_in_a_fence_stays_code_and_one_outside_becomes_visible():
    shown = to_html(inert("```xml\n<!-- kept -->\n```\n<!-- hidden -->"))
    assert "&lt;!-- kept --&gt;\n</code>" in shown
    assert f"<p>&lt;{BREAK}!-- hidden --&gt;</p>" in shown


def test_links_and_images_show_where_they_lead():
    assert inert("[docs](https://a.org/x) ![chart](https://b.org/y.png)") == (
        "docs (https://a.org/x) chart (https://b.org/y.png)"
    )


def test_places_in_files_become_links():
    assert inert("`src/a.py:3-9` `../b.py:1`", "https://host/blob/1") == (
        "[`src/a.py:3-9`](https://host/blob/1/src/a.py#L3-L9) `../b.py:1`"
    )


@pytest.mark.parametrize("name", ["test_a[`x`-|]", "``", "<b>*a*</b>", "a\\"])
def test_a_name_is_shown_word_for_word(name):
    assert to_html(code(name)) == f"<p><code>{html.escape(name)}</code></p>\n"


def test_a_sentence_has_no_markup_but_code():
    assert (
        to_html(literal("__init__.py has 2 * 3 * `x`")) == "<p>__init__.py has 2 * 3 * <code>x</code></p>\n"
    )


def test_a_title_pings_nobody_and_closes_nothing():
    assert plain("Fix #7 for @bob\x1b[0m") == f"Fix #{BREAK}7 for @{BREAK}bob"
