"""Finished runs, as the reports receive them."""

import json
from dataclasses import asdict, replace

from bot.gate.judgement import Check, Counts, Finding, Judgement, ProvingTest
from bot.run.outcome import Change, Outcome
from bot.trajectory.atif import to_atif
from bot.trajectory.events import (
    MAIN,
    Call,
    Judged,
    Noticed,
    Observed,
    Phase,
    Planned,
    Prompted,
    Replied,
    Started,
)

BASE, TREE, COMMIT = "3f9c2a71" * 5, "b81d04e6" * 5, "7ac05d92" * 5
MODEL = "anthropic:claude-sonnet"
PATCH = """\
diff --git a/calc.py b/calc.py
--- a/calc.py
+++ b/calc.py
@@ -1,2 +1,2 @@
 def add(a, b):
-    return a - b
+    return a + b
diff --git a/tests/test_sum.py b/tests/test_sum.py
new file mode 100644
--- /dev/null
+++ b/tests/test_sum.py
@@ -0,0 +1,2 @@
+def test_sum():
+    assert add(1, 2) == 3
"""
TESTS = Check("test", "pytest -q", "tox.ini", "passed", Counts(41, 0, 2), Counts(42, 0, 2), 3.2)
LINT = Check("lint", "ruff check", "pyproject.toml", "passed", Counts(), Counts(), 0.1)
PASSED = Judgement(
    tree=TREE,
    proof="proven",
    checks=(TESTS, LINT),
    proving_tests=(ProvingTest("tests/test_sum.py::test_sum", "assert -1 == 3"),),
)
SKIPPED = Finding("test_skipped", "test_zero", "It is now skipped.\nold: passed\nnew: skipped", "review")
BROKEN = Finding("test_failed", "test_zero", "assert 0 == 1", "fail")
FIXED = Outcome(
    "done",
    "Add instead of subtracting\n\n`add` subtracted its second argument. It now adds it.",
    job="fix",
    model=MODEL,
    change=Change(TREE, BASE, (BASE,), ("calc.py", "tests/test_sum.py"), 3, 1),
    judgement=PASSED,
    iterations=4,
    cost_usd=0.04,
    seconds=72,
    branch="greenpatch/issue-12",
    commit=COMMIT,
)


def judged(**changes):
    return replace(FIXED, judgement=replace(PASSED, **changes))


def unpublished(ending, message, **changes):
    return replace(FIXED, ending=ending, message=message, branch=None, commit=None, **changes)


def step(number, name, arguments, result, *, text="", context=MAIN, is_error=False):
    call = Call(f"call_{number}", name, json.dumps(arguments))
    tokens = 1500 + 400 * (number % 180)
    return [
        Replied(context, MODEL, text, "", (call,), tokens, tokens - 900, 120, 0.01),
        Observed(context, call.id, result, is_error),
    ]


EVENTS = [
    Started("fix", "add(1, 2) gives -1", MODEL, BASE),
    Phase("agent"),
    Prompted(MAIN, "system", "You fix bugs."),
    Prompted(MAIN, "user", "add(1, 2) gives -1"),
    *step(
        1, "read", {"path": "calc.py"}, "def add(a, b):\n    return a - b", text="I will read `add` first."
    ),
    Planned("- [x] Find the cause\n- [ ] Write a test"),
    *step(2, "edit", {"path": "calc.py", "old_text": "a-b"}, "No match for old_text.", is_error=True),
    Judged("fail", TREE, ("test_sum fails",)),
    Noticed("The model is overloaded. Retrying in 2 s."),
    *step(3, "bash", {"command": "pytest -q"}, "42 passed", context="second_look"),
    Replied(MAIN, MODEL, FIXED.message, "That is all.", (), 3100, 2600, 40, 0.01),
    Judged("pass", TREE),
]


def long_run(steps):
    turns = (
        step(n, "bash", {"command": f"grep word{n}x"}, f"found{n}x\n" * 200) for n in range(1, steps + 1)
    )
    return [*EVENTS[:4], *(event for turn in turns for event in turn)]


def poisoned(text):
    """An outcome and events in which all that a repository, a person or a model can word is `text`."""
    judgement = replace(
        PASSED,
        checks=(replace(TESTS, command=text, source=text, status="flaky", after=None),),
        findings=(Finding(text, text, text, "review"), Finding(text, text, text, "note")),
        proving_tests=(ProvingTest(text, text),),
    )
    outcome = replace(FIXED, message=f"{text}\n{text}", model=text, judgement=judgement, notes=(text,))
    events = [
        Started(text, text, text, text),
        Prompted(text, "user", text),
        *step(1, text, {text: text}, text, text=text, context=text),
        Planned(text),
        Judged(text, text, (text,)),
        Noticed(text),
    ]
    return outcome, events


def make_record(folder, outcome=FIXED, events=EVENTS, patch=PATCH):
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(json.dumps({"version": 1, **asdict(outcome)}))
    (folder / "trajectory.json").write_text(json.dumps(to_atif(events)))
    (folder / "change.patch").write_text(patch)
    return folder
