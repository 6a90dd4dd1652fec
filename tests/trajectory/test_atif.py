import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import InputError
from bot.trajectory.atif import from_atif, to_atif
from bot.trajectory.events import MAIN, Call, Judged, Noticed, Observed, Prompted, Replied
from tests.support.runs import EVENTS

texts = st.text(max_size=5) | st.just("\ud800")
contexts, ids = st.sampled_from([MAIN, "helper 1", "helper 2"]), st.sampled_from("abc")
written = texts | st.sampled_from(
    ['{"a": 1}', '{"a":"é"}', '{"a": NaN}', '{"a": 1e999}', "[1]", "{", "[" * 9999]
)
calls = st.lists(st.builds(Call, ids, texts, written), max_size=3).map(tuple)
runs = st.lists(
    st.builds(Prompted, contexts, st.sampled_from(["system", "user"]), texts)
    | st.builds(Replied, contexts, texts, texts, texts, calls, st.integers(0, 9), cost_usd=st.floats(0, 9))
    | st.builds(Observed, contexts, ids, texts, st.booleans())
    | st.builds(Judged, texts, texts, st.tuples(texts))
    | st.builds(Noticed, texts),
    max_size=15,
)


def has_keys(part, required, optional=""):
    return set(required.split()) <= part.keys() <= {*required.split(), *optional.split(), "extra"}


def assert_valid(document):
    """The rules of the ATIF models in harbor 0.26.0, for the fields that Greenpatch writes."""
    assert has_keys(
        document, "schema_version agent steps", "trajectory_id final_metrics subagent_trajectories"
    )
    assert document["schema_version"] == "ATIF-v1.8"
    assert has_keys(document["agent"], "name version", "model_name")
    totals = "total_prompt_tokens total_cached_tokens total_completion_tokens total_cost_usd"
    assert has_keys(document.get("final_metrics", {}), "", totals)
    assert document["steps"]
    for number, step in enumerate(document["steps"], 1):
        assert step["step_id"] == number
        assert step["source"] in ("system", "user", "agent")
        for_agents = "model_name reasoning_content tool_calls metrics" * (step["source"] == "agent")
        assert has_keys(step, "step_id source message", f"observation {for_agents}")
        assert has_keys(step.get("metrics", {}), "", "prompt_tokens cached_tokens completion_tokens cost_usd")
        for call in step.get("tool_calls", ()):
            assert has_keys(call, "tool_call_id function_name arguments")
            assert isinstance(call["arguments"], dict)
        for result in step.get("observation", {"results": ()})["results"]:
            assert has_keys(result, "source_call_id content")
            assert result["source_call_id"] in [call["tool_call_id"] for call in step["tool_calls"]]
    others = document.get("subagent_trajectories", ())
    assert len({other["trajectory_id"] for other in others}) == len(others)
    for other in others:
        assert_valid(other)


@given(runs | st.just(EVENTS))
def test_any_run_is_valid_atif_and_comes_back_unchanged(events):
    document = json.loads(json.dumps(to_atif(events), allow_nan=False))
    assert_valid(document)
    assert from_atif(document) == events


def test_other_contexts_are_trajectories_of_their_own_and_count_in_the_totals():
    document = to_atif(EVENTS)
    (second_look,) = document["subagent_trajectories"]
    assert [step["source"] for step in document["steps"]] == ["system", "user", "agent", "agent", "agent"]
    assert second_look["trajectory_id"] == "second_look"
    assert second_look["steps"][0]["tool_calls"][0]["arguments"] == {"command": "pytest -q"}
    assert second_look["steps"][0]["observation"]["results"][0]["content"] == "42 passed"
    assert document["final_metrics"]["total_cost_usd"] == pytest.approx(0.04)


def test_another_agents_trajectory_is_read():
    question = [{"type": "text", "text": "Look"}, {"type": "image", "source": {"path": "a.png"}}]
    answer = {
        "source": "agent",
        "message": "",
        "model_name": None,
        "metrics": {"prompt_tokens": 7, "cost_usd": None},
        "tool_calls": [{"tool_call_id": "c", "function_name": "ls", "arguments": {"all": True}}],
        "observation": {"results": [{"source_call_id": "c", "content": "a.py"}, {"content": "done"}]},
    }
    document = {
        "schema_version": "ATIF-v1.4",
        "agent": {"name": "other", "version": "1", "model_name": "m"},
        "steps": [{"source": "user", "message": question, "extra": None}, answer],
    }
    assert from_atif(document) == [
        Prompted(MAIN, "user", "Look\n[image]"),
        Replied(MAIN, "m", "", calls=(Call("c", "ls", '{"all": true}'),), input_tokens=7),
        Observed(MAIN, "c", "a.py"),
        Observed(MAIN, "", "done"),
    ]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not an ATIF trajectory"),
        ({"schema_version": "ATIF-v2.0"}, "not an ATIF trajectory"),
        ({"schema_version": "ATIF-v1.8"}, "lacks 'steps'"),
        ({"schema_version": "ATIF-v1.8", "steps": [3]}, "wrong type"),
        ({"schema_version": "ATIF-v1.8", "steps": [{"source": "user", "message": 3}]}, "wrong type"),
    ],
)
def test_a_broken_document_is_refused_with_its_cause(document, cause):
    with pytest.raises(InputError, match=cause):
        from_atif(document)
