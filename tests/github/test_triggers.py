import re

import pytest

from bot.github.address import Address
from bot.github.briefing import asks_for_merge
from bot.github.command import command
from bot.github.visible import statements
from tests.github.scenario import BRANCH, FIX, changing, status, statuses
from tests.support.model_server import say


@pytest.mark.parametrize(
    ("body", "asked"),
    [
        ("/greenpatch", ("work", "")),
        ("/Greenpatch  Ask: why?\r\nAnd how?", ("ask", "why?\nAnd how?")),
        ("Looks good.\n/greenpatch approve.", ("approve", "Looks good.")),
        ("/greenpatch planning is broken", ("work", "planning is broken")),
        ("/greenpatch\tcontinue\twith care", ("continue", "with care")),
        ("/greenpatch plan\n---\nSee above.", ("plan", "---\nSee above.")),
        ("/greenpatch\n===", ("work", "===")),
        ("- one\n- two\n/greenpatch do both", ("work", "- one\n- two\ndo both")),
        ("1. one\n\n   /greenpatch plan", ("plan", "1. one")),
        ("> Shall I?\n/greenpatch approve", ("approve", "> Shall I?")),
        ('<img src="a.png">\n/greenpatch plan', ("plan", '<img src="a.png">')),
        ("a | b\n- | -\n1 | 2\n/greenpatch plan", ("plan", "a | b\n- | -\n1 | 2")),
        ("It`s odd.\n\n/greenpatch plan\n\nIt`s so.", ("plan", "It`s odd.\n\n\n\nIt`s so.")),
        ("Use `<code>`.\n/greenpatch plan", ("plan", "Use `<code>`.")),
        ("/greenpatch.", ("work", "")),
        ("/greenpatch please", ("work", "please")),
        ("/greenpatch fix", ("work", "fix")),
        ("/greenpatch simplify", ("work", "simplify")),
        ("/greenpatch status codes are wrong", ("work", "status codes are wrong")),
        ("/greenpatch 修复", ("work", "修复")),
        ("/greenpatch implement\n- this", ("work", "implement\n- this")),
        ("/greenpatch please, STOP!", ("stop", "")),
        ("/greenpatch abort this run", ("stop", "this run")),
        ("/greenpatch --help", ("help", "")),
        ("/greenpatch?", ("help", "")),
        ("Any news?\n/greenpatch status", ("help", "Any news?")),
        ("/greenpatch contniue", ("help", "")),
        ("/greenpatch stpo please", ("help", "please")),
        ("/greenpatch\nstop", ("stop", "")),
        ("/greenpatch\n\ncontinue with care", ("continue", "with care")),
        ("/greenpatch\nThe sum is wrong", ("work", "The sum is wrong")),
        ("/greenpatch\n\nThanks!", ("work", "Thanks!")),
        ("/greenpatch—fix it", ("work", "fix it")),
        ("`\n/greenpatch approve\n`", None),
        ("<blockquote><blockquote>a</blockquote>\n/greenpatch approve\n</blockquote>", None),
        ("    /greenpatch approve", None),
        ("- a\n  ```\n  /greenpatch approve\n  ```", None),
        ("Type `this:\n/greenpatch approve`", None),
        ("<pre>\n/greenpatch approve\n</pre>", None),
        ("<blockquote>\n\n/greenpatch approve\n\n</blockquote>", None),
        ("/greenpatch.toml is missing", None),
        ("Try `/greenpatch plan`", None),
        ("> /greenpatch approve\n\nWhy?", None),
        ("```\n/greenpatch approve\n```", None),
        ("<!--\n/greenpatch approve\n-->", None),
        ("/greenpatcher", None),
        ("/greenpatch/bin is missing", None),
    ],
)
def test_a_command_starts_a_line_of_a_persons_own_words(body, asked):
    assert command(body) == asked


@pytest.mark.parametrize(
    "before",
    [
        *(f"The <{tag}> is lost.\n" for tag in ("code", "pre", "blockquote", "code-editor", "pre-release")),
        "<pre> is not wrapped.\n",
        "It doesn`t work",
        "A ` here",
        "- a `b\n# Heading",
        "> a <code> and a `",
    ],
)
@pytest.mark.parametrize("after", ["`add`", "<code>add</code>", "what won`t add"])
def test_what_was_left_open_swallows_neither_a_command_nor_a_closing_keyword(before, after):
    assert command(f"{before}\n/greenpatch fix {after}")[0] == "work"
    assert "Fixes #1" in statements(f"{before}\nFixes #1 in {after}")


@pytest.mark.parametrize(
    "text", ["`Fixes #1`", "x `a Fixes #1\nb`", "x <code>Fixes #1\n</code>", "> Fixes #1"]
)
def test_a_closing_keyword_in_code_or_a_quotation_is_no_statement(text):
    assert "Fixes #1" not in statements(text)


