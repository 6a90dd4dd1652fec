"""Markers, bodies, suggestions and the words for CI."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.deadline import Deadline
from bot.github import body, marker
from bot.github.ci import ci_report
from bot.github.ci_starts import ci_warning, ci_workflows
from bot.github.marker import Marker
from bot.github.shapes import WorkflowRun
from bot.github.suggestions import suggestions
from bot.github.template import filled
from bot.run.outcome import Change
from bot.workspace.repository import Repository
from tests.support.projects import make_project


@given(st.text() | st.just("a --> b\n<!-- greenpatch {} -->"))
def test_any_pending_action_survives_in_a_marker_and_stays_inside_it(action):
    text = str(Marker(pending=action))
    assert marker.leading(f"{text}\r\n\r\nWords").pending == action
    assert text.count("-->") == 1


@pytest.mark.parametrize(
    "text", ['<!-- greenpatch {"v":2} -->', "<!-- greenpatch {broken} -->", f"Someone wrote:\n{Marker()}"]
)
def test_a_newer_damaged_or_quoted_marker_is_none(text):
    assert marker.leading(text) is None


def test_what_a_person_wrote_inside_the_evidence_survives_a_refresh():
    first = body.composed("Summary", Marker(), lambda _: "Old\nevidence", "")

    assert "Old" not in body.refreshed(first.replace("\n", "\r\n"), Marker(), lambda _: "New")
    edited = body.refreshed(first.replace("Old", "I checked this. Old"), Marker(), lambda _: "New")
    assert "I checked this." in body.refreshed(edited, Marker(), lambda _: "Newer")


def test_evidence_gets_only_the_room_that_people_have_left():
    first = body.composed("é" * 10_000, Marker(), lambda room: "x" * room, "A template")
    assert len(body.refreshed(first + "y" * 30_000, Marker(), lambda room: "x" * room).encode()) <= 65_536


@pytest.mark.parametrize(
    ("template", "result"),
    [
        ("Fixes #\n\nPlease describe your change.", ""),
        ("## Testing\n\n- [ ] Done", ""),
        ("## Summary\n<!-- Say why -->\nYour words\n\nFixes #\n\n## Screenshots\n", "## Summary\n\nIt adds."),
        (
            "**What kind?**\n- [x] Bug\n- [ ] Closes #123\n\n**Description**\n```\n# Log\n- [ ] a\n```",
            "**What kind?**\n- [ ] Bug\n\n**Description**\n\nIt adds.",
        ),
        ("## Describe how you tested\n## What changed", "## What changed\n\nIt adds."),
        ("## What type of PR is this?\n## What changed", "## What changed\n\nIt adds."),
        ("## Types of changes\n## Motivation", "## Motivation\n\nIt adds."),
        ("Summary and tests\n===", "## Summary and tests\n\nIt adds."),
        (
            "# Why\n- [x] I read\n  the guide\n  - [ ] twice\nover\n\nThanks\n- [ ] Bug fix (a fix)",
            "# Why\n\nIt adds.\n\n- [ ] I read\n  the guide\n  - [ ] twice\nover\n- [ ] Bug fix (a fix)",
        ),
        (
            "# Why\n- [ ] Fixes issue #___\n- [ ] Closes: (link)\n- [ ] Resolves <!-- id -->\n- [ ] On ____",
            "# Why\n\nIt adds.",
        ),
    ],
)
def test_what_cannot_be_filled_in_is_left_out_of_a_template(template, result):
    assert filled(template, "It adds.") == result


@pytest.mark.parametrize(
    ("on", "start"),
    [
        ("[push, workflow_dispatch]", "push"),
        ("{push: }", "push"),
        ("{push: {paths: [src/**]}}", "push"),
        ("{push: {branches: ['**', '!v1.*']}}", "push"),
        ("{push: {branches-ignore: gh-pages, tags: [v*]}}", "push"),
        ("{push: , pull_request: {types: [closed]}}", "push"),
        ("{push: , pull_request: {branches: [release]}}", "push"),
        ("[push, pull_request]", "pull_request"),
        ("{pull_request: {types: [opened, synchronize], branches: [main]}}", "pull_request"),
        ("{push: {branches: [main, '*']}}", "push elsewhere"),
        ("{push: {branches: ['**', '!greenpatch/**']}}", "push elsewhere"),
        ("{push: {tags: [v*]}}", None),
        ("{pull_request: {types: closed}}", None),
        ("{push: [", None),
    ],
)
def test_what_starts_a_workflow_on_the_bots_pull_request(on, start):
    found = ci_workflows({"ci.yml": f"on: {on}".encode()}, base="main")
    assert [each.start for each in found] == [start] * bool(start)


@pytest.mark.parametrize(
    ("events", "pushes_start", "said"),
    [
        (["push", "pull_request"], False, "will not start on the bot's commits: `0`."),
        (["push", "{push: {branches: [main]}}"], True, None),
        (["{push: {branches: [main]}}"], True, "only on a push to other branches: `0`."),
        (["{push: {branches: [main]}}", "pull_request"], False, None),
        (["{push: {tags: [v*]}}"], False, None),
    ],
)
def test_only_ci_that_will_never_start_is_warned_of(events, pushes_start, said):
    workflows = ci_workflows({str(number): f"on: {on}".encode() for number, on in enumerate(events)})
    warning = ci_warning(workflows, pushes_start=pushes_start)
    assert said in warning if said else warning is None


def run(conclusion):
    fields = {"id": 1, "name": "CI", "event": "push", "updated_at": "2027-01-01T00:00:00Z", "head_sha": "a"}
    return WorkflowRun(workflow_id=1, conclusion=conclusion, **fields)


@pytest.mark.parametrize(
    ("conclusions", "words"),
    [
        ([], "No CI workflow had started"),
        (["success", "action_required"], "awaits approval"),
        (["success", "failure"], "CI failed"),
        (["success", None], "had not finished"),
        (["skipped"], "had not finished"),
        (["success", "skipped"], "CI passed"),
    ],
)
def test_only_a_success_is_called_a_pass(conclusions, words):
    assert words in ci_report([run(conclusion) for conclusion in conclusions])


OLD = [f"{number}\n" for number in range(1, 21)]
HEAD = ["one\n", *OLD[1:]]


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        (["first\n", *HEAD], True),
        ([*HEAD[:2], "```\n", *HEAD[2:]], True),
        ([HEAD[0], *HEAD[3:]], True),
        (["a\n", HEAD[1], "b\n", "c\n", *HEAD[4:]], True),
        (["a\n", *HEAD[1:-1], "outside the diff\n"], False),
        (["a\r\n", *HEAD[1:]], False),
        (["# fixes #1, which a comment would have to disguise\n", *HEAD[1:]], False),
    ],
)
def test_accepting_every_suggestion_gives_the_judged_file(tmp_path, wanted, fits):
    project = make_project(tmp_path / "project", {"a": "".join(OLD)})
    repository = Repository.clone(project, tmp_path / "git", Deadline())
    head, tree = (repository.write(None, {"a": "".join(lines).encode()}) for lines in (HEAD, wanted))

    offered = suggestions(repository, Change(tree, "HEAD", (head,), ("a",), 0, 0))

    lines = list(HEAD)
    for comment in reversed(offered):
        first = comment.get("start_line", comment["line"])
        lines[first - 1 : comment["line"]] = comment["body"].splitlines(keepends=True)[1:-1]
    assert lines == (wanted if fits else HEAD)
