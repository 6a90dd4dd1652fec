"""Requests on pull requests."""

import pytest

from bot.github import marker
from tests.github.scenario import (
    BRANCH,
    BUGGY,
    CONFIG,
    FIX,
    FIXED,
    SUMMARY,
    answering,
    changing,
    own_pull,
    show,
    status,
    statuses,
    writing,
)
from tests.support.github import lfs
from tests.support.model_server import say

COMMENTED = FIXED.replace("add() {", "# Adds.\nadd() {")
TIDYING = changing({"calc.sh": COMMENTED}, "Say what add() does")


def inline(body, line=2, **more):
    return {"path": "calc.sh", "line": line, "body": body, **more}


def replies(github, number):
    return {
        c["in_reply_to_id"]: c["body"] for c in github.review_comments[number] if marker.leading(c["body"])
    }


def test_a_review_with_five_comments_is_handled_once_and_each_thread_is_answered(github, act):
    pull = own_pull(github, act)
    first = github.refs()[BRANCH]
    github.edit(github.pulls[pull], body=f"Mine, above.\r\n{github.pulls[pull]['body']}\r\nMine, below.")
    comments = [inline(f"/greenpatch point {n}") for n in range(1, 6)]
    events = github.review(pull, None, comments, state="CHANGES_REQUESTED")
    answers = [answering(f"T{n}", f"Answer {n}") for n in range(1, 6)]

    run, *others = [act(event, answers + TIDYING) for event in events[::-1]]

    assert [run.ending, *(other.ending for other in others)] == ["done"] + ["ignored"] * 5
    assert github.git("rev-parse", f"{BRANCH}^") == first
    for expected in (
        "Thread T3, on calc.sh:2",
        "point 3",
        "+  echo $(($1 + $2))",
        "gives -1",
        "It subtracted",
    ):
        assert expected in run.prompt
    roots = [comment["id"] for comment in github.review_comments[pull][:5]]
    assert [replies(github, pull)[root][-8:] for root in roots] == [f"Answer {n}" for n in range(1, 6)]
    assert len(statuses(github, pull)) == 1

    body = github.pulls[pull]["body"]
    assert body.startswith("Mine, above.\r\nCloses #1.\n\n> **The model's summary:** It subtracted")
    assert body.endswith("\r\nMine, below.")
    assert run.result["commit"][:12] in body
    assert first[:12] not in body


def test_an_inline_question_is_answered_in_its_thread_and_its_review_is_still_handled(github, act):
    pull = own_pull(github, act)
    comments = [inline("/greenpatch ask why a sum?"), inline("Say what it does", line=1)]
    review, question, _ = github.review(pull, None, comments, state="CHANGES_REQUESTED")
    asked, requested = (comment["id"] for comment in github.review_comments[pull])

    answer = act(question, [say("See `calc.sh:1`.")])
    revision = act(review, [answering("T1", "Done"), *TIDYING])

    assert "The request, from alice on calc.sh:2:\nwhy a sum?" in answer.prompt
    assert "/calc.sh#L1" in replies(github, pull)[asked]
    assert (revision.ending, replies(github, pull)[requested][-4:]) == ("done", "Done")


def test_only_open_threads_in_which_a_writer_had_the_last_word_are_shown(github, act):
    pull = github.open_pull(FIX)
    github.review(pull, None, [inline("Settled"), inline("Asked once"), inline("Asked twice")])
    github.review(pull, "A stranger's review", [inline("A stranger's order")], by="stranger")
    settled, _, twice, _ = (comment["id"] for comment in github.review_comments[pull])
    github.resolved.add(settled)

    first = act(
        github.comment(pull, "/greenpatch"), [answering("T1", "No"), answering("T2", "No"), say("Fine")]
    )
    assert "Settled" not in first.prompt
    assert "stranger" not in first.prompt

    *_, event = github.review(pull, None, [{"body": "/greenpatch think again", "in_reply_to_id": twice}])
    second = act(event, [answering("T1", "Still no"), say("Fine")])
    assert "Asked once" not in second.prompt
    assert "Asked twice\n\nYour answer by github-actions[bot]:\nNo" in second.prompt
    assert replies(github, pull)[twice].endswith("Still no")


