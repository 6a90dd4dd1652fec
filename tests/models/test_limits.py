"""How much a model is asked for, and what is learnt from its server."""

import pytest

from bot.models.connect import connect
from bot.models.model import BadRequest, TransientError
from bot.settings import load
from tests.models.talk import Talk, model_for
from tests.support.model_server import ModelServer, call, fault, say

ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("wire", "name", "expected"),
    [
        ("anthropic", "anthropic:claude-sonnet-4-6", {"thinking": ADAPTIVE}),
        ("anthropic", "anthropic:claude-opus-4-8", {"thinking": ADAPTIVE}),
        ("anthropic", "anthropic:claude-opus-4-5-20251101", {"thinking": None, "output_config": None}),
        ("chat", "openrouter:anthropic/claude-opus-4.7", {"reasoning_effort": "high"}),
        ("openai", "openai:gpt-5.1", {"reasoning": {"effort": "medium"}}),
        ("openai", "openai:gpt-5.4-mini", {"reasoning": {"effort": "medium"}}),
        ("openai", "openai:gpt-5.4-pro", {"reasoning": None}),
    ],
)
def test_a_model_that_thinks_only_when_asked_is_asked(wire, name, expected):
    with ModelServer([say("Done.")]) as server:
        Talk(model_for(server, wire, model=name)).say()

    assert {field: server.requests[0].body.get(field) for field in expected} == expected


@pytest.mark.parametrize(("effort", "room"), [("high", 32_000), ("xhigh", 64_000), ("max", 64_000)])
def test_the_highest_efforts_have_room(effort, room):
    with ModelServer() as server:
        assert model_for(server, "anthropic", effort=effort).longest_reply == room


def limits(listing, name="openrouter:lab/coder"):
    """The window, the longest reply and the warnings, after two requests."""
    warnings = []
    with ModelServer([say("One."), say("Two.")], listing=listing) as server:
        model = connect(load({"model": name}, server.env("chat")), environ={}, warn=warnings.append)
        talk = Talk(model)
        talk.say()
        talk.say()
    return model.window, model.longest_reply, warnings


@pytest.mark.parametrize(
    ("entry", "window", "longest_reply"),
    [
        ({"context_length": 262_144, "top_provider": {"max_completion_tokens": 8192}}, 262_144, 8192),
        ({"context_length": 200_000, "top_provider": {"max_completion_tokens": None}}, 200_000, 16_384),
        ({"context_window": 131_072, "max_completion_tokens": 65_536}, 131_072, 32_000),
        ({"id": "coder-2610", "aliases": ["lab/coder"], "max_context_length": 256_000}, 256_000, 16_384),
        ({"max_model_len": 8192}, 8192, 2048),
        ({"meta": {"n_ctx": 16_384, "n_ctx_train": 131_072}}, 16_384, 4096),
    ],
)
def test_the_server_says_what_no_list_knows(entry, window, longest_reply):
    listing = {"data": [{"id": "other", "context_length": 4096}, {"id": "lab/coder"} | entry]}

    assert limits(listing) == (window, longest_reply, [])


def test_a_variant_has_the_window_of_its_model():
    assert limits([{"id": "lab/coder", "context_length": 262_144}], "chat:lab/coder:nitro")[0] == 262_144


@pytest.mark.parametrize("listing", [None, "<html>", {"data": [{"id": "x", "context_length": "?"}]}, [1]])
@pytest.mark.parametrize(("name", "window"), [("openrouter:x", 128_000), ("chat:x", 32_000)])
def test_a_window_that_nobody_knows_is_assumed_aloud(listing, name, window):
    warning = f"The window of {name} is taken to be {window:,} tokens. Set `context_window`."

    assert limits(listing, name) == (window, 16_384, [warning])


def refusal(message):
    return fault(400, body={"error": {"message": message}})


@pytest.mark.parametrize(
    ("wire", "message", "expected"),
    [
        ("chat", "Invalid max_tokens value, the valid range is [1, 8192]", {"max_tokens": 8000}),
        (
            "chat",
            "Request too large on tokens per minute: Limit 12000, Requested 18000",
            {"max_tokens": 8000},
        ),
        (
            "chat",
            "Use 'max_completion_tokens' instead.",
            {"max_tokens": None, "max_completion_tokens": 16_000},
        ),
        ("chat", "body.stream_options: Extra inputs are not permitted", {"stream_options": None}),
        (
            "anthropic",
            "This model does not support effort level 'max'.",
            {"output_config": {"effort": "high"}},
        ),
        ("anthropic", "cache_control: Extra inputs are not permitted", {"cache_control": None}),
        ("openai", "Encrypted content is not supported with this model.", {"include": None}),
    ],
)
def test_what_a_server_does_not_take_is_not_asked_again(wire, message, expected):
    with ModelServer(faults={1: refusal(message), 2: fault(402)}) as server:
        talk = Talk(model_for(server, wire, effort="max"))
        with pytest.raises(TransientError):
            talk.say(max_tokens=16_000)
        with pytest.raises(Exception, match="402"):
            talk.again(max_tokens=16_000)

    assert {field: server.requests[1].body.get(field) for field in expected} == expected


def test_fields_that_were_once_taken_are_not_blamed():
    with ModelServer([call("bash"), refusal("Invalid signature in thinking block")]) as server:
        talk = Talk(model_for(server, "anthropic"))
        talk.say()
        with pytest.raises(BadRequest):
            talk.say()
