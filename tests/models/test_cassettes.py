import json

from bot.models.model import ContextOverflow
from tests.models.llama import cassette, converse


def test_a_recorded_conversation_with_llama_cpp(wire):
    with cassette(wire) as recording:
        called, answered, cut, overflow = converse(wire)

    assert recording.all_played
    assert [(call.name, json.loads(call.arguments)) for call in called.calls] == [
        ("read", {"path": "calc.py"})
    ]
    assert (answered.text, answered.stop) == ("Done.", "end")
    assert answered.usage.input_tokens > answered.usage.cache_read_tokens >= called.usage.input_tokens
    assert (cut.stop, cut.usage.output_tokens) == ("cut", 3)
    assert isinstance(overflow, ContextOverflow)