@pytest.mark.parametrize("graphql", [True, pytest.param(False, marks=pytest.mark.rig)])
def test_a_lowered_verdict_marks_the_pull_request_until_it_rises_again(github, act, graphql):
    pull = github.pulls[own_pull(github, act)]
    github.allows_graphql = graphql

    act(github.comment(2, "/greenpatch drop the test"), changing({"tests/test_sum.sh": "true\n"}))
    assert (pull["draft"], pull["title"].startswith("[needs review] ")) == (graphql, not graphql)
    assert "Verdict: review" in pull["body"]

    act(github.comment(2, "/greenpatch bring it back"), changing(FIX))
    assert (pull["draft"], pull["title"]) == (False, "Make add() add")


@pytest.mark.parametrize("branch", ["fix/#12", "a@b", "feat(x)-y", "feat/機能"])
@pytest.mark.rig
def test_a_persons_pull_request_gains_a_commit_and_keeps_its_body(github, act, branch):
    pull = github.open_pull(FIX, branch=branch)
    run = act(github.comment(pull, "/greenpatch add a comment"), TIDYING, sign_commits=branch != "a@b")

    assert (run.result["commit"], show(github, f"refs/heads/{branch}", "calc.sh")) == (
        github.refs()[branch],
        COMMENTED,
    )
    assert github.pulls[pull]["body"] == "Adds it."
    assert "Verdict: pass" in status(github, pull)


def test_commands_come_from_the_default_branch_and_the_diff_from_the_merge_base(github, act):
    pull = github.open_pull(FIX | {".github/greenpatch.toml": CONFIG.replace("sh check.sh", "true")})
    github.push("main", {"upstream.txt": "later\n"})

    run = act(github.comment(pull, "/greenpatch ask is it fine?"), [say("Yes.")])

    assert "test: sh check.sh" in run.prompt
    assert "upstream.txt" not in run.prompt


def test_a_persons_own_lines_and_workflow_do_not_count_against_a_revision(github, act):
    workflow = ".github/workflows/ci.yml"
    pull = github.open_pull(FIX | {workflow: "on: push\n", "NEWS": "News\n" * 20})

    tidied = act(github.comment(pull, "/greenpatch add a comment"), TIDYING, max_changed_lines=5)
    meddled = act(github.comment(pull, "/greenpatch widen CI"), changing({workflow: "on: [push, fork]\n"}))

    assert (tidied.result["verdict"], meddled.result["verdict"]) == ("pass", "fail")
    assert show(github, "feature", workflow) == "on: push\n"


def test_a_person_who_pushes_during_the_run_is_not_overwritten(github, act):
    pull = github.open_pull(FIX)

    def meanwhile(_):
        github.push("feature", {"README": "Mine\n"}, "A person's commit")
        return say(SUMMARY)

    run = act(github.comment(pull, "/greenpatch add a comment"), [TIDYING[0], meanwhile])
    assert (run.ending, github.git("log", "-1", "--format=%s", "feature")) == (
        "needs_human",
        "A person's commit",
    )

    act(github.comment(pull, "/greenpatch continue"), [say(SUMMARY)])
    assert (show(github, "feature", "calc.sh"), show(github, "feature", "README")) == (COMMENTED, "Mine\n")


def test_merging_main_with_a_conflict_gives_two_parents_and_no_markers(github, act):
    pull = github.open_pull(FIX)
    head, tip = github.refs()["feature"], github.push("main", {"calc.sh": BUGGY.replace("- $2", "- $2 - 0")})

    run = act(
        github.comment(pull, "/greenpatch merge main"), [say("Merge main"), writing(FIX), say("Merge main")]
    )

    assert "conflict" in run.model.requests[1].last_text.lower(), "the gate sent the markers back"
    assert github.git("log", "-1", "--format=%P", "feature").split() == [head, tip]
    assert (run.result["verdict"], show(github, "feature", "calc.sh")) == ("pass", FIXED)


def test_a_fork_whose_head_is_called_main_gets_suggestions_and_no_push(github, act):
    pull, before = github.open_pull(FIX, branch="main", by="stranger", fork=True), github.refs()
    wanted = FIXED.replace("$1 + $2", "$2 + $1")

    run = act(github.comment(pull, "/greenpatch tidy it"), changing({"calc.sh": wanted}))

    assert (run.ending, run.result["commit"], github.refs()) == ("done", None, before)
    (suggestion,) = github.review_comments[pull]
    assert (suggestion["line"], suggestion["body"]) == (2, "```suggestion\n  echo $(($2 + $1))\n```")


