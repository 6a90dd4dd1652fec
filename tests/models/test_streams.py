"""The readers: at any chunk boundary, on garbage, and in the dialects of compatible servers."""

import copy
import json
from contextlib import suppress
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.models.anthropic import Anthropic
from bot.models.chat import Chat
from bot.models.families import Family
from bot.models.messages import Usage
from bot.models.providers import PROVIDERS, Route
from bot.models.responses import Responses
from bot.models.transport import MALFORMED, events
from bot.models.wire import StreamFailed
from bot.trajectory.events import Call
from tests.support.wires import WIRES
from tests.support.wires.common import Answer, server_sent

FORMATS = st.sampled_from(list(WIRES))
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=3,
)
SAMPLE = Answer("m", "Hm.", "sig", "Text.", [("c1", "bash", '{"a": 1}')], "end", Usage(90, 9, 50))


def read(wire, chunks, provider="chat"):
    kind = {"anthropic": Anthropic, "openai": Responses, "chat": Chat}[wire]
    reader = kind(Route("chat:m", PROVIDERS[provider], "http://127.0.0.1", "", ""), Family(), None)
    return reader.read(events(iter(chunks)))


def read_events(wire, *sent, **options):
    return read(wire, map(server_sent, sent), **options)


def chat(*deltas, usage=None, **options):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return read_events("chat", *chunks, {"choices": [], "usage": usage}, "[DONE]", **options)


def assert_sound(wire, chunks):
    """Either a reply that the agent can rely on, or an error that the transport explains."""
    with suppress(*MALFORMED, EOFError, StreamFailed):
        reply = read(wire, chunks)
        texts = [reply.text, reply.reasoning, *(part for call in reply.calls for part in astuple(call))]
        assert all(type(text) is str and text.encode(errors="ignore").decode() == text for text in texts)
        assert all(call.id for call in reply.calls)
        assert reply.usage is None or min(astuple(reply.usage)) >= 0


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    return [place for key in keys for place in [(value, key), *places(value[key])]]


@settings(max_examples=150)
@given(FORMATS, st.text(), st.text(), st.sampled_from([b"\n", b"\r\n", b"\r"]), st.booleans(), st.data())
def test_any_chunking_gives_the_same_reply(wire, text, command, newline, bom, data):
    text, arguments = f"é\u2028{text}😀", json.dumps({"command": command}, ensure_ascii=False)
    answer = Answer("m", text, "sig", text, [("c1", "bash", arguments)], "end", SAMPLE.usage)
    whole = b": ping\n\n".join(map(server_sent, WIRES[wire].stream(answer)))
    whole = b"\xef\xbb\xbf" * bom + whole.replace(b"\n", newline)
    size = data.draw(st.integers(1, 3) | st.integers(1, len(whole)))

    reply = read(wire, [whole[start : start + size] for start in range(0, len(whole), size)])

    assert (reply.text, reply.reasoning, reply.usage) == (text, text, SAMPLE.usage)
    assert reply.calls == (Call("c1", "bash", arguments),)


def test_a_stream_that_ends_early_never_gives_part_of_a_reply(wire):
    whole = b"".join(map(server_sent, WIRES[wire].stream(SAMPLE)))
    replies = set()
    for end in [*range(0, len(whole), 7), len(whole)]:
        with suppress(EOFError):
            reply = read(wire, [whole[:end]])
            replies.add((reply.text, reply.calls))

    assert replies == {("Text.", (Call("c1", "bash", '{"a": 1}'),))}


@settings(max_examples=400)
@given(FORMATS, JUNK, st.data())
def test_any_value_in_any_place(wire, junk, data):
    sent = copy.deepcopy(list(WIRES[wire].stream(SAMPLE)))
    found = places(sent)
    holder, key = found[data.draw(st.integers(0, len(found) - 1))]
    holder[key] = junk

    assert_sound(wire, [f"data: {json.dumps(event)}\n\n".encode() for event in sent if event != "[DONE]"])


