import itertools
import json
import threading
from pathlib import Path

from tests.support.fixing import DONE, FIX, MEND
from tests.support.model_server import call, calls, say

TASK = "add is wrong: «1 + 2» gives -1.\n\n  Keep this text, word for word."


def without_cache_marks(messages):
    return json.loads(
        json.dumps(messages), object_hook=lambda o: {k: o[k] for k in o if k != "cache_control"}
    )


def test_300_steps_in_a_small_window(scenario):
    steps = (call("bash", command=f"seq -f 'step {n} line %g of some output' 20") for n in range(300))
    turns = itertools.chain([call("todo", checklist="- [ ] mend the sign"), FIX], steps, [DONE])

    def script(request):
        return next(turns) if request.tools else say("Decisions: the sign is wrong.")

    flags = "--max-iterations", 400, "--max-cost-usd", 100
    result = scenario(script, *flags, command=("fix", TASK), window=32_000)

    assert (result["verdict"], scenario.rejected) == ("pass", [])
    fresh = []
    for before, request in itertools.pairwise(scenario.requests):
        if request.tools and before.tools:
            assert without_cache_marks(request.messages[:-2]) == without_cache_marks(before.messages)
            assert (request.system, request.tools) == (before.system, before.tools)
        elif request.tools:
            fresh.append(request.text)
    assert fresh
    for text in fresh:
        assert all(
            kept in text for kept in (TASK, "the sign is wrong", "- [ ] mend the sign", "calc.py (+1 -1)")
        )


def test_an_overflow_starts_afresh_and_files_are_shown_again(scenario):
    big = [call("bash", command=f"seq -f 'output {n} {'x' * 9} %g' 150 | tr 0-9 a-j") for n in range(14)]
    turns = iter([call("read", path="calc.py"), *big, call("read", path="calc.py"), say("Nothing to do")])

    def script(request):
        return next(turns) if request.tools else say("Notes")

    result = scenario(script, window=9_000, env={"GREENPATCH_CONTEXT_WINDOW": "200000"})

    assert result["outcome"] == "no_change"
    assert len(scenario.rejected) == 1
    assert "a - b" in scenario.requests[-1].last_text


def test_helpers_run_at_once_on_their_own_model_and_cannot_write(scenario):
    both = threading.Barrier(2)
    main = iter([calls(("delegate", {"task": "one"}), ("delegate", {"task": "two"})), say("Nothing to do")])

    def script(request):
        if "delegate" in request.tools:
            return next(main)
        if len(request.messages) > 1:
            return say(f"Report: {request.last_text}")
        both.wait(30)
        return calls(*MEND.calls, ("bash", {"command": "touch x || echo refused"}))

    result = scenario(script, "--helper-model", "anthropic:claude-haiku-5-5")

    assert scenario.requests[1].body["model"] == "claude-haiku-5-5"
    assert scenario.told(6).count("refused") == 2
    assert (result["outcome"], result["iterations"]) == ("no_change", 6)
    assert len(json.loads(Path(result["trajectory"]).read_text())["subagent_trajectories"]) == 2


def test_a_helper_gets_a_head_start_on_the_files_as_they_are_now(scenario):
    write = call("write", path="tax.py", content="def add_tax(price):\n    return price + 1\n")
    scenario(
        [write, call("delegate", task="Who calls add_tax?"), say("Nobody"), call("hand_over", reason="No")]
    )

    assert "tax.py:1-2, in full:\ndef add_tax(price):" in scenario.requests[2].text


def test_notes_are_asked_for_only_where_wanted_and_the_prompt_is_small(scenario):
    scenario([say("Nothing")], "--setup", "true")
    request = scenario.requests[0]
    assert "greenpatch-notes" not in request.text
    assert len(request.system + json.dumps(request.body["tools"])) / 4 <= 1400

    note = call("write", path=".github/greenpatch-notes.md", content="- Tests use unittest.\n")
    result = scenario([FIX, note, DONE], "--notes")
    assert ".github/greenpatch-notes.md" in scenario.requests[0].system
    assert result["verdict"] == "pass"
