import json
import socket
import threading

import pytest

from bot.deadline import Deadline
from bot.errors import LimitReached
from bot.models import transport
from bot.models.model import BadRequest, ContextOverflow, Declined, ModelError, TransientError
from bot.models.retries import MAX_ATTEMPTS, retrying
from tests.models.talk import Talk, model_for, stream
from tests.support.model_server import FAULTS, KEY, ModelServer, call, fault, garbage, say


def failure(step, wire="chat", **settings):
    with ModelServer([step]) as server, pytest.raises(ModelError) as caught:
        Talk(model_for(server, wire, **settings)).say()
    assert len(server.requests) == 1
    return caught.value


def error(status, headers=None, **fields):
    return fault(status, headers, {"error": {"message": "No.", **fields}})


@pytest.mark.parametrize("name", ["server_error", "reset", "cut_stream", "stream_error", "garbage"])
def test_the_same_request_succeeds_after_a_fault(wire, name):
    with ModelServer([call("bash"), say("Done.")], faults={2: FAULTS[name]}) as server:
        talk = Talk(model_for(server, wire))
        talk.say()
        with pytest.raises(TransientError, match=r"127\.0\.0\.1") as caught:
            talk.say()

        assert talk.again().text == "Done."
    assert caught.value.billed == (name != "server_error")
    assert server.requests[1].body == server.requests[2].body


def test_a_key_that_needs_a_workspace_names_the_variable():
    said = "anthropic-workspace-id is required when authenticating with an identity-linked API key"
    assert "set ANTHROPIC_WORKSPACE_ID" in str(failure(error(400, message=said), "anthropic"))


@pytest.mark.parametrize("name", ["stall", "trickle"])
def test_the_deadline_ends_a_reply_that_never_does(wire, name):
    with ModelServer([FAULTS[name]]) as server, pytest.raises(LimitReached, match="time"):
        Talk(model_for(server, wire)).say(deadline=Deadline(0.15))


@pytest.mark.parametrize("name", ["stall", "trickle"])
def test_another_thread_can_cancel_a_call(name):
    deadline = Deadline()

    def hang(_):
        threading.Timer(0.05, deadline.cancel).start()
        return FAULTS[name]

    with ModelServer([hang, say("Done.")]) as server:
        talk = Talk(model_for(server, "chat"))
        with pytest.raises(LimitReached):
            talk.say(deadline=deadline)

        assert talk.again().text == "Done."


def test_nothing_is_sent_after_the_deadline():
    with ModelServer() as server, pytest.raises(LimitReached):
        Talk(model_for(server, "chat")).say(deadline=Deadline(0))
    assert server.requests == []


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        *((error(status), TransientError) for status in (408, 409, 429, 500, 529)),
        *((error(status), ModelError) for status in (402, 403, 404)),
        *((error(status), BadRequest) for status in (400, 422)),
        (error(400, {"x-should-retry": "true"}), TransientError),
        (error(500, {"x-should-retry": "false"}), ModelError),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), ModelError),
        (error(429, type="insufficient_quota"), ModelError),
        (error(429, code="project_spend_limit_exceeded"), ModelError),
        (error(413), ContextOverflow),
        (error(400, code="context_length_exceeded"), ContextOverflow),
        (error(400, type="exceed_context_size_error"), ContextOverflow),
        (error(429, message="Request too large for gpt-4o on tokens per min (TPM)"), ContextOverflow),
        (error(429, message="You reached the maximum number of tokens per minute"), TransientError),
        (error(500, message="Input is too long for requested model."), ContextOverflow),
        (error(500, message="context deadline exceeded"), TransientError),
        (error(400, code="tool_use_failed"), TransientError),
        (error(400, code="output_parse_failed", failed_generation="insufficient_quota"), TransientError),
        (stream({"error": {"type": "invalid_request_error", "code": "tool_use_failed"}}), TransientError),
        (error(400, code="cyber_policy"), Declined),
        (error(400, code="content_filter"), Declined),
        (error(400, code="invalid_prompt", message="It may violate our usage policy"), Declined),
        (error(400, code="invalid_prompt", message="The maximum context length is 8000"), ContextOverflow),
        (error(400, code="invalid_prompt", message="Too many tokens"), BadRequest),
        (stream({"error": "tokens must be <= 8192", "error_type": "validation"}), BadRequest),
        (stream({"error": {"message": "No."}, "status": 400}), BadRequest),
        (stream({"error": "Model is overloaded", "error_type": "overloaded"}), TransientError),
        (error(503, code="moderation_unavailable"), TransientError),
        (error(200, code=502), TransientError),
        (error(200, code=402), ModelError),
        (stream({"type": "error", "error": {"type": "invalid_request_error"}}), BadRequest),
        (stream({"type": "error", "code": "server_error", "error": None}), TransientError),
        (stream({"choices": [{"error": {"code": 403}}]}), ModelError),
        (stream({"choices": [{"delta": {"content": "Hal"}, "finish_reason": "error"}]}), TransientError),
        (stream({"choices": [{"delta": {"content": "Hal"}}]}), TransientError),
        (fault(502, body="<html>Bad gateway</html>"), TransientError),
    ],
)
def test_only_what_may_pass_is_transient(step, kind):
    assert type(failure(step)) is kind


