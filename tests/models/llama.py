"""One conversation with llama.cpp, an independent server of all three formats.

`python -m tests.models.llama URL` records it again: see docs/models.md.
"""

import sys
from pathlib import Path

import vcr

from bot.deadline import Deadline
from bot.models.connect import connect
from bot.models.messages import Conversation, Prompt, Reply, ToolResult, ToolSpec
from bot.models.model import ModelError
from bot.settings import load
from bot.trajectory.events import Call

CASSETTES = Path(__file__).with_name("cassettes")
ROOTS = {"anthropic": "", "openai": "/v1", "chat": "/v1"}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
EXAMPLE = [
    turn
    for number, path in enumerate(["a.py", "b.py"])
    for turn in (
        Prompt(f"Read {path}"),
        Reply(calls=(Call(f"call_{number}", "read", f'{{"path": "{path}"}}'),)),
        Prompt(results=(ToolResult(f"call_{number}", "x = 1"),)),
        Reply("Done."),
    )
]
"""Shows a very small model what is expected of it."""


def cassette(wire, mode="none"):
    """A request must match in its whole body, so a replay proves that the server accepted that body."""
    return vcr.use_cassette(
        str(CASSETTES / f"{wire}.yaml"),
        record_mode=mode,
        match_on=["method", "path", "body"],
        filter_headers=["host", "user-agent"],
    )


def converse(wire, url="http://127.0.0.1:8080"):
    """A call, the answer to its result, a reply that is cut, and the error for a prompt that is too long."""
    given = {"model": f"{wire}:local", "base_url": url + ROOTS[wire], "price": "0,0", "context_window": 4000}
    settings = load(given, {})
    model = connect(settings, environ={})
    conversation = Conversation("Be brief.", (ToolSpec("read", "Read a file.", SCHEMA),), list(EXAMPLE))

    def ask(prompt, max_tokens=40):
        conversation.turns.append(prompt)
        try:
            conversation.turns.append(model.reply(conversation, max_tokens, Deadline(120)))
        except ModelError as error:
            return error
        return conversation.turns[-1]

    called = ask(Prompt("Read calc.py"))
    answered = ask(Prompt(results=tuple(ToolResult(call.id, "x = 2") for call in called.calls)))
    cut = ask(Prompt("Tell me a long story about a dragon."), max_tokens=3)
    return called, answered, cut, ask(Prompt("1 " * 300))


if __name__ == "__main__":
    for name in ROOTS:
        (CASSETTES / f"{name}.yaml").unlink(missing_ok=True)
        with cassette(name, "all"):
            print(name, *converse(name, sys.argv[1]), sep="\n  ")
