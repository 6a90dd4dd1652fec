"""The exact tree survives any ending, and `continue` finds it."""

import threading
from contextlib import contextmanager

from bot.deadline import Deadline
from bot.run.request import Request
from bot.run.resumption import resumed
from bot.workspace.repository import Repository
from tests.support.fixing import ADD_TEST, BREAK, DONE, MEND, STOP
from tests.support.model_server import ModelServer, call, calls, fault, say, stall
from tests.support.projects import BUGGY, FIXED, commit, git

SAMPLE = f'TOKEN = "ghp_{"aB3" * 12}"\n'
SECRET = "k7Rq2mXw9Lp4Zt8Vn5Bc"
READ = call("read", path="calc.py")


@contextmanager
def killed_afterwards(scenario, turn):
    """A run that has carried out `turn`, and waits for the model."""
    waiting = threading.Event()
    with (
        ModelServer([turn, lambda _: waiting.set() or stall()]) as model,
        scenario.greenpatch.start("fix", "x", cwd=scenario.project, env=model.env()) as process,
    ):
        try:
            assert waiting.wait(60)
            yield
        finally:
            process.kill()


def test_a_sample_token_beside_the_edit_costs_nothing(scenario):
    commit(scenario.project, {"calc.py": SAMPLE + BUGGY, "old.py": SAMPLE})
    edit = call("edit", path="calc.py", old_text="a - b", new_text="a + b")
    move = call("bash", command="git mv old.py new.py; echo 'MORE = 1' >> new.py")
    scenario([calls(*edit.calls, *move.calls)], "--max-iterations", 1)
    assert SAMPLE[9:-2] not in (scenario.record / "report.html").read_text()
    stopped = scenario.outcome["change"]["tree"]

    made = scenario([ADD_TEST, DONE], command=["continue"])["commit"]

    assert git(scenario.project, "diff", "--name-only", stopped, made) == "test_new.py"
    assert git(scenario.project, "show", f"{made}:calc.py") == (SAMPLE + FIXED).strip()


def test_only_a_real_secret_is_withheld_and_both_person_and_model_are_told(scenario):
    leak = call("bash", command="""echo "KEY = '$DEPLOY'" >> calc.py""")
    scenario([MEND, leak, STOP], "--pass-env", "DEPLOY", env={"DEPLOY": SECRET})
    (note,) = scenario.outcome["notes"]
    git(scenario.project, "apply", "--check", scenario.record / "change.patch")
    (scenario.record / "result.json").unlink()  # as after a kill

    scenario([READ, STOP], command=["continue"])

    assert note == "The saved patch lacks a secret, or a file that is too large to keep, in: calc.py."
    assert note in scenario.told(1)
    assert scenario.outcome["notes"] == [f"{note} This run started without that."]
    assert "a + b" in scenario.told(2)
    assert "KEY = '[redacted]'" in scenario.told(2)


def test_it_takes_this_checkouts_latest_unfinished_run_and_names_it(scenario, tmp_path):
    scenario([BREAK, STOP], command=["fix", "The one to resume"])
    stopped = scenario.record
    scenario([say("It subtracts.")], command=["ask", "Why?"])
    git(tmp_path, "clone", "--quiet", scenario.project, "other")
    here, scenario.project = scenario.project, tmp_path / "other"
    scenario([MEND, STOP])
    scenario.project = here
    assert scenario.greenpatch("continue", cwd=here).code == 2  # for want of a key

    result = scenario([READ, MEND, ADD_TEST, DONE], command=["continue"])

    assert "return 7" in scenario.told(2)
    assert f"{stopped}: The one to resume" in scenario.finished.stderr
    assert result["outcome"] == "done"
    assert "is unfinished" in scenario([], command=["continue"])["message"]


def test_a_run_is_resumed_once_it_was_killed_with_its_last_edit(scenario):
    with killed_afterwards(scenario, BREAK):
        assert "is unfinished" in scenario([], command=["continue"])["message"]

    scenario([READ, STOP], command=["continue"])

    assert "return 7" in scenario.told(2)


def test_a_continuation_that_fails_at_once_keeps_the_account_of_the_steps(scenario):
    scenario([call("bash", command="echo a-clue"), STOP])
    assert scenario([fault(401)], command=["continue"])["outcome"] == "error"

    scenario([STOP], command=["continue"])

    assert "a-clue" in scenario.told(1)


def test_a_record_that_names_no_checkout_is_found_by_its_commit(scenario):
    scenario([BREAK, STOP])
    (scenario.record / "origin.json").unlink()

    scenario([READ, STOP], command=["continue"])

    assert "return 7" in scenario.told(2)


def test_where_the_branch_has_moved_on_each_file_that_still_applies_is_restored(project, tmp_path):
    base = git(project, "rev-parse", "HEAD")
    commit(project, {"calc.py": FIXED, "kept.py": "1\n", "pushed.py": "2\n"})
    patch = git(project, "diff", "--full-index", base).encode() + b"\n"
    git(project, "reset", "--hard", base)
    head = commit(project, {"calc.py": "def add(a, b):\n    return 7\n", "pushed.py": "2\n"})
    repository = Repository.clone(project, tmp_path / "git", Deadline())

    request = resumed(repository, Request("fix", "It", head, head, head), "", patch)

    assert repository.paths_in(request.saved_patch) == ["kept.py"]
    assert "+    return a + b" in request.background
    assert request.notes == (
        "The earlier run's work on calc.py no longer applies, so the model was shown it as a patch instead. "
        "The record keeps it as unapplied.patch.",
    )


def test_the_part_that_did_not_apply_is_shown_and_kept_again(scenario):
    conflicting = "diff --git a/calc.py b/calc.py\n--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-old\n+wanted\n"
    scenario([STOP])
    (scenario.record / "unapplied.patch").write_text(conflicting)
    earlier = scenario.record

    scenario([STOP], command=["continue"])

    assert "+wanted" in scenario.told(1)
    assert scenario.record != earlier
    assert (scenario.record / "unapplied.patch").read_text() == conflicting