def test_a_failed_response_is_classified_by_its_code():
    reason = {"code": "context_length_exceeded", "message": "Too long."}
    found = failure(stream({"type": "response.failed", "response": {"error": reason}}), "openai")

    assert (type(found), str(found), found.billed) == (ContextOverflow, "127.0.0.1 failed: Too long.", False)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (error(400, message="Your credit balance is too low"), "too low. Add credit"),
        (error(400, message="Failed", metadata={"raw": "Unknown field"}), "400: Failed: Unknown field."),
        (error(404), "Check the model's name, chat:stand-in, and `base_url`"),
        (fault(400, body=[{"error": {"message": "Bad\n\x1b[31mkey"}}]), "answered 400: Bad [31mkey."),
        (fault(400, body={"error": "Bad Request", "message": "No tools"}), "400: Bad Request: No tools."),
        (fault(404, body={"error": "model not found"}), "404: model not found."),
        (fault(200, {"content-type": "text/html"}, "<html>"), "not an event stream, so check `base_url`"),
    ],
)
def test_an_error_says_what_to_do(step, expected):
    assert expected in str(failure(step))


def test_a_wrong_key_names_the_setting_and_is_not_repeated(wire):
    found = failure(say("Never."), wire, api_key="wrong-dummy-key")

    assert type(found) is ModelError
    assert str(found).endswith("[key]. Check the key in the `api_key` setting.")


@pytest.mark.parametrize(
    "step",
    [
        fault(500, body="x" * 490 + KEY),
        fault(200, body=KEY),
        fault(400, body={"detail": KEY}),
        stream({"error": {"message": KEY}}),
        fault(400, body=json.dumps({"detail": KEY}).replace("-", r"\u002d")),
    ],
)
def test_no_part_of_an_echoed_key_is_in_an_error(step):
    message = str(failure(step))

    assert "[key]" in message
    assert KEY[:8] not in message


def test_a_redirect_is_not_followed(wire):
    with ModelServer() as elsewhere:
        found = failure(fault(307, {"location": f"{elsewhere.url}/v1/messages"}), wire)

    assert "A redirect is never followed" in str(found)
    assert elsewhere.requests == []


def test_a_server_that_is_down_has_billed_nothing():
    with ModelServer() as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = model_for(server, "chat", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(TransientError, match="cannot be reached") as caught:
            Talk(model).say()
    assert not caught.value.billed


def test_an_endless_stream_is_refused(monkeypatch):
    monkeypatch.setattr(transport, "MAX_STREAM_BYTES", 1000)

    assert "longer than 1,000 bytes" in str(failure(garbage(b"data: " + b"x" * 2000)))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "-1"}, None),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, seconds):
    assert failure(fault(429, headers)).retry_after == seconds


def retried(script, seconds=3000):
    """The reply's text or the error's, the number of requests, and the announced waits."""
    waits = []
    with ModelServer(script) as server:
        talk = Talk(model_for(server, "chat"))
        attempts = retrying(Deadline(seconds), waits.append)
        try:
            result = attempts(lambda: talk.again() if talk.conversation.turns else talk.say()).text
        except ModelError as final:
            result = str(final)
    return result, len(server.requests), waits


def test_transient_errors_are_retried_aloud():
    result, requests, waits = retried([error(429, {"retry-after": "0"}), error(529), say("Done.")])

    assert (result, requests) == ("Done.", 3)
    assert waits[0] == "127.0.0.1 answered 429: No. Trying again in 0.0 s."


def test_a_permanent_error_is_not_retried():
    assert retried([error(400), say("Never.")]) == ("127.0.0.1 answered 400: No.", 1, [])


def test_retries_are_bounded():
    result, requests, waits = retried(lambda _: FAULTS["server_error"])

    assert result.endswith("Gave up after 8 attempts.")
    assert requests == len(waits) + 1 == MAX_ATTEMPTS


@pytest.mark.parametrize(("asked", "left"), [("60", 30), ("600", 3000)])
def test_a_wait_that_is_too_long_is_not_begun(asked, left):
    result, requests, waits = retried([error(429, {"retry-after": asked})], left)

    assert (requests, waits) == (1, [])
    assert result.endswith(f"No. The run cannot wait {asked} s to try again.")


def test_cancelling_ends_a_wait():
    def overloaded():
        raise TransientError("Overloaded.", retry_after=200)

    deadline = Deadline()
    with pytest.raises(LimitReached):
        retrying(deadline, lambda _: threading.Timer(0.01, deadline.cancel).start())(overloaded)
