import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agent.summary import titled

TITLE, BODY = "Add instead of subtracting", "The sign was wrong."
SUMMARY = f"{TITLE}\n\n{BODY}"


@pytest.mark.parametrize(
    "reply",
    [
        f"{TITLE}\n{BODY}",
        f"Here is the pull request:\n\n{SUMMARY}",
        f"Done.\n{SUMMARY}",
        f"All done\n\n{SUMMARY}",
        f"Done! {SUMMARY}",
        f"Perfect! I've fixed the bug. Here's a summary.\n\n---\n\n**{TITLE}**\n\n{BODY}",
        f"The fix is in place, and the new test passes.\n\n{SUMMARY}",
        f"Looks good to me.\n\n## {SUMMARY}",
        f"Now I have what I need\n\n{SUMMARY}",
        f"Die Änderung ist fertig.\n\n{SUMMARY}",
        f"修复完成。\n\n{SUMMARY}",
        f"## Summary\n\n{SUMMARY}",
        f"# Pull request\n\n## Title\n{TITLE}\n\n## Description\n{BODY}",
        f"**Title:** {TITLE}\n\n**Description:** {BODY}",
        f'All 3 tests pass now.\nPR title: "{TITLE}"\n\n{BODY}',
        f"`{TITLE}`\n\n{BODY}",
        f"```\n{SUMMARY}\n```",
        f"```markdown\n# {SUMMARY}",
        f"~~~text\n{TITLE}\n~~~\n\n{BODY}",
        f"Sure, here it is:\n\n```text\n{SUMMARY}\n```",
        f"The gate should pass now.\n```\n{SUMMARY}\n```",
        f"All tests pass now ✅\n\n{SUMMARY}",
        f"## Summary of the fix\n\n{SUMMARY}",
        f"### Final answer\n\n{SUMMARY}",
        f"Final Answer: {SUMMARY}",
        f"Fix verified.\n\n{SUMMARY}",
        f"Fertig. Hier die Zusammenfassung:\n\n{SUMMARY}",
        f"<answer>\n{SUMMARY}\n</answer>",
        f"Gate passed.\n\n```text\n{SUMMARY}\n```",
        f"No other caller is affected.\n\n```\n{SUMMARY}\n```",
        f"```diff\n-a - b\n+a + b\n```\n\n{SUMMARY}",
    ],
)
def test_what_comes_before_the_title_is_dropped(reply):
    assert titled(reply) == SUMMARY


@pytest.mark.parametrize(
    "reply",
    [
        "Done.",
        "Fix typo",
        f"fix(calc)!: add instead of subtracting\n\n{BODY}",
        f"test: cover negative sums\n\n{BODY}",
        f"Fix page title: escape HTML\n\n{BODY}",
        f"I/O errors end the export\n\n{BODY}",
        f"Let users log in twice\n\n{BODY}",
        f"`add` no longer calls `sub`\n\n{BODY}",
        f"__init__ sets the sign\n\n{BODY}",
        f"The parser takes empty input\n\n{BODY}\n\n## How it was found\n\nBy reading.",
        "Fix the sign.\n\nSums came out as differences",
        "Fix the sign.\n\nSums came out as differences, since the\noperator was wrong.\n\nFixes #3",
        "Fix the sign.\n\n## Changes\n\n- Swap the operator\n- Add a test",
        f"{SUMMARY}\n\n```python\nreturn a + b\n```",
    ],
)
def test_a_reply_that_starts_with_its_title_is_kept(reply):
    assert titled(reply) == reply


@pytest.mark.parametrize(
    "title",
    [
        "Fix off-by-one in parser.",
        "Deduplicate rows before export.",
        "Update macro println!",
        "Pass the commit message",
        "Fixed the tests",
        "Handle rules that end in a colon:",
        "We no longer retry on 400",
        "Tests pass on Windows",
        "Gate: retry flaky checks",
        "Error message: show the path",
        "<select> keeps its value",
        "修复加法符号错误",
    ],
)
def test_no_body_displaces_a_title(title):
    for body in [
        BODY,
        f"## Why it failed\n\n{BODY}",
        f"Background\n\n{BODY}",
        "Changed `calc.py`\nAdded test",
        "- Add a guard for it\n- Add a test",
        "```\nAdd one more line\n```\n\nThat is the output.",
    ]:
        assert titled(f"{title}\n\n{body}") == f"{title}\n\n{body}"


def test_a_fence_inside_the_fence_is_kept():
    summary = f"{SUMMARY}\n\n```python\nreturn a + b\n```"

    assert titled(f"```markdown\n{summary}\n```") == titled(f"````\n{summary}\n````") == summary


def test_a_paragraph_lends_its_first_sentence():
    paragraph = "Sums came out as differences. " + "The operator was wrong, and is now right. " * 3

    assert titled(f"I fixed it.\n\n{paragraph}") == f"Sums came out as differences\n\n{paragraph.strip()}"


def test_a_model_that_babbles_fences_keeps_its_summary():
    assert titled(SUMMARY + "\n```" * 5000).startswith(SUMMARY)
    assert titled("```\n" * 5000 + SUMMARY).endswith(SUMMARY)
    assert titled("`" * 30_000 + f" {SUMMARY}").endswith(SUMMARY)


@given(
    st.lists(
        st.sampled_from(["```\n", "```py\n", "\n", "Done.\n", "Here:\n", "It works.\n", "Mend add\n"]),
        max_size=8,
    )
)
def test_no_reply_gives_a_fence_for_a_title(pieces):
    assert titled("".join(pieces)).partition("\n")[0] not in ("```", "```py")
