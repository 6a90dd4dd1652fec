"""What holds in all three formats."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from bot.models.messages import Image, Prompt, Reply, ToolResult
from bot.models.model import BadRequest, ContextOverflow, ModelError, TransientError
from bot.trajectory.events import Call
from tests.models.talk import Talk, model_for
from tests.support.model_server import ModelServer, call, calls, fault, no_usage, refuse, say

PNG = Image("image/png", b"not really a picture")
PNG_IN_BASE64 = "bm90IHJlYWxseSBhIHBpY3R1cmU="


def test_calls_are_answered_and_signed_thinking_goes_back(wire):
    both = calls(("bash", {"command": "ls"}), ("bash", {"command": "é"}), text="Looking.", thinking="Hm.")
    with ModelServer([both, say("Fixed.")]) as server:
        talk = Talk(model_for(server, wire))
        first, second = talk.say("It is broken."), talk.say("", output="calc.py")

    assert (first.text, first.reasoning, first.stop) == ("Looking.", "Hm.", "end")
    assert [json.loads(each.arguments) for each in first.calls] == [{"command": "ls"}, {"command": "é"}]
    assert (second.text, second.calls) == ("Fixed.", ())
    opening, following = server.requests
    assert (opening.system, opening.tools, opening.last_text) == ("Fix bugs.", ["bash"], "It is broken.")
    assert following.last_text == "calc.py\ncalc.py"
    assert following.messages[: len(opening.messages)] == opening.messages
    assert all(native in following.messages for native in first.native)


def test_the_prefix_is_read_from_the_cache_and_counted_as_input(wire):
    with ModelServer([call("bash", command="ls"), say("Done.")]) as server:
        talk = Talk(model_for(server, wire))
        first, second = talk.say("word " * 2000), talk.say()

    assert [first.usage, second.usage] == [request.usage for request in server.requests]
    assert second.usage.input_tokens > second.usage.cache_read_tokens == first.usage.input_tokens > 2500


@pytest.mark.parametrize(
    "turn",
    [
        calls(("bash", {"command": "ls"}), ("bash", {"command": "x" * 900}), text="Writing."),
        say("long " * 200),
        say("Never reached.", thinking="hm " * 300),
    ],
    ids=["in a call", "in text", "in thinking"],
)
def test_a_cut_reply_holds_no_calls_and_leaves_a_valid_history(wire, turn):
    with ModelServer([turn, call("bash", command="ls"), say("Done.")]) as server:
        talk = Talk(model_for(server, wire))
        cut = talk.say(max_tokens=50)
        talk.say("That was cut.")

        assert (cut.stop, cut.calls, cut.usage.output_tokens) == ("cut", (), 50)
        assert talk.say().text == "Done."


@pytest.mark.parametrize(
    ("turn", "stop"),
    [(say(""), "end"), (say(" \n"), "end"), (say("", thinking="Hm."), "end"), (refuse(), "refusal")],
)
def test_a_reply_with_nothing_in_it_can_be_followed(wire, turn, stop):
    with ModelServer([turn, say("Done.")]) as server:
        talk = Talk(model_for(server, wire))

        assert talk.say().stop == stop
        assert talk.say("").text == "Done."


@pytest.mark.parametrize("arguments", ['{"command": "ls', "[1]", '{"timeout": NaN}', '{"timeout": 1e999}'])
def test_a_malformed_call_reaches_the_agent_but_not_the_history(wire, arguments):
    with ModelServer([calls(("multi.tool", arguments), text=" "), say("Sorry.")]) as server:
        talk = Talk(model_for(server, wire))
        (made,) = talk.say().calls

        assert (made.name, made.arguments) == ("multi.tool", arguments)
        assert talk.say(output="").text == "Sorry."
    assert "multi.tool" not in json.dumps(server.requests[1].body)


def test_lone_surrogates_and_nuls_cross_in_both_directions(wire):
    with ModelServer([calls(("bash", {}), text="half \ud83d"), say("Done.")]) as server:
        talk = Talk(model_for(server, wire), system="caf\udce9")

        assert talk.say("a\0b \u2028").text == "half \ufffd"
        assert talk.say("", output="\udcff 😀").text == "Done."
    assert [request.last_text for request in server.requests] == ["a\0b \u2028", "? 😀"]


def test_a_history_that_no_provider_wrote_can_be_continued(wire):
    with ModelServer([say("Done.")]) as server:
        talk = Talk(model_for(server, wire))
        earlier = Reply("Looking.", (Call("c1", "bash", '{"command": "ls"}'),))
        talk.conversation.turns.extend([Prompt("Go."), earlier, Prompt("", (ToolResult("c1", "no", True),))])

        assert talk.again().text == "Done."
    assert server.requests[0].text == "Fix bugs.\nGo.\nLooking.\nno"


def test_usage_that_never_arrives_is_not_made_up(wire):
    with ModelServer([no_usage(say("Done."))]) as server:
        reply = Talk(model_for(server, wire)).say()

    assert (reply.text, reply.usage) == ("Done.", None)


def test_overflow_has_an_error_of_its_own(wire):
    with ModelServer(window=4000) as server, pytest.raises(ContextOverflow, match="4000"):
        Talk(model_for(server, wire)).say("word " * 4000)


def test_output_is_clamped_to_what_the_model_allows(wire):
    with ModelServer([say("Done.")]) as server:
        Talk(model_for(server, wire)).say(max_tokens=10**7)

    assert server.requests[0].max_tokens == (16_384 if wire == "chat" else 128_000)


def test_effort_is_sent_only_when_it_is_set(wire):
    name, value = {
        "anthropic": ("output_config", {"effort": "high"}),
        "openai": ("reasoning", {"effort": "high"}),
        "chat": ("reasoning_effort", "high"),
    }[wire]
    with ModelServer(lambda _: say("Done.")) as server:
        Talk(model_for(server, wire)).say()
        Talk(model_for(server, wire, effort="high")).say()

    assert [request.body.get(name) for request in server.requests] == [None, value]


def test_images_are_sent_unless_no_provider_takes_them(wire):
    with ModelServer([say("I see.")]) as server:
        unusable = Image("image/svg+xml", b"<svg/>"), Image("image/png", bytes(4_000_000))
        Talk(model_for(server, wire)).say("Look.", images=(PNG, *unusable))

    assert PNG_IN_BASE64 in json.dumps(server.requests[0].body)
    assert server.requests[0].last_text.endswith("cannot take them: 2]")


def test_images_that_the_server_refuses_are_left_out_from_then_on(wire):
    refusal = fault(400, body={"error": {"message": "unknown variant `image_url`"}})
    with ModelServer([refusal, call("bash"), refusal]) as server:
        talk = Talk(model_for(server, wire))
        with pytest.raises(TransientError, match="The images are left out"):
            talk.say("Look.", images=(PNG,))
        talk.again()
        with pytest.raises(ModelError) as last:
            talk.say()

    assert type(last.value) is BadRequest
    assert [PNG_IN_BASE64 in json.dumps(each.body) for each in server.requests] == [True, False, False]
    assert server.requests[1].last_text.endswith("cannot take them: 1]")


def test_a_turn_is_encoded_once_and_one_connection_serves_every_step(wire):
    with ModelServer(lambda _: call("bash", command="ls")) as server:
        talk = Talk(model_for(server, wire))
        first = talk.say()
        talk.say()
        for native in first.native:
            native.clear()  # would be rejected, if the turn were encoded again
        for _ in range(10):
            talk.say()

    assert not server.rejected
    assert len({request.port for request in server.requests}) < len(server.requests) / 2


def test_threads_share_one_model(wire):
    with ModelServer(lambda request: say(request.last_text)) as server, ThreadPoolExecutor(6) as pool:
        model = model_for(server, wire)

        def echoes(name):
            talk = Talk(model)
            return [talk.say(f"{name}{step}").text for step in range(4)]

        assert list(pool.map(echoes, "abcdef")) == [[f"{n}{step}" for step in range(4)] for n in "abcdef"]


@pytest.mark.parametrize("results", [(), (ToolResult("call_1_0", "ok"), ToolResult("other", "ok"))])
def test_the_stand_in_wants_exactly_one_result_a_call(wire, results):
    with ModelServer([call("bash"), say("Done.")]) as server:
        talk = Talk(model_for(server, wire))
        talk.say()
        talk.conversation.turns.append(Prompt("Go on.", results))
        with pytest.raises(ModelError, match=r"400: (Each tool call|Tool results without)"):
            talk.again()


def test_the_stand_in_rejects_a_changed_prefix_under_a_signature():
    with ModelServer([call("bash"), say("Done.")]) as server:
        talk = Talk(model_for(server, "anthropic"))
        talk.say("The task.")
        talk.conversation.turns[0] = Prompt("A shorter task.")
        with pytest.raises(ModelError, match="bound to a different conversation"):
            talk.say()


def test_the_stand_in_rejects_a_call_without_its_reasoning_item():
    with ModelServer([call("bash"), say("Done.")]) as server:
        talk = Talk(model_for(server, "openai"))
        reply = talk.say()
        talk.conversation.turns[1] = replace(reply, native=reply.native[1:])
        with pytest.raises(ModelError, match="without its required 'reasoning' item"):
            talk.say()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"temperature": 0}, "Unsupported parameters: ['temperature']"),
        ({"thinking": {"type": "disabled"}}, "thinking.type"),
        ({"messages": [{"role": "user", "content": [{"type": "text", "text": " "}]}]}, "non-whitespace"),
    ],
)
def test_the_stand_in_rejects_what_anthropic_rejects(change, reason):
    with ModelServer(lambda _: say("Done.")) as server:
        Talk(model_for(server, "anthropic")).say()
        (valid,) = server.requests
        headers = {name: valid.headers[name] for name in ("x-api-key", "anthropic-version")}
        response = httpx.post(f"{server.url}/v1/messages", json=valid.body | change, headers=headers)

    assert response.status_code == 400
    assert reason in response.json()["error"]["message"]
