"""A conversation with the stand-in, as the agent's loop would hold it."""

from bot.deadline import Deadline
from bot.models.connect import connect
from bot.models.messages import Conversation, Prompt, ToolResult, ToolSpec
from bot.settings import load
from tests.support.model_server import garbage
from tests.support.wires.common import server_sent

BASH = ToolSpec("bash", "Run a command.", {"type": "object", "properties": {"command": {"type": "string"}}})


def model_for(server, wire, **settings):
    return connect(load(settings, server.env(wire)), environ={})


def stream(*events):
    """A script's step that sends exactly these events."""
    return garbage(b"".join(map(server_sent, events)))


class Talk:
    def __init__(self, model, system="Fix bugs."):
        self.model = model
        self.conversation = Conversation(system, (BASH,))

    def say(self, text="Go on.", *, output="ok", images=(), **options):
        """Answer every open call with `output`, add `text`, and return the reply."""
        turns = self.conversation.turns
        results = tuple(ToolResult(call.id, output) for call in (turns[-1].calls if turns else ()))
        turns.append(Prompt(text, results, images))
        return self.again(**options)

    def again(self, max_tokens=4000, deadline=None):
        reply = self.model.reply(self.conversation, max_tokens, deadline or Deadline(30))
        self.conversation.turns.append(reply)
        return reply
