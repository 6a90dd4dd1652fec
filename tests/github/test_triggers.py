import re

import pytest

from bot.github.address import Address
from bot.github.briefing import asks_for_merge
from bot.github.triggers import command
from tests.github.scenario import BRANCH, FIX


@pytest.mark.parametrize(
    ("body", "asked"),
    [
        ("/greenpatch", ("work", "")),
        ("/Greenpatch  Ask: why?\r\nAnd how?", ("ask", "why?\nAnd how?")),
        ("Looks good.\n/greenpatch approve.", ("approve", "Looks good.")),
        ("/greenpatch planning is broken", ("work", "planning is broken")),
        ("/greenpatch\tcontinue\twith care", ("continue", "with care")),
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
    ("words", "merges"),
    [
        ("merge", True),
        ("Merge main", True),
        ("please rebase onto `main` and rerun", True),
        ("resolve the merge conflicts", True),
        ("merge these two functions", False),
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
