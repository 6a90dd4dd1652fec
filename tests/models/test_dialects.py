"""Replies that keep to no standard, read over HTTP."""

import pytest

from bot.agent.budget import Budget
from bot.deadline import Deadline
from bot.models.messages import Conversation, Prompt, Usage
from bot.models.model import Declined, ModelError
from tests.models.talk import Talk, model_for, stream
from tests.support.model_server import ModelServer, call, fault, say
from tests.support.wires import WIRES

USAGE = {"prompt_tokens": 9, "completion_tokens": 3}


def chat(*deltas, reason="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return stream(*chunks, {"choices": [{"finish_reason": reason}], "usage": USAGE}, "[DONE]")


def reply_to(step, wire="chat"):
    with ModelServer([step]) as server:
        return Talk(model_for(server, wire)).say()


def test_content_may_be_a_list_of_parts():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [{"type": "text", "text": "Do"}, {"type": "reference", "reference_ids": [1]}]

    reply = reply_to(chat({"content": [thought]}, {"content": parts}, {"content": "ne."}))

    assert (reply.text, reply.reasoning) == ("Done.", "Hm.")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\n<think>\nHm.\n</think>\n\nDone.", "Done."),
        ("<thought>Hm.</thought>Done.", "Done."),
        ("<seed:think>Hm.</seed:think>Done.", "Done."),
        ("[THINK]Hm.[/THINK]Done.", "Done."),
        ("◁think▷Hm.◁/think▷Done.", "Done."),
        ("Hm.\n</think>\nDone.", "Done."),
        ("<think>Hm.", ""),
        ("Okay.\n<think>\nHm.\n</think>\nDone.", "Okay.\nDone."),
        ("Okay. <thinking>Hm.</thinking> Done.", "Okay.\nDone."),
        ("Done.\n<think>Hm.</think>", "Done."),
        ("Hm.<|channel|>final<|message|>Done.<|return|>", "Done."),
    ],
)
def test_thoughts_between_tags_are_not_text(content, text):
    reply = reply_to(chat({"content": content[:4]}, {"content": content[4:]}))

    assert (reply.text, reply.reasoning) == (text, "Hm.")


@pytest.mark.parametrize(
    "text",
    [
        "Strip <think>x</think> from replies",
        "Handle `</think>`",
        "[reasoning] Mend it",
        "<reasoning> is the tag that the parser looks for.",
        "<think> and </think> enclose it.",
        "Strip tags\n\n<think>-blocks were kept.",
        "As in\n```\n<think>x</think>\n```",
        "Stop at <|im_end|>",
        "As in\n```\n</think>\n```",
    ],
)
def test_a_tag_that_is_only_mentioned_stays(text):
    assert reply_to(chat({"content": text})).text == text


def test_groq_counts_tokens_in_a_field_of_its_own():
    last = {"choices": [{"delta": {"content": "Done."}, "finish_reason": "stop"}], "x_groq": {"usage": USAGE}}

    assert reply_to(stream(last, "[DONE]")).usage == Usage(9, 3)


def test_commentary_is_no_part_of_an_answer():
    output = [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in [("commentary", "Summing up."), ("final_answer", "Mend add")]
    ]

    assert (
        reply_to(stream({"type": "response.completed", "response": {"output": output}}), "openai").text
        == "Mend add"
    )


@pytest.mark.parametrize(
    ("reason", "stop"),
    [("eos", "end"), ("model_length", "cut"), ("MALFORMED_FUNCTION_CALL", "cut"), ("SAFETY", "refusal")],
)
def test_a_servers_own_finish_reasons(reason, stop):
    assert reply_to(chat({"content": "So far"}, reason=reason)).stop == stop


@pytest.mark.parametrize(
    ("wire", "whole"),
    [
        ("chat", {"choices": [{"message": {"content": "Done."}, "finish_reason": "stop"}]}),
        ("anthropic", {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}),
        ("openai", {"output": [{"type": "message", "content": [{"type": "output_text", "text": "Done."}]}]}),
    ],
)
def test_a_reply_that_is_not_streamed_is_read(wire, whole):
    assert reply_to(fault(200, body=whole), wire).text == "Done."


def test_a_note_joins_the_last_result():
    with ModelServer([call("bash"), say("Done.")]) as server:
        talk = Talk(model_for(server, "chat"))
        talk.say()
        talk.say("Little is left.", output="calc.py")

    last = server.requests[1].messages[-1]
    assert (last["role"], last["content"]) == ("tool", "calc.py\n\nLittle is left.")


def test_a_refusal_gives_its_grounds():
    details = {"type": "refusal", "category": "cyber", "explanation": "It looks like malware."}
    ending = {"type": "message_delta", "delta": {"stop_reason": "refusal", "stop_details": details}}

    reply = reply_to(stream(ending, {"type": "message_stop"}), "anthropic")

    assert (reply.stop, reply.text) == ("refusal", "It looks like malware. Its category is cyber.")


class NoWaits(Deadline):
    def sleep(self, seconds):
        pass


def failed_call(step, wire):
    """The error, the number of requests and the charge, where a full reply would cost $0.32."""
    budget = Budget(9, 9, NoWaits(3000))
    with ModelServer(lambda _: step) as server, pytest.raises(ModelError) as caught:
        budget.call(model_for(server, wire), Conversation("", (), [Prompt("Go.")]), Usage(1000, 32_000), str)
    return caught.value, len(server.requests), budget.cost_usd


def test_errors_before_any_content_cost_nothing(wire):
    opening = {
        "anthropic": {"type": "message_start", "message": {"usage": {"input_tokens": 9}}},
        "openai": {"type": "response.created", "response": {}},
        "chat": {"choices": [{"delta": {"role": "assistant", "content": ""}}]},
    }[wire]

    _, requests, usd = failed_call(stream(opening, WIRES[wire].error(529, "Overloaded")), wire)

    assert (requests, usd) == (8, pytest.approx(0))


def test_an_error_after_some_content_costs_that_content():
    _, requests, usd = failed_call(chat({"content": "Let me"}, reason="error"), "chat")

    assert requests == 8
    assert 8 * 0.002 < usd < 8 * 0.003


def test_a_reply_that_cannot_be_read_is_tried_once_more_and_not_at_full_price():
    error, requests, usd = failed_call(chat({"content": 7}), "chat")

    assert "cannot be read" in str(error)
    assert requests == 2
    assert 0 < usd < 0.01


@pytest.mark.parametrize("code", ["misalignment_policy_violation", "bio_policy", "data_residency_mismatch"])
@pytest.mark.parametrize("event", ["error", "response.failed"])
def test_a_policy_error_is_not_tried_again(event, code):
    reason = {"code": code, "message": "No."}
    step = stream({"type": event} | (reason if event == "error" else {"response": {"error": reason}}))

    error, requests, _ = failed_call(step, "openai")

    assert (type(error), requests) == (Declined, 1)
    assert code in str(error)
