import json
from dataclasses import replace

import pytest

from benchmarks import lab, workload
from benchmarks.model import Exchange
from tests.support.projects import make_project


def session(*results):
    """The requests of an agent that is given each result in turn."""
    messages = [{"role": "user", "content": text} for text in ("The task", *results)]
    requests = [{"messages": messages[: count + 1]} for count in range(len(messages))]
    return [Exchange(json.dumps(request).encode(), asked=0) for request in requests]


def test_a_kept_prefix_is_billed_at_a_tenth_and_a_changed_one_in_full():
    first, second = session("x" * 1000)
    rewritten = replace(second, body=second.body.replace(b"The task", b"New task"))

    appended = workload.billed_bytes([second, second]) - workload.billed_bytes([second])
    changed = workload.billed_bytes([second, rewritten]) - workload.billed_bytes([second])

    assert workload.billed_bytes([first]) == 1.25 * len('[null,null,{"role":"user","content":"The task"}]')
    assert appended == pytest.approx(0.1 * len(workload.prompt(second)))
    assert changed > 1.25 * 1000


@pytest.mark.parametrize(
    ("results", "losses"),
    [
        (["one\ntwo", "ok 1\nnot ok 2"], (0, 0, 0)),
        ([json.dumps({"output": "one\ntwo"}), "ok 1\nnot ok 2"], (0, 0, 0)),
        (["one\n[cut]", "ok 1\n[cut]"], (1, 1, 0.5)),
    ],
)
def test_what_the_model_never_saw_is_counted(tmp_path, monkeypatch, results, losses):
    monkeypatch.setattr(lab, "FOLDER", tmp_path)
    commands = ["sed -n '1,2p' notes", "echo ok 1; echo not ok 2"]
    work = workload.Workload("Text", "npm", "notes@1", "The task", commands, failures=["not ok 2"])
    make_project(work.project, {"notes": "one\ntwo\nthree\n"})
    sent = session(*results)

    assert (work.failures_lost(sent), work.ranges_lost(sent), work.share_unseen(sent)) == losses
