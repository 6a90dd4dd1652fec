"""Whole conversations, under act, with the workflow that `init` wrote."""

import pytest

from bot.github.action_ref import PLACEHOLDER
from tests.rigs.act import ACTION
from tests.support.model_server import call, calls, fault, say
from tests.support.projects import CALC, FIXED, NEW_TEST
from tests.support.reference import ROOT

pytestmark = pytest.mark.rig

CI = "name: CI\non: pull_request\njobs: {test: {runs-on: ubuntu-latest, steps: [run: pytest]}}\n"
FILES = CALC | {".github/workflows/ci.yml": CI}
WRITE_FIX = calls(
    ("write", {"path": "calc.py", "content": FIXED}),
    ("write", {"path": "tests/test_sum.py", "content": NEW_TEST}),
)
FIX = [WRITE_FIX, say("Make add() add")]


def rewrite(content, summary, path="calc.py"):
    return [call("write", path=path, content=content), say(summary)]


def test_label_review_revision_failed_ci_and_repair(set_up):
    github, actions = set_up(FILES)
    issue = github.open_issue()
    assert actions.run(github.label(issue, "bug")).skipped
    assert actions.run(github.comment(issue, "I see this too.")).skipped
    actions.run(github.label(issue), FIX).ended("done")
    ((number, pull),) = github.pulls.items()

    remarks = [
        {"path": "calc.py", "line": 1, "body": "/greenpatch add a docstring"},
        {"path": "calc.py", "line": 2, "body": "Put b first."},
    ]
    review, addressed, plain = github.review(number, "Nearly.", remarks, state="CHANGES_REQUESTED")
    revised = 'def add(a, b):\n    """The sum."""\n    return b + a\n'
    answers = [call("answer", thread=thread, text="Done.") for thread in ("T1", "T2")]
    job = actions.run(review, answers + rewrite(revised, "Document add()")).ended("done")
    assert "Put b first." in job.model.requests[0].text
    assert not actions.run(addressed).ended("ignored").artifacts
    assert actions.run(plain).skipped
    threads = github.review_comments[number]
    assert [each["in_reply_to_id"] for each in threads[2:]] == [each["id"] for each in threads[:2]]

    assert actions.run(github.finish_ci(number, "success")).skipped
    failure = github.finish_ci(number, "failure", "calc.py:1: D100 missing module docstring")
    repaired = f'"""Sums."""\n\n\n{revised}'
    job = actions.run(failure, rewrite(repaired, "Document the module")).ended("done")
    assert "D100 missing module docstring" in job.model.requests[0].text
    branch = pull["head"]["ref"]
    assert github.git("show", f"{branch}:calc.py") == repaired.strip()
    assert github.git("rev-list", "--count", f"main..{branch}") == "3"


def test_plan_and_approve(set_up):
    github, actions = set_up(FILES)
    issue = github.open_issue()
    actions.run(github.comment(issue, "/greenpatch plan"), [say("1. Swap the sign in calc.py.")]).ended(
        "done"
    )
    assert not github.pulls
    plan = github.comments[issue][-1]
    github.edit(plan, body=plan["body"].replace("calc.py.", "calc.py, and test 1 + 2."))

    job = actions.run(github.comment(issue, "/greenpatch approve"), FIX).ended("done")

    assert "and test 1 + 2." in job.model.requests[0].text
    assert [pull["title"] for pull in github.pulls.values()] == ["Make add() add"]


def test_a_stop_at_a_limit_and_continue(set_up):
    github, actions = set_up(FILES)
    issue = github.open_issue()
    test_first = [call("write", path="tests/test_sum.py", content=NEW_TEST)]
    job = actions.run(github.label(issue), test_first, GREENPATCH_MAX_ITERATIONS=1).ended("limit_reached")
    assert job.code == 1
    assert not github.pulls
    assert "test_sum" in (job.artifacts[0] / "change.patch").read_text()
    assert "/greenpatch continue" in github.comments[issue][-1]["body"]

    job = actions.run(github.comment(issue, "/greenpatch continue"), rewrite(FIXED, "Add")).ended("done")

    changed = github.git("diff", "--name-only", "main", job.outputs["branch"]).split()
    assert changed == ["calc.py", "tests/test_sum.py"]


def test_three_scheduled_runs(set_up):
    github, actions = set_up(FILES | {"calc.py": FIXED * 130})
    actions.run(github.schedule(), rewrite(FIXED, "Define add() once")).ended("done")
    (number,) = github.pulls

    while_open = actions.run(github.schedule()).ended("no_change")
    github.close(number)
    once_declined = actions.run(github.schedule()).ended("no_change")

    assert list(github.pulls) == [number]
    assert while_open.model.requests == once_declined.model.requests == []


def test_a_refused_key_fails_the_job_and_still_leaves_the_record(set_up):
    github, actions = set_up(FILES)
    job = actions.run(github.label(github.open_issue()), [fault(401)]).ended("error")
    assert job.code == 1
    assert (job.artifacts[0] / "result.json").exists()


def test_the_example_matrix_opens_a_pull_request_for_each_goal(set_up):
    example = (ROOT / "docs/examples/refactor-matrix.yml").read_text().replace(PLACEHOLDER, ACTION)
    path = ".github/workflows/refactor-matrix.yml"
    github, actions = set_up(FILES | {path: example})

    def write_a_file_named_after_the_goal(request):
        word = request.text.partition("<task>")[2].split()[0].lower()
        if "<task>" not in request.last_text:
            return say(f"Do the goal: {word}")
        return call("write", path=f"{word}.md", content="Notes\n")

    job = actions.run(github.dispatch(), write_a_file_named_after_the_goal, path=path)

    assert job.code == 0, job.log
    assert len({pull["title"] for pull in github.pulls.values()}) == len(job.artifacts) == 3