def test_suggest_offers_a_patch_where_suggestions_cannot_hold_the_change(github, act):
    pull = github.open_pull(FIX)
    before = github.refs()

    act(github.comment(pull, "/greenpatch suggest a README"), changing({"README": "It adds.\n"}))

    assert (github.refs(), github.review_comments[pull]) == (before, [])
    assert "+++ b/README\n@@ -0,0 +1 @@\n+It adds.\n```" in status(github, pull)


@pytest.mark.rig
def test_a_pointer_is_never_suggested_without_its_object(github, act):
    github.push("main", {".gitattributes": "*.psd filter=lfs -text\n"})
    pull = github.open_pull(FIX | {"art.psd": lfs.store(github, b"Old\n")})

    act(github.comment(pull, "/greenpatch suggest new art"), changing({"art.psd": "New\n"}))

    assert github.review_comments[pull] == []
    assert "Apply the record's `change.patch`" in status(github, pull)


def test_a_change_request_counts_only_on_the_bots_own_pull_request(github, act):
    pull = github.open_pull(FIX, branch=BRANCH, body=str(marker.Marker(job="fix")))
    (event,) = github.review(pull, "No", state="CHANGES_REQUESTED")
    assert (act(event).ending, github.comments[pull]) == ("ignored", [])


@pytest.mark.rig
def test_three_thousand_files_fit_the_context_and_the_rate_limit(github, act):
    pull = github.open_pull({f"docs/{n // 100}/{n}.md": f"Page {n}\n" for n in range(3000)})
    run = act(github.comment(pull, "/greenpatch fix add() too"), changing(FIX))

    assert "changes 3,000 files" in run.prompt
    assert len(run.prompt) < 10_000
    assert (run.result["verdict"], show(github, "feature", "calc.sh")) == ("pass", FIXED)
    assert len([name for name in github.operations() if name != "issues/update-comment"]) < 30


def test_a_strangers_pull_request_from_the_bots_branch_neither_starts_nor_stops_a_repair(github, act):
    pull = own_pull(github, act)
    github.push("old", {"README": "Old\n"})
    github.add_pull("Mine", "", "stranger", BRANCH, github.refs()[BRANCH], base="old")

    theirs = act(github.finish_ci(pull, actor={"login": "stranger"}))
    assert (theirs.ending, theirs.model.requests) == ("ignored", [])
    assert act(github.finish_ci(pull), TIDYING).ending == "done"


def test_a_failed_workflow_is_not_hidden_by_a_later_one_of_the_same_name(github, act):
    pull = github.open_pull(FIX)
    github.finish_ci(pull, log="error: it broke")
    github.finish_ci(pull, "success", workflow_id=2)
    assert "it broke" in act(github.comment(pull, "/greenpatch ask what failed?"), [say("CI.")]).prompt


def test_failed_ci_is_repaired_from_its_log_for_a_capped_number_of_rounds(github, act):
    pull = own_pull(github, act)
    assert "No CI workflow had started" in status(github)
    log = "".join(f"2027-01-01T00:00:00.1Z line {n}\n" for n in range(20_000))
    failed = github.finish_ci(pull, log=f"{log}2027-01-01T00:00:00.1Z error: add() lacks a comment\n{log}")
    also_failed = github.finish_ci(pull, event="push", log="Other")
    github.inject(
        lambda: github.finish_ci(pull, "action_required") and None,
        2,
        on="actions/list-workflow-runs-for-repo",
    )

    run = act(failed, TIDYING, max_ci_repairs=1)

    assert "error: add() lacks a comment" in run.prompt
    assert len(run.prompt) < 20_000
    assert show(github, BRANCH, "calc.sh") == COMMENTED
    assert "awaits approval" in status(github, pull)
    assert "moved on" in act(also_failed).message

    capped = act(github.finish_ci(pull), max_ci_repairs=1)
    assert (capped.ending, capped.model.requests) == ("needs_human", [])
    assert "CI failed after 1 round of repair" in status(github, pull)