@settings(max_examples=200)
@given(FORMATS, st.binary(max_size=20), st.integers(0, 2000), st.integers(0, 200))
def test_any_bytes_in_any_place(wire, junk, start, length):
    whole = b"".join(map(server_sent, WIRES[wire].stream(SAMPLE)))

    assert_sound(wire, [whole[:start], junk, whole[start + length :]])


@pytest.mark.parametrize(
    "marks",
    [
        [{}, {}],
        [{"index": 0}, {"index": 1}],
        [{"index": 0, "id": "a"}, {"index": 0, "id": "b"}],
        [{"index": 0, "id": "a"}, {"index": 1, "id": "a"}],
        [{"id": "a"}, {"id": "b"}],
    ],
)
def test_calls_are_told_apart_however_a_server_marks_them(marks):
    pieces = [mark | {"function": {"name": "bash", "arguments": {"n": n}}} for n, mark in enumerate(marks)]

    reply = chat({"tool_calls": pieces})

    assert [call.arguments for call in reply.calls] == ['{"n": 0}', '{"n": 1}']
    assert len({call.id for call in reply.calls}) == 2
    assert [each["id"] for each in reply.native[0]["tool_calls"]] == [call.id for call in reply.calls]


def test_a_character_split_between_events_is_joined():
    assert chat({"content": "\ud83d"}, {"content": "\ude00"}).text == "😀"


def test_openrouter_gets_its_reasoning_details_back_whole():
    thought = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "data": "opaque"}
    reply = chat(
        {"reasoning": "A", "reasoning_details": [thought | {"text": "A", "signature": None}]},
        {"reasoning": "B", "reasoning_details": [thought | {"text": "B"}]},
        {"reasoning_details": [thought | {"signature": "sig"}, sealed], "content": "Done."},
        usage={"prompt_tokens": 9, "completion_tokens": 3, "cost": 0.25},
    )

    assert reply.native[0]["reasoning_details"] == [thought | {"text": "AB", "signature": "sig"}, sealed]
    assert (reply.reasoning, reply.usage.billed_usd) == ("AB", 0.25)


def test_deepseek_gets_reasoning_content_on_every_turn():
    assert chat({"content": "Hi"}, provider="deepseek").native[0]["reasoning_content"] == ""


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 50}, Usage(9, 41)),
        ({"prompt_tokens": 9, "completion_tokens": 3, "prompt_cache_hit_tokens": 8}, Usage(9, 3, 8)),
        ({"prompt_tokens": 9, "completion_tokens": 3, "prompt_cache_hit_tokens": 10}, Usage(19, 3, 10)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -9, "completion_tokens": 3}, None),
    ],
)
def test_usage_is_believed_only_if_it_can_be_true(usage, expected):
    assert chat({"content": "Hi"}, usage=usage).usage == expected


def anthropic(blocks, reason):
    starts = [{"type": "content_block_start", "index": n, "content_block": b} for n, b in enumerate(blocks)]
    ending = [{"type": "message_delta", "delta": {"stop_reason": reason}}, {"type": "message_stop"}]
    return read_events("anthropic", {"type": "some_new_event"}, *starts, *ending)


def test_anthropic_blocks_go_back_untouched_and_in_order():
    blocks = [
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "thinking", "thinking": "", "signature": "sig"},
        {"type": "tool_use", "id": "t1", "name": "bash", "input": {}, "caller": {"type": "direct"}},
    ]

    assert anthropic(blocks, "tool_use").native == ({"role": "assistant", "content": blocks},)


@pytest.mark.parametrize(
    "reason", ["pause_turn", "schema_enforcement_failed", "model_context_window_exceeded"]
)
def test_no_call_survives_an_unfinished_turn(reason):
    reply = anthropic([{"type": "tool_use", "id": "t1", "name": "bash", "input": {}}], reason)

    assert (reply.stop, reply.calls) == ("cut", ())


def test_a_refusal_keeps_its_words():
    message = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    completed = {"type": "response.completed", "response": {"status": "completed", "output": [message]}}

    for reply in read_events("openai", completed), chat({"refusal": "No."}):
        assert (reply.stop, reply.text) == ("refusal", "No.")
