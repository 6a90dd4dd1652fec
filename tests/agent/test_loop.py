"""How the loop meets a provider's dialect. Only what reaches the commit needs a whole run."""

import pytest

from bot.agent.budget import Budget
from bot.agent.context import Context, Crew
from bot.agent.loop import Stop, converse
from bot.agent.policy import Policy
from bot.agent.toolbox import Toolbox
from bot.agent.tools.tool import tool
from bot.deadline import Deadline
from bot.models.messages import Prompt
from bot.models.model import ModelError
from tests.models.talk import model_for, stream
from tests.support.fixing import DONE, FIX
from tests.support.model_server import ModelServer, call, fault, say
from tests.support.projects import git

FINISHED = Stop("done", "Mend add")
UNKNOWN_REASON = stream({"choices": [{"delta": {}, "finish_reason": "other"}]}, "[DONE]")


def look(size: int = 1) -> str:
    return "x" * size


def talk(server, wire="chat", **settings):
    model, toolbox = model_for(server, wire, **settings), Toolbox([tool(look)], Policy("/"))
    crew = Crew(lambda _: model, Budget(30, 3, Deadline(60)), lambda _: None, str)
    return converse(Context(crew, "main", "Fix bugs.", toolbox.specs), toolbox, Prompt("add is wrong"))


def refusal(message, **fields):
    return fault(400, body={"error": {"message": message, **fields}})


@pytest.mark.parametrize(
    ("wire", "silence"),
    [
        *((wire, say("", thinking="Hm.")) for wire in ("anthropic", "openai", "chat")),
        ("chat", UNKNOWN_REASON),
        ("chat", say("<think>Now the test.</think>")),
        ("chat", say("(empty)")),
        ("chat", say('<tool_call>\n{"name": "look"}\n</tool_call>')),
    ],
)
def test_no_answer_is_asked_again(wire, silence):
    with ModelServer([silence, silence, call("look"), silence, say(FINISHED.text)]) as server:
        assert talk(server, wire) == FINISHED

    assert "no answer" in server.requests[1].last_text


def ending(text, reason):
    return stream({"choices": [{"delta": {"content": text}, "finish_reason": reason}]}, "[DONE]")


@pytest.mark.parametrize("reason", ["timeout", "other", None])
def test_half_a_sentence_is_not_done(reason):
    with ModelServer([call("look"), ending("The next step is to upd", reason), say(FINISHED.text)]) as server:
        assert talk(server) == FINISHED


@pytest.mark.parametrize(("text", "reason"), [("Mend add", None), ("Mend add", "eos"), ("Done.", "other")])
def test_a_servers_own_way_to_end_costs_no_request(text, reason):
    with ModelServer([ending(text, reason)]) as server:
        assert talk(server) == Stop("done", text)


def test_doubtful_prose_counts_once_the_model_stands_by_it():
    answer = "The loop starts at the line for x in xs:"
    with ModelServer([say("Now let me look."), say(answer), say(answer)]) as server:
        assert talk(server) == Stop("done", answer)

    assert len(server.requests) == 3


def test_a_call_as_text_never_counts():
    with ModelServer([say('{"name": "look", "arguments": {}}')] * 3) as server:
        assert talk(server).reason == "stuck"


def test_a_first_request_is_tried_again_too():
    rejected = refusal("Tool call validation failed")
    with ModelServer([rejected, rejected, say(FINISHED.text)]) as server:
        assert talk(server) == FINISHED
    with ModelServer(lambda _: rejected) as server, pytest.raises(ModelError, match="validation failed"):
        talk(server)

    assert len(server.requests) == 3


def test_a_call_that_the_provider_rejects_is_tried_again():
    known, unknown = refusal("Failed to call a function.", code="tool_use_failed"), refusal("Bad output.")
    with ModelServer([known, known, call("look"), unknown, say(FINISHED.text)]) as server:
        assert talk(server) == FINISHED

    assert server.requests[3].body == server.requests[4].body


def test_an_overflow_in_any_words_starts_afresh():
    turns = iter([*(call("look", size=6000 + n) for n in range(8)), say(FINISHED.text)])

    def script(request):
        if len(request.text) > 20_000:
            return refusal("输入超长")
        return next(turns) if request.tools else say("Notes so far")

    with ModelServer(script) as server:
        assert talk(server) == FINISHED

    assert "Notes so far" in server.requests[-1].text


def test_a_refusal_that_a_fresh_start_does_not_cure_ends_the_run():
    def script(request):
        if request.messages[-1]["role"] == "tool":
            return refusal("Unknown role.")
        return call("look") if request.tools else say("Notes")

    with ModelServer(script) as server, pytest.raises(ModelError, match="Unknown role"):
        talk(server)

    assert sum(not request.tools for request in server.requests) == 1


def test_a_policy_error_is_handed_over_with_its_code():
    with ModelServer([stream({"type": "error", "code": "bio_policy", "message": "No."})]) as server:
        stop = talk(server, "openai")

    assert stop.reason == "handed_over"
    assert "bio_policy" in stop.text


def test_the_highest_effort_gets_its_room():
    with ModelServer([say(FINISHED.text)]) as server:
        talk(server, "anthropic", effort="max")

    assert server.requests[0].max_tokens == 64_000


def test_silence_is_never_done(scenario):
    result = scenario([FIX, *[UNKNOWN_REASON] * 3], wire="chat")

    assert result["outcome"] != "done"
    assert (result["message"], len(scenario.requests)) == ("The model gave no answer, 3 times in a row.", 4)


def test_only_the_summary_becomes_the_commit(scenario):
    result = scenario(
        [FIX, say(f"Okay.\n<think>Sum up.</think>\nHere it is:\n\n```\n{DONE.text}\n```")], wire="chat"
    )

    assert git(scenario.project, "log", "-1", "--format=%B", result["branch"]).strip() == DONE.text