MEANINGS = {
    "stop": "never mind|don't|do not do this|hold on|wait a moment|no|no thanks|kill|kill it|not now|stop🛑|"
    "please\nstop|never mind, I'll do it myself|forget it",
    "help": "thank you|what is the status?|help me|help continue|🛑|stpo it|contine with the tests|"
    "what can you do?|approved, thanks|aprove the plan|sugest a shorter name",
    "work": "fix it|do it|go|go ahead|retry|undo|rebase|lint|test|review|revise|resolve|apply|merge|"
    "do it, thanks|go ahead, thanks|show it|"
    "don't log passwords|no, use a dict|wait for the lock|kill the zombie|thanks, now add a test|"
    "help me fix add()|cancel() leaks|contain the error|mask the key|improve the docs|approval is broken",
}


@pytest.mark.parametrize("verb", MEANINGS)
def test_only_words_that_name_work_buy_a_run(verb):
    requests = MEANINGS[verb].split("|")
    assert {words: command(f"/greenpatch {words}")[0] for words in requests} == dict.fromkeys(requests, verb)


@pytest.mark.parametrize(
    ("words", "merges"),
    [
        ("merge", True),
        ("Merge main", True),
        ("please rebase onto `main` and rerun", True),
        ("resolve the merge conflicts", True),
        ("merge these two functions", False),
        ("> Resolve the conflicts\n\nLater. Mend the typo", False),
        ("update the main loop", False),
        ("update the base class", False),
    ],
)
def test_a_merge_of_the_base_is_told_from_other_merging(words, merges):
    assert asks_for_merge(words, "main") is merges


@pytest.mark.parametrize(
    ("server", "api"),
    [
        ("", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.org/", "https://git.example.org/api/v3"),
    ],
)
def test_the_api_follows_from_the_server(server, api):
    assert Address.of("a/b", {"GITHUB_SERVER_URL": server}).api == api


@pytest.mark.parametrize(
    ("word", "said"),
    [("stop", "Cancel workflow"), ("cancel", "Cancel workflow"), ("help", "`/greenpatch ask QUESTION`")],
)
def test_a_word_that_asks_for_no_work_is_answered_without_a_model(github, act, word, said):
    run = act(github.comment(github.open_issue(), f"/greenpatch {word}"))

    assert (run.code, run.model.requests, github.pulls) == (0, [], {})
    assert said in status(github)


def test_a_question_in_a_reviews_body_does_not_swallow_the_request_on_a_line(github, act):
    pull = github.open_pull(FIX)
    remark = {"path": "calc.sh", "line": 2, "body": "/greenpatch explain"}
    question, request = github.review(pull, "/greenpatch ask is it right?", [remark])

    act(question, [say("Yes.")])
    run = act(request, [*changing({"README": "It adds.\n"})])

    assert (run.result["commit"], len(statuses(github, pull))) == (github.refs()["feature"], 2)


def test_a_command_in_the_review_of_a_fork_is_answered_where_it_can_be(github, act):
    (event,) = github.review(github.open_pull(FIX, fork=True), "/greenpatch tidy it")
    assert "Repeat the command in a comment" in act(event).summary


def test_events_that_are_not_for_the_bot_cost_no_request(github, act):
    issue, own = github.open_issue(), github.open_pull(FIX, branch=BRANCH)
    other, fork = github.open_pull(FIX), github.open_pull(FIX, fork=True)
    events = [
        github.label(issue, "bug"),
        github.assign(issue, "bob"),
        github.comment(issue, "I like greenpatch"),
        *github.review(own, None, [{"path": "calc.sh", "line": 2, "body": "Hm"}]),
        *github.review(other, "No", state="CHANGES_REQUESTED"),
        *github.review(fork, "/greenpatch mend it"),
        github.finish_ci(own, "success"),
        github.finish_ci(own, event="pull_request_review"),
        github.finish_ci(other),
        github.event("push", "alice"),
    ]
    assert {act(event).outputs["outcome"] for event in events} == {"ignored"}
    assert github.requests == []


def test_such_an_event_imports_neither_pygithub_nor_the_pipeline(github, greenpatch):
    env = github.env(github.comment(github.open_issue(), "Thanks")) | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = greenpatch("action", "--json", env=env)

    imported = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))
    assert (done.code, done.json["outcome"]) == (0, "ignored")
    assert "bot.github.triggers" in imported
    assert not imported & {"github", "git", "httpx", "markdown_it", "bot.run.pipeline", "bot.run.session"}


def test_outside_a_workflow_it_says_what_to_use(greenpatch):
    done = greenpatch("action", "--json")
    assert (done.code, done.json["outcome"]) == (2, "error")
    assert "GITHUB_EVENT_NAME is not set" in done.json["message"]
