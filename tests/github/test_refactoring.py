from tests.github.scenario import BUGGY, changing
from tests.support.model_server import say

TIDY = changing({"calc.sh": BUGGY.replace("  echo", "    echo")}, "Indent add()\n\nIt reads better.")
LONG = "".join(f"def f{n}():\n    return {n}\n" for n in range(200))


def test_three_scheduled_runs_propose_a_goal_once(github, act):
    first = act(github.schedule(), TIDY, goal="Indent the code")
    assert first.result["branch"].startswith("greenpatch/refactor-indent-the-code-")

    second = act(github.schedule(), goal="indent  the code")
    github.close(1)
    third = act(github.schedule(), goal="Indent the code")

    assert (second.ending, third.ending, list(github.pulls)) == ("no_change", "no_change", [1])
    assert "still open" in second.message
    assert "declined" in third.summary
    assert second.model.requests == third.model.requests == []


def test_without_a_goal_a_declined_target_is_not_picked_again(github, act):
    github.push("main", {"big.py": LONG * 2, "small.py": LONG})
    first = act(github.schedule(), changing({"big.py": LONG}, "Remove the doubles"))
    assert "big.py" in first.prompt.partition("</task>")[0]
    github.close(1)

    second = act(github.schedule(), [say("Nothing is worth doing.")])

    assert "small.py" in second.prompt.partition("</task>")[0]
    assert "- Remove the doubles (declined)" in second.prompt
    assert (second.ending, list(github.pulls)) == ("no_change", [1])


def test_with_too_many_open_nothing_is_spent(github, act):
    act(github.dispatch(goal="Indent"), TIDY)
    run = act(github.dispatch(goal="Rename"), max_open_refactors=1)
    assert (run.code, run.ending, run.model.requests) == (0, "no_change", [])


def test_files_in_open_pull_requests_are_left_alone(github, act):
    github.open_pull({"calc.sh": BUGGY + "# more\n"}, by="stranger", fork=True)
    run = act(github.schedule(), TIDY, goal="Indent")

    assert "open pull requests change them: calc.sh" in run.prompt
    assert (run.ending, list(github.pulls)) == ("gate_failed", [1])


def test_a_parallel_goal_that_took_the_same_file_first_wins(github, act):
    def meanwhile(_):
        github.open_pull({"calc.sh": BUGGY + "# more\n"})
        return TIDY[1]

    run = act(github.schedule(), [TIDY[0], meanwhile], goal="Indent")
    assert (run.ending, set(github.refs())) == ("needs_human", {"main", "feature"})


def test_a_revised_refactoring_needs_no_proof(github, act):
    act(github.schedule(), TIDY, goal="Indent")
    run = act(github.comment(1, "/greenpatch use a tab"), changing({"calc.sh": BUGGY.replace("  ", "\t")}))
    assert (run.result["verdict"], github.pulls[1]["draft"]) == ("pass", False)


def test_a_dispatch_takes_write_permission(github, act):
    assert act(github.dispatch(by="reporter", goal="Anything")).ending == "ignored"
